// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "model/log/signature.h"
#include "model/secrets.h"
#include "parse/nccl.h"

/* A job's log repeats each line for every rank. Each list keeps this many distinct entries. */
#define KEPT_MAX 64

#define INFO "NCCL INFO "
#define WARNING "NCCL WARN "
#define VERSION "NCCL version "

static void add_distinct(strings *list, const char *text, const char *until)
{
	size_t len = strcspn(text, until);

	list_each(kept, list)
		if (!strncmp(kept, text, len) && !kept[len])
			return;
	if (list->len < KEPT_MAX)
		list_add(list, text_copy(text, len));
}

static void take_version(struct nccl_log *log, const char *text)
{
	if (!log->version)
		log->version = text_copy(text, strspn(text, "0123456789."));
}

/* Each function of a signature gets the whole line, and where its signature's capture starts. */

/* One rank on sockets slows all ranks, so "Socket" is never overwritten. */
static void take_network(struct nccl_log *log, const char *line, const char *text)
{
	if (!log->network || (!text_is(log->network, "Socket") && !text_starts(text, log->network)))
		log->network = text_trim(text);
}

/* If no line says "Using network", this line is the only sign of the transport. */
static void take_socket_interfaces(struct nccl_log *log, const char *line, const char *text)
{
	if (!log->network)
		log->network = "Socket";
}

/* A line starts "host:pid:tid [device] NCCL INFO", perhaps after a launcher's own prefix. */
static void take_socket_host(struct nccl_log *log, const char *line, const char *text)
{
	strings words;

	if (log->socket_hosts.len >= KEPT_MAX)
		return;
	words = text_split(text_copy(line, strstr(line, INFO) - line), ": ");
	if (words.len >= 4)
		add_distinct(&log->socket_hosts, words.at[words.len - 4], "");
}

/* "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]; OOB ..." */
static void take_ports(struct nccl_log *log, const char *line, const char *text)
{
	const char *end = strchrnul(text, ';');

	while ((text = strchr(text, ']')) && ++text < end)
		if (*text != ' ' && memchr(text, '/', strcspn(text, " ;")))
			add_distinct(&log->ports, text, " ;\r");
}

static void take_channel(struct nccl_log *log, const char *line, const char *text)
{
	log->ib_channels |= text_starts(text, "IB");
	if (text_starts(text, "Socket"))
		log->socket_channels++;
	else if (strstr(text, "/GDRDMA"))
		log->gdr_channels++;
	else
		log->rdma_channels++;
}

static void take_gdr_disabled(struct nccl_log *log, const char *line, const char *text)
{
	add_distinct(&log->gdr_disabled, text, "\r");
}

/* "NCCL_IB_TC set by environment to 106." The value is captured. */
static void take_setting(struct nccl_log *log, const char *line, const char *value)
{
	const char *text = strstr(line, INFO) + strlen(INFO);
	struct pool_mark mark = pool_mark();
	size_t len = strcspn(value, "\r");
	char shown[4096];

	if (!text_starts(text, "NCCL_"))
		return;
	len -= len && value[len - 1] == '.';
	snprintf(shown, sizeof(shown), "%.*s%s%s", (int)(value - text), text,
		 variable_value(text_copy(text, strcspn(text, " ")), text_copy(value, len)),
		 value + len);
	/* A log may have millions of these. */
	pool_release(mark);
	add_distinct(&log->settings, shown, "\r");
}

/*
 * What may follow "NCCL INFO ". A row has a function for what it captures, or else a cause for not
 * using RDMA. If several causes are seen, that of the earlier row is reported.
 */
static const struct nccl_signature {
	struct log_signature signature;
	void (*take)(struct nccl_log *log, const char *line, const char *text);
} signatures[] = {
	{ { { "Failed to open libibverbs" }, "NCCL could not open libibverbs" } },
	{ { { "NET/IB : No device found" }, "NCCL found no RDMA device" } },
	{ { { "Using network {}" } }, take_network },
	{ { { "Using network Socket" } }, take_socket_host },
	{ { { "NET/Socket : Using" } }, take_socket_interfaces },
	{ { { "NET/IB : Using {}" } }, take_ports },
	{ { { "via NET/{}" } }, take_channel },
	{ { { "GPU Direct RDMA Disabled for {}" } }, take_gdr_disabled },
	{ { { "NCCL_* set *to {}" } }, take_setting },
};

static void take_cause(struct nccl_log *log, const struct nccl_signature *row)
{
	for (const struct nccl_signature *earlier = signatures; earlier < row; earlier++)
		if (log->cause && log->cause == earlier->signature.cause)
			return;
	log->cause = row->signature.cause;
}

void nccl_log_take(struct nccl_log *log, const char *line)
{
	const char *version = strstr(line, VERSION), *warning = strstr(line, WARNING),
		   *info = strstr(line, INFO);
	struct log_capture capture;

	log->nr_lines += version || warning || info;
	if (version)
		take_version(log, version + strlen(VERSION));
	if (warning)
		add_distinct(&log->warnings, warning + strlen(WARNING), "\r");
	for (size_t i = 0; info && i < ARRAY_SIZE(signatures); i++) {
		const struct nccl_signature *row = &signatures[i];

		if (!log_matches(&row->signature, info + strlen(INFO), &capture))
			continue;
		if (row->take)
			row->take(log, line, capture.text);
		else
			take_cause(log, row);
	}
}
