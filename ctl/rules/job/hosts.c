// SPDX-License-Identifier: GPL-2.0
/* The hosts of a logged job that did not use GPUDirect, or that differ from the rest. */
#include "rules/job/hosts.h"

#include "analysis/job/order.h"
#include "rules/job/causes.h"
#include "util/hostlist.h"

#define QUOTED_BYTES_MAX 500
#define HOSTS_BYTES_MAX 160
#define GROUPS_SHOWN_MAX 8

static const log_causes socket_causes = { NO_DEVICE_CAUSES, CAUSE_RDMA_OFF };
static const log_causes host_memory_causes = { CAUSE_NO_METHOD, CAUSE_RCCL_DETECTION, CAUSE_FAR_NIC,
					       CAUSE_GPUDIRECT_OFF };

const char *quote_event(const struct log_event *event)
{
	return fmt("%s:%zu: %s", event->file, event->line,
		   text_shorten(text_trim(event->text), QUOTED_BYTES_MAX));
}

/* There may be thousands, so duplicates are found by sorting. */
static void finding_hosts(struct finding *f, const log_hosts *hosts)
{
	strings all = f->subjects;

	list_each(host, hosts)
		if (host->name)
			list_add(&all, host->name);
	strings_sort(&all);
	f->subjects = (strings){ 0 };
	list_each(name, &all)
		if (!f->subjects.len || name != f->subjects.at[f->subjects.len - 1])
			list_add(&f->subjects, name);
}

const char *hosts_text(const log_hosts *hosts)
{
	strings names = { 0 };

	list_each(host, hosts)
		if (host->name)
			list_add(&names, host->name);
	return names.len ? text_shorten(hostlist_fold(&names), HOSTS_BYTES_MAX) :
			   "the log does not name them";
}

static log_hosts without_gpudirect(const struct job_log *log, bool on_sockets)
{
	log_hosts hosts = { 0 };

	list_each(host, &log->hosts)
		if (host->name && log_host_gpudirect(host) == ANSWER_NO &&
		    log_host_on_sockets(host) == on_sockets)
			list_add(&hosts, host);
	if (!hosts.len && log_host_gpudirect(log->hosts.at[0]) == ANSWER_NO &&
	    log_host_on_sockets(log->hosts.at[0]) == on_sockets)
		list_add(&hosts, log->hosts.at[0]);
	return log_spans_nodes(log) == ANSWER_NO ? (log_hosts){ 0 } : hosts;
}

bool fallback_explains(const struct job_log *log, const struct log_event *event)
{
	if (without_gpudirect(log, true).len)
		return log_event_supports(event, socket_causes);
	return without_gpudirect(log, false).len && log_event_supports(event, host_memory_causes);
}

static void quote_hints(const struct job_log *log, struct finding *f)
{
	list_each(event, &log->events)
		if (text_is(event->signature->finding, f->id) || fallback_explains(log, event))
			finding_evidence(f, "%s: %s", event->signature->meaning,
					 quote_event(event));
}

/* For a job on one node, or one that has GPUDirect on every host. */
static void note_lesser_fallback(struct rule_context *ctx)
{
	const struct job_log *log = ctx->evidence->log;
	bool on_sockets = text_is(log_network(log), "Socket");
	struct finding *f;

	if (!on_sockets && !log_all_channels(log).rdma_receives)
		return;
	f = report(ctx, SEV_INFO, NULL);
	f->summary = on_sockets ? "the logged job needed no network, but on several nodes it would "
				  "use sockets" :
				  "some of the logged job's channels received through host memory";
	quote_hints(log, f);
}

static void check_fallback(struct rule_context *ctx)
{
	const struct job_log *log = ctx->evidence->log;
	log_hosts sockets = without_gpudirect(log, true), copying = without_gpudirect(log, false);
	const log_hosts *hosts = sockets.len ? &sockets : &copying;
	bool some_do_better = false;
	const char *where = "";
	struct finding *f;
	struct scene scene;

	if (!hosts->len) {
		note_lesser_fallback(ctx);
		return;
	}
	list_each(host, &log->hosts)
		some_do_better |= sockets.len ?
					  log_host_network(host) && !log_host_on_sockets(host) :
					  log_host_gpudirect(host) == ANSWER_YES;
	if (hosts->at[0]->name && some_do_better)
		where = fmt(" on %zu of %zu hosts, which slows all of them", hosts->len,
			    log->hosts.len - 1);
	f = report(ctx, SEV_WARN, NULL);
	f->summary = fmt("the logged job %s%s",
			 sockets.len ? "ran over sockets" : "used RDMA, but through host memory",
			 where);
	finding_hosts(f, hosts);
	if (sockets.len)
		finding_evidence(f, "hosts that used sockets: %s", hosts_text(&sockets));
	if (copying.len)
		finding_evidence(f, "hosts without GPUDirect: %s", hosts_text(&copying));
	if (sockets.len)
		finding_hosts(f, &copying);
	quote_hints(log, f);
	if (log_spans_nodes(log) == ANSWER_UNKNOWN)
		finding_evidence(f, "the log does not show how many nodes the job has; on one "
				    "node, this does not matter");
	scene = scene_find(log, &ctx->evidence->job_nodes, hosts->at[0], NULL);
	finding_weigh_causes(f, &scene, sockets.len ? socket_causes : host_memory_causes,
			     RULED_OUT);
}

struct host_trait {
	const struct log_host *host;
	const char *value;
	size_t order;
};

struct host_group {
	const char *value;
	log_hosts hosts;
};

typedef LIST(struct host_group) host_groups;

static int compare_traits(const void *a, const void *b)
{
	const struct host_trait *one = *(struct host_trait *const *)a,
				*other = *(struct host_trait *const *)b;
	int order = strcmp(one->value, other->value);

	return order ? order : (one->order > other->order) - (one->order < other->order);
}

static int compare_sizes(const void *a, const void *b)
{
	const struct host_group *one = *(struct host_group *const *)a,
				*other = *(struct host_group *const *)b;

	return one->hosts.len == other->hosts.len ? strcmp(other->value, one->value) :
	       one->hosts.len > other->hosts.len  ? -1 :
						    1;
}

/* NULL if the host's lines do not say. */
typedef const char *trait_fn(const struct log_host *host, const char *program);

/* The largest group first. */
static host_groups group_hosts(const struct job_log *log, trait_fn *value_of, const char *program)
{
	LIST(struct host_trait) traits = { 0 };
	host_groups groups = { 0 };

	list_each(host, &log->hosts) {
		const char *value = host->name ? value_of(host, program) : NULL;

		if (!value)
			continue;
		list_add(&traits, pool_new(struct host_trait));
		*traits.at[traits.len - 1] = (struct host_trait){ host, value, traits.len };
	}
	list_sort(&traits, compare_traits);
	list_each(trait, &traits) {
		if (!groups.len || !text_is(groups.at[groups.len - 1]->value, trait->value))
			list_add(&groups, pool_new(struct host_group));
		groups.at[groups.len - 1]->value = trait->value;
		list_add(&groups.at[groups.len - 1]->hosts, trait->host);
	}
	list_sort(&groups, compare_sizes);
	return groups;
}

static const char *version_of(const struct log_host *host, const char *program)
{
	const char *version = log_version(&host->versions, program);

	return version ? version - strlen(program) - 1 : NULL;
}

static const char *ports_of(const struct log_host *host, const char *unused)
{
	strings ports = host->ports;

	strings_sort(&ports);
	return ports.len && !log_host_on_sockets(host) ? strings_join(&ports, ", ") : NULL;
}

static const char *network_of(const struct log_host *host, const char *unused)
{
	return log_host_on_sockets(host) ? NULL : host->network;
}

static const char *gpudirect_of(const struct log_host *host, const char *unused)
{
	if (log_host_gpudirect(host) != ANSWER_YES)
		return NULL;
	return host->channels.rdma_receives ? "GPUDirect on only some channels" :
					      "GPUDirect on every channel";
}

/* Pods get virtual functions with a different name on each host. */
static bool only_names_differ(const host_groups *groups)
{
	const strings *first = &groups->at[0]->hosts.at[0]->ports;
	size_t nr_hosts = 0;

	list_each(group, groups) {
		const strings *ports = &group->hosts.at[0]->ports;

		if (ports->len != first->len ||
		    ports_have_link(ports, "/IB") != ports_have_link(first, "/IB") ||
		    ports_have_link(ports, "/RoCE") != ports_have_link(first, "/RoCE"))
			return false;
		nr_hosts += group->hosts.len;
	}
	return groups->at[0]->hosts.len * 2 <= nr_hosts;
}

static void report_groups(struct rule_context *ctx, const host_groups *groups,
			  enum severity severity, const char *advice)
{
	log_hosts others = { 0 };
	struct finding *f;

	if (groups->len < 2)
		return;
	f = report(ctx, severity, NULL);
	for (size_t i = 1; i < groups->len; i++) {
		const log_hosts *hosts = &groups->at[i]->hosts;

		if (i <= GROUPS_SHOWN_MAX)
			finding_evidence(f, "%s: %s, unlike %s with %s", hosts_text(hosts),
					 groups->at[i]->value,
					 text_count(groups->at[0]->hosts.len, "host"),
					 groups->at[0]->value);
		list_each(host, hosts)
			list_add(&others, host);
	}
	finding_hosts(f, &others);
	f->advice = f->advice ? fmt("%s %s", f->advice, advice) : advice;
}

static void check_differences(struct rule_context *ctx)
{
	static const char *const programs[] = { "NCCL", "RCCL", "UCX", "NVSHMEM" };
	const struct job_log *log = ctx->evidence->log;
	host_groups groups;

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		groups = group_hosts(log, version_of, programs[i]);
		report_groups(ctx, &groups, SEV_WARN,
			      fmt("Use one version of %s on all hosts.", programs[i]));
	}
	if (log_spans_nodes(log) == ANSWER_NO)
		return;
	groups = group_hosts(log, ports_of, NULL);
	report_groups(ctx, &groups, groups.len && only_names_differ(&groups) ? SEV_INFO : SEV_WARN,
		      "Run gdrctl status on those hosts: a port may be down, or NCCL_IB_HCA may "
		      "differ.");
	groups = group_hosts(log, network_of, NULL);
	report_groups(ctx, &groups, SEV_WARN, "Install the same network plugin on all hosts.");
	groups = group_hosts(log, gpudirect_of, NULL);
	report_groups(ctx, &groups,
		      groups.len && !groups.at[0]->hosts.at[0]->channels.rdma_receives ? SEV_WARN :
											 SEV_INFO,
		      "Run gdrctl nccl on those hosts, which shows GPUDirect for each GPU.");
}

const struct rule logged_host_rules[] = {
	{
		.id = "nccl.log-fallback",
		.summary = "a logged job did not use GPUDirect RDMA on every host",
		.scope = SCOPE_PROCESS,
		.check = check_fallback,
		.method = "gdrctl reads each host's network and channel lines in an "
			  "NCCL_DEBUG=INFO log. Only a channel marked GDRDMA shows that GPUDirect "
			  "was used. A job on one node gets no warning.",
		.ignorable = "When the nodes have no RDMA NIC, or their GPUs have no GPUDirect "
			     "RDMA or no NIC under their switch.",
	},
	{
		.id = "job.hosts-differ",
		.summary = "some of a logged job's hosts differ from the rest",
		.scope = SCOPE_PROCESS,
		.check = check_differences,
		.method = "gdrctl compares the hosts' library versions, ports, network plugins and "
			  "use of GPUDirect, as far as the log shows them. If only the ports' "
			  "names differ, and no majority shares them, that is information.",
		.ignorable = "When the log is incomplete, or holds several jobs.",
	},
	{ 0 },
};
