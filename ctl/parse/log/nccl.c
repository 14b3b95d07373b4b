// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "model/secrets.h"
#include "parse/nccl.h"

/* A job's log repeats each line for every rank; more different ones than this are dropped. */
#define KEPT_MAX 64

static const char *after(const char *line, const char *marker)
{
	const char *found = strstr(line, marker);

	return found ? found + strlen(marker) : NULL;
}

static void keep(strings *list, const char *text, const char *until)
{
	size_t len = strcspn(text, until);

	list_each(kept, list)
		if (!strncmp(kept, text, len) && !kept[len])
			return;
	if (list->len < KEPT_MAX)
		list_add(list, text_copy(text, len));
}

/* "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]; OOB ..." */
static void take_ports(struct nccl_log *log, const char *text)
{
	const char *end = strchrnul(text, ';');

	while ((text = strchr(text, ']')) && ++text < end)
		if (*text != ' ' && memchr(text, '/', strcspn(text, " ;")))
			keep(&log->ports, text, " ;\r");
}

/* A line starts "host:pid:tid [device] NCCL INFO", perhaps after a launcher's own prefix. */
static void take_socket_host(struct nccl_log *log, const char *line, const char *text)
{
	strings words = text_split(text_copy(line, text - line), ": ");

	if (words.len >= 6)
		keep(&log->socket_hosts, words.at[words.len - 6], "");
}

/* "NCCL_IB_TC set by environment to 106." */
static void take_setting(struct nccl_log *log, const char *text)
{
	struct pool_mark mark = pool_mark();
	const char *value = after(text, " to ");
	size_t len = value ? strcspn(value, "\r") : 0;
	char line[4096] = "";

	len -= len && value[len - 1] == '.';
	if (value)
		snprintf(line, sizeof(line), "%.*s%s%s", (int)(value - text), text,
			 variable_value(text_copy(text, strcspn(text, " ")), text_copy(value, len)),
			 value + len);
	/* A log may have millions of these. */
	pool_release(mark);
	if (*line)
		keep(&log->settings, line, "\r");
}

static void take_channel(struct nccl_log *log, const char *via)
{
	log->ib_channels |= text_starts(via, "IB");
	if (text_starts(via, "Socket"))
		log->socket_channels++;
	else if (strstr(via, "/GDRDMA"))
		log->gdr_channels++;
	else
		log->rdma_channels++;
}

void nccl_log_take(struct nccl_log *log, const char *line)
{
	const char *text = after(line, "NCCL version "), *rest;

	if (text && !log->version)
		log->version = text_copy(text, strspn(text, "0123456789."));
	if ((rest = after(line, "NCCL WARN ")))
		keep(&log->warnings, rest, "\r");
	log->nr_lines += text || rest || strstr(line, "NCCL INFO ");
	text = after(line, "NCCL INFO ");
	if (!text)
		return;
	/* One rank on sockets slows them all, so that answer stays. */
	if ((rest = after(text, "Using network ")) && !text_is(log->network, "Socket") &&
	    !text_starts(rest, log->network ? log->network : "\n"))
		log->network = text_trim(rest);
	if (text_starts(text, "Using network Socket") && log->socket_hosts.len < KEPT_MAX)
		take_socket_host(log, line, text);
	if ((rest = after(text, "NET/IB : Using ")))
		take_ports(log, rest);
	if ((rest = after(text, " via NET/")))
		take_channel(log, rest);
	if ((rest = after(text, "GPU Direct RDMA Disabled for ")))
		keep(&log->gdr_disabled, rest, "\r");
	if (text_starts(text, "NCCL_") && strstr(text, " set "))
		take_setting(log, text);
	log->no_verbs |= text_has(text, "Failed to open libibverbs");
	log->no_device |= text_has(text, "NET/IB : No device found");
	if (!log->network && text_has(text, "NET/Socket : Using"))
		log->network = "Socket";
}
