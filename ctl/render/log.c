// SPDX-License-Identifier: GPL-2.0
#include "render/log.h"

#include "render/json/json.h"
#include "render/terminal.h"

#define INDENT 11
#define PORTS_SHOWN_MAX 16

static strings program_names(const struct job_log *log, bool with_versions)
{
	strings names = { 0 };

	list_each(version, &log->versions)
		strings_add_once(&names, with_versions ? version :
							 text_copy(version, strcspn(version, " ")));
	list_each(program, &log->programs)
		if (!log_version(&log->versions, program->name) &&
		    !(text_is(program->name, "NCCL") && log_version(&log->versions, "RCCL")))
			list_add(&names, program->name);
	return names;
}

static bool has_network_error(const struct job_log *log)
{
	list_each(event, &log->events)
		if (log_event_is_network(event))
			return true;
	return false;
}

static const char *gpudirect_text(const struct job_log *log)
{
	size_t hosts[ANSWER_YES + 1] = { 0 };

	if (log_spans_nodes(log) == ANSWER_NO)
		return log->nvlink_between_nodes ? "not needed: NVLink joins the GPUs" :
						   "not needed: the log shows one node";
	list_each(host, &log->hosts)
		hosts[log_host_gpudirect(host)] += !!host->name;
	if (hosts[ANSWER_YES] && hosts[ANSWER_NO])
		return fmt("on only %zu of %zu hosts", hosts[ANSWER_YES], log->hosts.len - 1);
	if (log_gpudirect(log) != ANSWER_NO && has_network_error(log))
		return "set up, but the job then had network errors";
	if (hosts[ANSWER_YES] && hosts[ANSWER_UNKNOWN])
		return fmt("yes on %zu of %zu hosts; the log does not say for the others",
			   hosts[ANSWER_YES], log->hosts.len - 1);
	return answer_name(log_gpudirect(log));
}

void print_log(const struct job_log *log, const strings *nodes, bool verbose)
{
	struct log_channels channels = log_all_channels(log);
	strings programs = program_names(log, true);

	print_wrapped(stdout, "Log", INDENT,
		      fmt("%s%s", programs.len ? strings_brief(&programs, 8) : "no known library",
			  log->hosts.len > 1 ?
				  fmt(", from %s", text_count(log->hosts.len - 1, "host")) :
				  ""));
	if (nodes->len)
		print_wrapped(stdout, "Checked", INDENT,
			      fmt("against the facts of %s", strings_brief(nodes, 8)));
	if (log_network(log))
		print_wrapped(stdout, "Transport", INDENT,
			      text_is(log_network(log), "IB") ? "RDMA" : log_network(log));
	if (log->ports.len)
		print_wrapped(stdout, "Ports", INDENT, strings_brief(&log->ports, PORTS_SHOWN_MAX));
	if (channels.gdrdma || log_gpudirect(log) == ANSWER_NO || log_spans_nodes(log) == ANSWER_NO)
		print_wrapped(stdout, "GPUDirect", INDENT, gpudirect_text(log));
	if (verbose && (channels.gdrdma || channels.rdma || channels.socket))
		print_wrapped(stdout, "Channels", INDENT,
			      fmt("%zu with GDRDMA, %zu through host memory, %zu on sockets",
				  channels.gdrdma, channels.rdma, channels.socket));
	for (size_t i = 0; verbose && i < log->settings.len; i++)
		print_wrapped(stdout, "Set", INDENT, log->settings.at[i]);
	for (size_t i = 0; verbose && i < log->warnings.len; i++)
		print_wrapped(stdout, "Warning", INDENT, log->warnings.at[i]);
	putchar('\n');
}

void json_add_log(json_t *report, const struct job_log *log, const strings *nodes)
{
	const char *version = log_version(&log->versions, "NCCL"), *network = log_network(log);
	struct log_channels channels = log_all_channels(log);
	strings programs = program_names(log, false);

	json_object_set_new(
		report, "log",
		json_pack("{so so so so ss s{sI sI sI} so so sI so}", "programs",
			  json_strings(&programs), "version",
			  json_text(version ? version : log_version(&log->versions, "RCCL")),
			  "transport", json_text(network ? network : "unknown"), "ports",
			  json_strings(&log->ports), "gpudirect", answer_name(log_gpudirect(log)),
			  "channels", "gdrdma", (json_int_t)channels.gdrdma, "rdma",
			  (json_int_t)channels.rdma, "socket", (json_int_t)channels.socket,
			  "settings", json_strings(&log->settings), "warnings",
			  json_strings(&log->warnings), "hosts", (json_int_t)log->hosts.len - 1,
			  "nodes_used", json_strings(nodes)));
}
