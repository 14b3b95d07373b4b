// SPDX-License-Identifier: GPL-2.0
/* Greeting the peer, and the stages that are the same whoever it is. */
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "util/units.h"
#include "xfer/steps.h"

/*
 * perftest's first message is its version in 16 bytes. We claim one that has no exchange of
 * options, and put our own name after its NUL, where perftest does not look.
 */
#define HELLO_BYTES CHANNEL_GREETING_BYTES
#define HELLO_NAME_AT 8
static const char hello[HELLO_BYTES] = "6.06\0\0\0\0gdrctl1";

#define OLDEST_PERFTEST 5.70
#define LEAST_SLOT_BYTES 4096
#define QUEUE_ENTRY_BYTES 256
#define CM_RETRY_MS 50

const char *spec_problem(const struct run_spec *spec)
{
	if (spec->first_bytes > spec->last_bytes)
		return "the first size is above the last";
	if (spec->latency && (spec->nr_qps > 1 || spec->bidirectional || spec->post_list > 1))
		return "latency is measured on one queue pair, one message at a time: -q, -b and "
		       "-l do not apply";
	if (spec->post_list > spec->tx_depth || spec->cq_moderation > spec->tx_depth)
		return "the post list and the CQ moderation may not exceed the tx depth";
	if (spec->post_list > 1 &&
	    (spec->post_list % spec->cq_moderation || spec->iterations % spec->post_list))
		return "the post list must be a multiple of the CQ moderation, and divide the "
		       "iterations";
	if (spec->duration_ms && 2 * spec->margin_ms >= spec->duration_ms)
		return "the margin must be less than half the duration";
	if (spec->mtu_bytes && (spec->mtu_bytes < 256 || spec->mtu_bytes & (spec->mtu_bytes - 1)))
		return "the MTU must be 256, 512, 1024, 2048 or 4096";
	if (spec->latency && spec->events && spec->op == OP_WRITE)
		return "a write raises no event at the far end, so write latency cannot use -e";
	if (spec->verify == VERIFY_DURING && (spec->latency || spec->duration_ms))
		return "--verify during needs a bandwidth run with a number of iterations";
	return NULL;
}

static int greet(struct session *s)
{
	struct fault *fault = &s->run->fault;
	char theirs[HELLO_BYTES + 1] = "";
	int ret = s->run->server ? 0 : channel_write(s->channel, hello, sizeof(hello), fault);

	if (!ret)
		ret = channel_read(s->channel, theirs, HELLO_BYTES, fault);
	if (ret)
		return ret;
	s->run->stranger = !*theirs || theirs[strspn(theirs, "0123456789.")];
	if (s->run->stranger || strtod(theirs, NULL) < OLDEST_PERFTEST)
		return fault_of_peer(fault, 0,
				     "the peer is neither gdrctl nor perftest 5.70 or later: it "
				     "began with '%s'",
				     text_safe(theirs));
	if (!text_is(theirs + HELLO_NAME_AT, hello + HELLO_NAME_AT))
		s->run->stock_version = fmt("%s", theirs);
	return s->run->server ? channel_write(s->channel, hello, sizeof(hello), fault) : 0;
}

int session_open_rails(struct session *s)
{
	struct rail_setup setups[RAILS_MAX] = { 0 };
	struct run *run = s->run;
	int ret = s->hooks->choose(s->hooks->data, run, s->channel, setups);

	for (int i = 0; !ret && i < run->nr_rails; i++) {
		struct rail *rail = &s->rails[i];

		rail->index = i;
		rail->server = run->server;
		rail->spec = &run->spec;
		rail->signals = &s->signals;
		rail->setup = setups[i];
		rail->timeout_ns = s->channel->timeout_ns;
		ret = rail_open(rail);
		if (ret) {
			run->fault = rail->fault;
			run->failed_rail = i;
		}
		run->local[i].mtu_bytes = 128 << MAX(rail->nic.port_attr.active_mtu, IBV_MTU_256);
		run->local[i].lid = rail->nic.port_attr.lid;
	}
	return ret;
}

int session_build_rails(struct session *s)
{
	struct run *run = s->run;
	const struct run_spec *spec = &run->spec;
	int64_t slot = MAX(spec->last_bytes, (int64_t)s->least_slot_bytes);
	int64_t bytes = run->nr_rails * spec->nr_qps *
			(2 * slot + (spec->tx_depth + spec->rx_depth) * QUEUE_ENTRY_BYTES);

	if (run->server && bytes > s->limits->memory_bytes)
		return fault_set(&run->fault, STEP_ALLOCATE, 0,
				 "the run needs %s on the server, whose --max-memory is %s",
				 size_text(bytes), size_text(s->limits->memory_bytes));
	for (int i = 0; i < run->nr_rails; i++) {
		s->rails[i].slot_bytes = (slot + LEAST_SLOT_BYTES - 1) / LEAST_SLOT_BYTES *
					 LEAST_SLOT_BYTES;
		s->rails[i].mtu_bytes = run_mtu_bytes(run, i);
	}
	return session_step(s, rail_build);
}

/* A stock server listens again only after the handshake that precedes this. */
static int dial_qp(struct session *s, struct rail *rail, int qp)
{
	int64_t deadline = clock_ns() + s->channel->timeout_ns;
	struct sockaddr_storage from = s->channel->local;
	struct cm *cm = &rail->cms[qp];
	int ret;

	((struct sockaddr_in *)&from)->sin_port = 0;
	do {
		cm_close(cm);
		ret = cm_resolve(cm, &from, &s->channel->peer, (int)rail->spec->tclass,
				 s->channel->timeout_ns, &s->run->fault);
		if (!ret)
			ret = cm_connect(cm, &rail->qp_set, qp, &s->run->fault);
	} while (ret == -ECONNREFUSED && clock_ns() < deadline && !poll(NULL, 0, CM_RETRY_MS));
	return ret;
}

/* Clients from elsewhere that are waiting their turn are refused: closing a request rejects it. */
static int accept_qp(struct session *s, struct rail *rail, int qp)
{
	struct in6_addr client = sockaddr_ip(&s->channel->peer), asker;
	int64_t deadline = clock_ns() + s->channel->timeout_ns;
	struct cm *cm = &rail->cms[qp];

	do {
		int ret;

		cm_close(cm);
		ret = cm_take_request(listener_cm(s->channel), cm, &s->run->fault);
		if (ret)
			return ret;
		asker = sockaddr_ip(&cm->id->route.addr.dst_storage);
		if (IN6_ARE_ADDR_EQUAL(&client, &asker))
			return cm_accept(cm, &rail->qp_set, qp, &s->run->fault);
	} while (clock_ns() < deadline);
	return channel_silent(s->channel, &s->run->fault);
}

int session_connect_cm(struct session *s)
{
	struct rail *rail = &s->rails[0];
	int ret = 0;

	rail->cms = pool_alloc(rail->spec->nr_qps * sizeof(*rail->cms));
	for (int qp = 0; !ret && qp < rail->spec->nr_qps; qp++)
		ret = s->run->server ? accept_qp(s, rail, qp) : dial_qp(s, rail, qp);
	return ret;
}

static void note_key(struct endpoint *end, const struct qp_key *key)
{
	end->qpn = key->qp.qpn;
	end->psn = key->qp.psn;
	end->rkey = key->place.key;
	end->address = (int64_t)key->place.address;
}

void session_started(struct session *s)
{
	struct run *run = s->run;

	for (int i = 0; i < run->nr_rails; i++) {
		struct qp_key own = rail_key(&s->rails[i], 0);

		note_key(&run->local[i], &own);
		note_key(&run->remote[i], &s->rails[i].remote[0]);
	}
	run->spec.inline_bytes = s->rails[0].qp_set.spec.inline_bytes;
	run->started = true;
	if (s->hooks->started)
		s->hooks->started(s->hooks->data, run);
}

void session_set_size(struct session *s, int64_t bytes)
{
	for (int i = 0; i < s->run->nr_rails; i++)
		s->rails[i].message_bytes = bytes;
}

static double tally_rate(const struct step_stats *tally)
{
	return (double)tally->messages * NS_PER_S / (double)MAX(tally->elapsed_ns, 1);
}

static void add_tally(struct sample *sample, int rail, const struct step_stats *tally)
{
	double rate = tally_rate(tally);

	sample->rail_messages_per_s[rail] += rate;
	sample->messages_per_s += rate;
	if (tally->peak_per_s)
		sample->peak_messages_per_s += MAX((double)tally->peak_per_s, rate);
	sample->elapsed_ns = MAX(sample->elapsed_ns, tally->elapsed_ns);
	sample->moved_bytes =
		(int64_t)MIN((double)sample->moved_bytes +
				     (double)tally->all_messages * (double)sample->message_bytes,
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
		const struct step_stats *counted = run->server && !run->stock_version ?
							   &rail->peer :
							   &rail->tally;

		add_tally(sample, i, &rail->tally);
		add_tally(sample, i, &rail->peer);
		sample->slower_messages_per_s += MIN(tally_rate(&rail->tally),
						     tally_rate(&rail->peer));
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

void session_run(struct run *run, struct channel *channel, const struct session_hooks *hooks,
		 const struct session_limits *limits)
{
	struct session *s = pool_new(struct session);
	struct in6_addr peer = sockaddr_ip(&channel->peer);
	int ret;

	*s = (struct session){
		run, channel, hooks, limits, .least_slot_bytes = LEAST_SLOT_BYTES, .peer_cpu_ns = -1
	};
	run->peer = run->loopback ? "this process" : ip_text(&peer);
	run->spec.use_cm = !!channel->cm_stream;
	s->signals.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	ret = s->signals.wake_fd < 0 ? fault_set(&run->fault, STEP_OPEN, errno, "eventfd") :
				       greet(s);
	if (!ret)
		ret = run->stock_version ? perftest_run(s) : native_run(s);
	run->failed = ret;
	for (int i = 0; i < RAILS_MAX; i++)
		rail_close(&s->rails[i]);
	close(s->signals.wake_fd);
}

struct far_end {
	struct run run;
	struct channel *channel;
	struct session_hooks hooks;
};

static void *serve_far_end(void *data)
{
	static const struct session_limits unlimited = { .memory_bytes = INT64_MAX };
	struct far_end *far = data;

	session_run(&far->run, far->channel, &far->hooks, &unlimited);
	channel_close(far->channel);
	return NULL;
}

void session_loopback(struct run *run, const struct session_hooks *hooks, int64_t timeout_ns)
{
	struct far_end *far = pool_new(struct far_end);
	struct channel ends[2];
	pthread_t thread;
	int err;

	run->loopback = far->run.loopback = far->run.server = true;
	far->channel = &ends[1];
	far->hooks = (struct session_hooks){ hooks->choose, hooks->agree, .data = hooks->data };
	run->failed = channel_pair(ends, timeout_ns, &run->fault);
	if (run->failed)
		return;
	err = pthread_create(&thread, NULL, serve_far_end, far);
	if (err)
		run->failed = fault_set(&run->fault, STEP_OPEN, err, "starting a thread");
	else
		session_run(run, &ends[0], hooks, &(struct session_limits){ 0 });
	channel_close(&ends[0]);
	if (!err)
		pthread_join(thread, NULL);
	channel_close(&ends[1]);
	/* Both ends are ours, so which of them failed first must not change the diagnosis. */
	if (run->fault.at_peer && run->fault.step < STEP_CONNECT)
		run->local[run->failed_rail] = far->run.local[run->failed_rail];
	run->fault.at_peer = false;
}
