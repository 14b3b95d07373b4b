// SPDX-License-Identifier: GPL-2.0
/* The errors in a job's log. Each row of the tables in parse/log names one of these rules. */
#include "analysis/job/order.h"
#include "rules/job/causes.h"
#include "rules/job/hosts.h"

#define FOLLOWERS_SHOWN_MAX 8
#define FROM_THE_LOG                                                                               \
	" gdrctl why reports the first such error among all hosts, with those that followed from " \
	"it. With -v, it lists every cause that it knows."
#define SURVIVED "When the job went on and finished."

/* "on node-a (mlx5_0), with the peer node-b (192.0.2.11)" */
static const char *place_text(const struct scene *scene)
{
	const struct log_detail *detail = &scene->detail;
	const char *address = detail->peer, *peer = scene->peer.name, *device = detail->device,
		   *host = scene->here.name;

	if (!address && !IN6_IS_ADDR_UNSPECIFIED(&detail->peer_gid))
		address = ip_text(&detail->peer_gid);

	if (host && device)
		host = fmt("%s (%s)", host, device);
	if (peer && address && !text_is(peer, address))
		peer = fmt("%s (%s)", peer, address);
	return fmt("%s%s", host || device ? fmt(", on %s", host ? host : device) : "",
		   peer || address ? fmt(", with the peer %s", peer ? peer : address) : "");
}

static const char *meaning_of(const struct log_event *event)
{
	return event->signature->meaning ? event->signature->meaning :
					   "a network error that gdrctl does not know";
}

static const char *spread_text(const struct log_event *event)
{
	if (event->hosts.len > 1)
		return fmt(", on %zu hosts: %s", event->hosts.len, hosts_text(&event->hosts));
	return event->hosts.len ? fmt(", on %s", event->hosts.at[0]->name) : "";
}

/* A line that has no meaning of its own to show is quoted. */
static void add_other(struct finding *f, const char *word, const struct log_event *event)
{
	if (event->signature->meaning && event->signature->weight != LOG_UNKNOWN)
		finding_evidence(f, "%s: %s%s (%s:%zu)", word, event->signature->meaning,
				 spread_text(event), event->file, event->line);
	else
		finding_evidence(f, "%s: %s", word, quote_event(event));
}

/* The peer's facts take the place of this host's. */
static struct scene seen_from_peer(struct scene scene)
{
	struct job_end here = scene.here;

	scene.here = scene.peer;
	scene.peer = here;
	scene.detail = NO_DETAIL;
	if (!scene.here.name && !scene.here.facts)
		scene.here.name = "the peer";
	return scene;
}

static void describe(const struct rule_context *ctx, struct finding *f,
		     const struct log_event *event)
{
	const struct job_signature *signature = event->signature;
	const struct job_log *log = ctx->evidence->log;
	struct scene scene = scene_find(log, &ctx->evidence->job_nodes, event->host, event);

	f->summary = fmt("%s%s", meaning_of(event), place_text(&scene));
	f->in_full = log_event_is_error(event);
	if (scene.here.name)
		finding_subject(f, scene.here.name);
	if (scene.detail.device)
		finding_subject(f, scene.detail.device);
	finding_evidence(f, "%s", quote_event(event));
	if (event->hosts.len > 1)
		finding_evidence(f, "the same%s", spread_text(event));
	if (scene.detail.ran_a_while)
		finding_evidence(f, "the job had been running for a while");
	list_each(hint, &log->events)
		if (hint != event && log_event_supports(hint, signature->causes))
			finding_evidence(f, "%s", quote_event(hint));
	if (signature->at_peer)
		scene = seen_from_peer(scene);
	f->advice = signature->fix ? signature->fix : ctx->rule->advice;
	if (!signature->fix && signature->causes[0])
		finding_weigh_causes(f, &scene, signature->causes,
				     signature->confirms ? CONFIRMED : RULED_OUT);
}

static bool has_network_followers(const struct first_error *first)
{
	list_each(event, &first->followers)
		if (log_event_is_network(event) &&
		    !text_is(event->signature->finding, INCONCLUSIVE))
			return true;
	return false;
}

static enum severity error_severity(const struct first_error *first, const first_errors *all)
{
	if (!log_event_is_network(first->event))
		return has_network_followers(first) ? SEV_FAIL : SEV_INFO;
	/* An error that nothing explains may have been harmless, if a known one came after it. */
	list_each(other, all)
		if (first->event->signature->weight == LOG_UNKNOWN &&
		    other->event->signature->weight > LOG_UNKNOWN &&
		    log_event_is_network(other->event))
			return SEV_WARN;
	return SEV_FAIL;
}

static struct finding *worst_so_far(const struct rule_context *ctx)
{
	return ctx->found[SEV_FAIL] ? ctx->found[SEV_FAIL] : ctx->found[SEV_WARN];
}

static void report_event(struct rule_context *ctx, enum severity severity,
			 const struct log_event *event, const log_events *followers)
{
	struct finding *f = worst_so_far(ctx) && worst_so_far(ctx)->severity >= severity ?
				    worst_so_far(ctx) :
				    report(ctx, severity, NULL);

	if (f->evidence.len)
		add_other(f, "also", event);
	else
		describe(ctx, f, event);
	for (size_t i = 0; i < followers->len; i++)
		if (i < FOLLOWERS_SHOWN_MAX || followers->at[i]->signature->weight == LOG_UNKNOWN)
			add_other(f,
				  log_event_order(followers->at[i], event) < 0 &&
						  !event->signature->logged_late ?
					  "also" :
					  "then",
				  followers->at[i]);
}

/* Whether a kernel message is about none of the GPUs and NICs, as far as the node is known. */
static bool is_about_other_device(const struct rule_context *ctx, const struct log_event *event)
{
	const struct job_node *facts = scene_find(ctx->evidence->log, &ctx->evidence->job_nodes,
						  event->host, event)
					       .here.facts;

	if (!facts || !event->signature->kernel || !event->signature->kernel->own_devices_only)
		return false;
	list_each(end, &facts->node->pci)
		for (const struct pci_dev *dev = end;
		     dev && (end->role == ROLE_GPU || end->role == ROLE_NIC); dev = dev->parent)
			if (log_line_names(event->text, dev))
				return false;
	return true;
}

static bool is_shown_elsewhere(const struct rule_context *ctx, const first_errors *firsts,
			       const struct log_event *event)
{
	list_each(first, firsts)
		if (log_event_supports(event, first->event->signature->causes))
			return true;
	return fallback_explains(ctx->evidence->log, event) || is_about_other_device(ctx, event);
}

static enum severity warning_severity(const struct job_log *log, const struct log_event *event)
{
	const char *network = log_network(log);

	if (text_is(event->signature->finding, UNEXPLAINED))
		return SEV_UNKNOWN;
	/* A device that is missing does not matter on one node, or if the job has others. */
	if (text_is(event->signature->finding, "job.no-device") &&
	    (!event->program || text_is(event->program->name, "NCCL")) &&
	    (log_spans_nodes(log) == ANSWER_NO || (network && !text_is(network, "Socket"))))
		return SEV_INFO;
	return event->signature->weight == LOG_WARNING ? SEV_WARN : SEV_INFO;
}

static void check_errors(struct rule_context *ctx)
{
	const struct job_log *log = ctx->evidence->log;
	const first_errors *firsts = &ctx->evidence->first_errors;

	list_each(first, firsts)
		if (text_is(first->event->signature->finding, ctx->rule->id))
			report_event(ctx, error_severity(first, firsts), first->event,
				     &first->followers);
	list_each(event, &log->events)
		if (!log_event_is_error(event) && event->signature->weight > LOG_HINT &&
		    text_is(event->signature->finding, ctx->rule->id) &&
		    !is_shown_elsewhere(ctx, firsts, event))
			report_event(ctx, warning_severity(log, event), event, &(log_events){ 0 });
}

const struct rule logged_error_rules[] = {
	{
		.id = "job.kernel-log",
		.summary = "a log has a kernel message about a NIC, a GPU, the IOMMU or PCIe",
		.check = check_errors,
		.method = "gdrctl why knows the same kernel messages as gdrctl status. One that "
			  "explains a library's error is shown as that error's cause instead.",
		.ignorable = "When the message is older than the job, or is about a device that "
			     "the job does not use.",
	},
	{
		.id = "job.no-device",
		.summary = "a job found no RDMA device or transport that it could use",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log says that a device could not be opened, has no provider, or is "
			  "not among those that the job's settings select." FROM_THE_LOG,
		.ignorable = "When the job runs on one node, or uses other devices.",
	},
	{
		.id = "job.setting",
		.summary = "a library's setting, build or version does not fit the node",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log has a message whose usual cause is one setting, missing module "
			  "or known defect." FROM_THE_LOG,
		.ignorable = SURVIVED,
	},
	{
		.id = "job.resources",
		.summary = "a job could not make a queue on a NIC",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log says that a completion queue or queue pair could not be made, "
			  "or that locked memory ran out." FROM_THE_LOG,
		.ignorable = SURVIVED,
	},
	{
		.id = "job.registration",
		.summary = "a job could not register memory with a NIC",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log says that a registration failed. Its errno selects the "
			  "causes." FROM_THE_LOG,
		.ignorable = "When the library then tried another way, and that worked.",
	},
	{
		.id = "job.connection",
		.summary = "a job could not set up a connection between two NICs",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log says that a driver refused a connection's addresses, or that "
			  "the two ends do not fit each other." FROM_THE_LOG,
		.ignorable = SURVIVED,
	},
	{
		.id = "job.memory-access",
		.summary = "a NIC could not use a job's memory",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log has a completion with status 1, 4, 8, 9, 10 or 11, or an event "
			  "about an access violation." FROM_THE_LOG,
		.ignorable = "When it came as the job was shutting down.",
	},
	{
		.id = "job.link",
		.summary = "a port or NIC failed or changed while a job ran",
		.scope = SCOPE_FABRIC,
		.check = check_errors,
		.method = "The log has an asynchronous event about a port, its addresses or the "
			  "whole NIC." FROM_THE_LOG,
		.ignorable = "When the job does not use that port.",
	},
	{
		.id = "job.no-answer",
		.summary = "a job's NIC got no answer from its peer",
		.scope = SCOPE_FABRIC,
		.check = check_errors,
		.method = "The log has a completion with status 12, or a time-out while a queue "
			  "pair was being connected." FROM_THE_LOG,
		.ignorable = "When the peer was stopped on purpose.",
	},
	{
		.id = "job.tcp",
		.summary = "a job's ranks could not reach each other over TCP",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log says that no interface was found, or that a TCP connection "
			  "failed. Ranks meet over TCP even if their data goes by "
			  "RDMA." FROM_THE_LOG,
		.ignorable = SURVIVED,
	},
	{
		.id = "job.peer-lost",
		.summary = "a job lost a peer, and the log does not have that peer's error",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log has only errors that follow from another, such as a closed "
			  "connection or a flushed request.",
		.ignorable = "When it came as the job was shutting down.",
	},
	{
		.id = "job.slow-path",
		.summary = "a library other than NCCL took a slow path",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log shows that UCX uses TCP between nodes or copies GPU memory "
			  "through the host, or that SHARP did not start.",
		.ignorable = "When the node has nothing faster.",
	},
	{
		.id = UNEXPLAINED,
		.summary = "a log has a network error that gdrctl does not know",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "A library's network code logged an error that no signature matches. The "
			  "exit status is then never 0.",
		.ignorable = SURVIVED,
		.advice = "Read the lines around it. To check the node, run gdrctl status and "
			  "gdrctl test there.",
	},
	{
		.id = OTHER_ERROR,
		.summary = "a job had an error that has nothing to do with the network",
		.scope = SCOPE_PROCESS,
		.check = check_errors,
		.method = "The log shows, for example, that memory ran out or that a process "
			  "crashed, and no network error came before. It is a failure if network "
			  "errors followed from it. Otherwise it is information, and the exit "
			  "status is 3.",
		.ignorable = SURVIVED,
		.advice = "Start with that line. Nothing in the log shows that the network caused "
			  "it.",
	},
	{ 0 },
};
