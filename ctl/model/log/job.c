// SPDX-License-Identifier: GPL-2.0
#include "model/log/job.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static const char *after_name(const char *text, const char *name)
{
	return text_starts(text, name) && text[strlen(name)] == ' ' ? text + strlen(name) + 1 :
								      NULL;
}

const char *log_version(const strings *versions, const char *program)
{
	list_each(version, versions)
		if (after_name(version, program))
			return after_name(version, program);
	return NULL;
}

const char *log_setting(const strings *settings, const char *name)
{
	list_each(setting, settings) {
		const char *value = after_name(setting, name) ? strstr(setting, " to ") : NULL;

		if (value)
			return text_copy(value + strlen(" to "),
					 strlen(value + strlen(" to ")) - text_ends(value, "."));
	}
	return NULL;
}

bool log_event_is_error(const struct log_event *event)
{
	return event->signature->weight >= LOG_VAGUE;
}

bool log_event_is_network(const struct log_event *event)
{
	return event->signature->weight > LOG_VAGUE &&
	       !text_is(event->signature->finding, OTHER_ERROR);
}

bool log_event_on_host(const struct job_log *log, const struct log_event *event,
		       const struct log_host *host)
{
	for (size_t i = 0; i < log->events.len; i++)
		if (log->events.at[i] == event)
			return host->events[i / 64] >> i % 64 & 1;
	return false;
}

int log_event_order(const struct log_event *a, const struct log_event *b)
{
	double gap = a->time.seconds - b->time.seconds;

	if (a->time.kind && a->time.kind == b->time.kind &&
	    (a->time.whole || b->time.whole ? fabs(gap) >= 1 : gap != 0))
		return gap < 0 ? -1 : 1;
	return a->file == b->file ? (a->line > b->line) - (a->line < b->line) : 0;
}

bool host_names_match(const char *a, const char *b)
{
	size_t len = a && b ? MIN(strlen(a), strlen(b)) : 0;

	return len && !strncasecmp(a, b, len) &&
	       (a[len] == b[len] ||
		(isalpha((unsigned char)*a) && (a[len] == '.' || b[len] == '.')));
}

const char *log_host_network(const struct log_host *host)
{
	if (host->channels.socket)
		return "Socket";
	if (host->network)
		return host->network;
	if (host->ports.len)
		return "IB";
	/* Old releases print their socket interfaces even if they use RDMA. */
	return host->has_socket_interfaces ? "Socket" : NULL;
}

bool log_host_on_sockets(const struct log_host *host)
{
	return text_is(log_host_network(host), "Socket");
}

enum answer log_host_gpudirect(const struct log_host *host)
{
	if (log_host_on_sockets(host))
		return ANSWER_NO;
	if (host->channels.gdrdma)
		return ANSWER_YES;
	return host->channels.rdma || host->gpudirect_disabled ? ANSWER_NO : ANSWER_UNKNOWN;
}

struct log_channels log_all_channels(const struct job_log *log)
{
	struct log_channels sum = { 0 };

	list_each(host, &log->hosts) {
		sum.gdrdma += host->channels.gdrdma;
		sum.rdma += host->channels.rdma;
		sum.socket += host->channels.socket;
		sum.rdma_receives += host->channels.rdma_receives;
	}
	return sum;
}

enum answer log_spans_nodes(const struct job_log *log)
{
	struct log_channels channels = log_all_channels(log);

	if (channels.gdrdma || channels.rdma || channels.socket)
		return ANSWER_YES;
	if (log->nr_nodes || log->nvlink_between_nodes)
		return log->nr_nodes > 1 && !log->nvlink_between_nodes ? ANSWER_YES : ANSWER_NO;
	if (log->hosts.len > 2)
		return ANSWER_YES;
	return (log->nr_ranks ? log->ranks_seen >= log->nr_ranks : log->has_local_channels) ?
		       ANSWER_NO :
		       ANSWER_UNKNOWN;
}

const char *log_network(const struct job_log *log)
{
	const char *network = NULL;

	list_each(host, &log->hosts)
		if (!network || log_host_on_sockets(host))
			network = log_host_network(host);
	return network ? network : log->transport;
}

enum answer log_gpudirect(const struct job_log *log)
{
	bool some = false, all = true;

	list_each(host, &log->hosts) {
		if (log_host_gpudirect(host) == ANSWER_NO)
			return ANSWER_NO;
		some |= log_host_gpudirect(host) == ANSWER_YES;
		all &= log_host_gpudirect(host) == ANSWER_YES || !host->name;
	}
	return some && all ? ANSWER_YES : ANSWER_UNKNOWN;
}
