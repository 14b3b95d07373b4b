// SPDX-License-Identifier: GPL-2.0
/* Sums the rails' stats into one row of results. */
#include "util/units.h"
#include "xfer/session/steps.h"

static double message_rate(const struct step_stats *stats)
{
	return (double)stats->messages * NS_PER_S / (double)MAX(stats->elapsed_ns, 1);
}

static void add_stats(struct sample *sample, int rail, const struct step_stats *stats)
{
	double rate = message_rate(stats);

	sample->rail_messages_per_s[rail] += rate;
	sample->messages_per_s += rate;
	if (stats->peak_per_s)
		sample->peak_messages_per_s += MAX((double)stats->peak_per_s, rate);
	sample->elapsed_ns = MAX(sample->elapsed_ns, stats->elapsed_ns);
	sample->moved_bytes =
		(int64_t)MIN((double)sample->moved_bytes +
				     (double)stats->all_messages * (double)sample->message_bytes,
			     1e18);
}

struct sample *session_sample(struct session *s)
{
	struct sample *sample = pool_new(struct sample);
	const struct run *run = s->run;

	sample->message_bytes = (int64_t)s->rails[0].message_bytes;
	sample->cpu_ns = s->cpu_ns;
	sample->peer_cpu_ns = s->peer_cpu_ns;
	for (int i = 0; i < run->nr_rails; i++) {
		const struct rail *rail = &s->rails[i];
		const struct step_stats *counted = run->server && !run->perftest_version ?
							   &rail->peer :
							   &rail->stats;

		add_stats(sample, i, &rail->stats);
		add_stats(sample, i, &rail->peer);
		sample->slower_messages_per_s += MIN(message_rate(&rail->stats),
						     message_rate(&rail->peer));
		sample->iterations += counted->messages;
		sample->latency = counted->latency;
	}
	if (run->spec.latency && run->spec.duration_ms && sample->messages_per_s > 0)
		sample->latency.mean = (int64_t)(1e12 / sample->messages_per_s /
						 (run->spec.op == OP_READ ? 1 : 2));
	return sample;
}

void session_add_sample(struct session *s, struct sample *sample)
{
	list_add(&s->run->samples, sample);
	if (s->hooks->sampled)
		s->hooks->sampled(s->hooks->data, s->run, sample);
}
