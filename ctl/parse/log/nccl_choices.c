// SPDX-License-Identifier: GPL-2.0
/* The lines in which NCCL says what it has chosen. */
#include <stdio.h>

#include "model/secrets.h"
#include "parse/log/detail.h"
#include "parse/log/programs.h"

/* Ray adds this to a line that several workers wrote. */
#define RAY_SUFFIX " [repeated "

static size_t message_length(const char *text)
{
	const char *end = strstr(text, RAY_SUFFIX);

	end = end ? end : strchr(text, '\0');
	while (end > text && end[-1] == ' ')
		end--;
	return end - text;
}

static void take_version(struct log_record *record, const char *text)
{
	record_version(record, text_has(record->line, "RCCL version") ? "RCCL" : "NCCL",
		       text + strspn(text, " :"));
}

static void take_warning(struct log_record *record, const char *text)
{
	record_once(record, &record->log->warnings, text, message_length(text));
}

/* One rank on sockets slows all ranks, so "Socket" is never overwritten. */
static void take_network(struct log_record *record, const char *text)
{
	if (!text_is(record->host->network, "Socket"))
		record->host->network = record_text(record, text,
						    text_starts(text, "Socket") ?
							    strlen("Socket") :
							    message_length(text));
}

static void take_socket_interfaces(struct log_record *record, const char *text)
{
	record->host->has_socket_interfaces = true;
}

/* "eth0:192.0.2.1<0>", perhaps after "[0]" */
static void take_address(struct log_record *record, const char *text)
{
	struct log_host *host = record->host;
	size_t len;

	text += text_starts(text, "[0]") ? strlen("[0]") : 0;
	len = strcspn(text, ": ");
	if (host->address || text[len] != ':')
		return;
	host->interface = record_text(record, text, len);
	host->address = text_copy(text + len + 1,
				  MIN(strcspn(text + len + 1, "<% "), INET6_ADDRSTRLEN));
}

/* "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]; OOB ..." */
static void take_ports(struct log_record *record, const char *text)
{
	const char *end = strchrnul(text, ';');

	while ((text = strchr(text, ']')) && ++text < end) {
		if (!memchr(text, '/', strcspn(text, " ;")))
			continue;
		record_once(record, &record->host->ports, text, strcspn(text, " ;"));
		record_once(record, &record->log->ports, text, strcspn(text, " ;"));
	}
}

static void take_channel(struct log_record *record, const char *text)
{
	struct log_host *host = record->host;

	record->other_lines_at_setup = record->other_lines;
	if (!host->network)
		host->network = record_text(record, text, strcspn(text, "/"));
	if (text_starts(text, "Socket")) {
		host->channels.socket++;
	} else if (strstr(text, "/GDRDMA")) {
		host->channels.gdrdma++;
	} else if (strchr(text, '/')) {
		host->channels.rdma++;
		host->channels.rdma_receives += text_has(record->line, "[receive]");
	}
}

static void take_local_channel(struct log_record *record, const char *text)
{
	record->log->has_local_channels = true;
}

static void take_gpudirect_disabled(struct log_record *record, const char *text)
{
	record->host->gpudirect_disabled = true;
}

/* "bootstrap.cc:285 -> 2". An error is passed up with such lines, even if it printed no warning. */
static void take_trace(struct log_record *record, const char *text)
{
	static const struct job_signature in_bootstrap = {
		.weight = LOG_VAGUE,
		.meaning = "NCCL failed while the ranks were finding each other over TCP",
		.fix = "Check that every rank started, that NCCL_SOCKET_IFNAME names the interface "
		       "that joins the hosts, and that no firewall is in the way.",
	};
	static const struct job_signature in_setup = {
		.weight = LOG_VAGUE,
		.meaning = "NCCL failed while it was starting",
	};

	if (text_has(text, "NCCL INFO") && line_number_after(text, " -> ", 10) > 0)
		record_event(record, text_has(text, "bootstrap.cc") ? &in_bootstrap : &in_setup,
			     (struct log_capture){ 0 });
}

/* "3 nRanks 16 nNodes 2 localRanks 8 localRank 3 MNNVL 0". PyTorch labels lines with the rank. */
static void take_communicator(struct log_record *record, const char *text)
{
	int nr_ranks = MAX(line_number_after(text, " nRanks ", 10),
			   line_number_after(text, " nranks ", 10));
	char label[32];

	record->log->nr_nodes = MAX(record->log->nr_nodes, line_number_after(text, " nNodes ", 10));
	record->log->nvlink_between_nodes |= text_has(text, " MNNVL 1");

	if (nr_ranks < record->log->nr_ranks)
		return;
	record->log->nr_ranks = nr_ranks;
	record->log->ranks_seen += record_label(
		record, label, snprintf(label, sizeof(label), "[rank%ld", strtol(text, NULL, 10)));
}

static void keep_setting(struct log_record *record, const char *text)
{
	if (text_starts(text, "NCCL_IB_") || text_starts(text, "NCCL_NET"))
		record_once(record, &record->host->settings, text, strlen(text));
}

/* "IB_TC set by environment to 106." */
static void take_setting(struct log_record *record, const char *rest)
{
	const char *text = rest - strlen("NCCL_"), *value = strstr(text, " to ");
	size_t len = message_length(text), value_len;
	struct pool_mark mark;
	char shown[LOG_LINE_MAX];

	list_each(setting, &record->log->settings) {
		if (!strncmp(setting, text, len) && !setting[len]) {
			keep_setting(record, setting);
			return;
		}
	}
	if (!value || !text_starts(text + strcspn(text, " "), " set ") ||
	    value + strlen(" to ") > text + len)
		return;
	value += strlen(" to ");
	value_len = text + len - value - (text + len > value && text[len - 1] == '.');
	mark = pool_mark();
	snprintf(shown, sizeof(shown), "%.*s%s%s", (int)(value - text), text,
		 variable_value(text_copy(text, strcspn(text, " ")), text_copy(value, value_len)),
		 text[len - 1] == '.' ? "." : "");
	/* A log may have millions of these. */
	pool_release(mark);
	record_once(record, &record->log->settings, shown, strlen(shown));
	keep_setting(record, shown);
}

const struct log_fact nccl_choices[] = {
	{ { "NCCL version {}", "RCCL version{}" }, take_version },
	{ { "NCCL WARN {}" }, take_warning },
	{ { "INFO Using network {}", "Using internal Network {}" }, take_network },
	{ { "NET/Socket : Using" }, take_socket_interfaces },
	{ { "Bootstrap : Using {}", "Bootstrap: Using {}", "; OOB {}" }, take_address },
	{ { "NET/IB : Using {}" }, take_ports },
	{ { "via NET/{}" }, take_channel },
	{ { "bootstrap.cc:* -> ", "init.cc:* -> " }, take_trace },
	{ { "via P2P/", " via SHM", "via direct shared memory" }, take_local_channel },
	{ { "GPU Direct RDMA Disabled for" }, take_gpudirect_disabled },
	{ { "comm 0x* rank {}" }, take_communicator },
	{ { "NCCL INFO NCCL_{}" }, take_setting },
	{ { NULL } },
};
