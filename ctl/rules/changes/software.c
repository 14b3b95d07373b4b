// SPDX-License-Identifier: GPL-2.0
#include "rules/changes/changes.h"

#include <inttypes.h>

#include "analysis/gds/predict.h"
#include "model/libs/library.h"
#include "model/snapshot/pseudonyms.h"

void add_change(struct differ *differ, enum change_weight weight, const char *rule,
		const char *subject, const char *title, const char *what, const char *before,
		const char *after)
{
	struct change *change;

	if (text_is(before, after))
		return;
	change = pool_new(struct change);
	*change = (struct change){ weight, rule,   subject, title,
				   what,   before, after,   differ->comparison->changes.len };
	list_add(&differ->comparison->changes, change);
}

void note(const struct topic *topic, const char *rule, const char *what, const char *before,
	  const char *after)
{
	enum change_weight weight = rule ? CHANGE_REGRESSION : CHANGE_PLAIN;

	add_change(topic->differ, text_is(rule, RULE_UNREAD) ? CHANGE_UNREAD : weight, rule,
		   topic->subject, topic->title, what, before, after);
}

static const char *value_text(struct fact fact)
{
	if (!known(fact))
		return absent(fact) ? "none" : "unknown";
	return fact.text ? fact.text : fmt("%" PRId64, fact.num);
}

void note_fact(const struct topic *topic, const char *what, struct fact before, struct fact after)
{
	if (!unread(before) && !unread(after))
		note(topic, NULL, what, value_text(before), value_text(after));
}

void note_gone(const struct topic *topic, const char *rule, const char *what, struct fact list)
{
	note(topic, unread(list) ? RULE_UNREAD : rule, what, "present",
	     unread(list) ? "unknown" : "gone");
}

static struct fact as_word(struct fact flag, const char *on, const char *off)
{
	return known(flag) ? fact_text(flag.num ? on : off) : flag;
}

static void compare_system(struct differ *differ)
{
	const struct node *old = differ->before->node, *new = differ->after->node;
	const struct topic topic = { differ };

	note_fact(&topic, "host", old->system.hostname, new->system.hostname);
	note_fact(&topic, "kernel", old->system.release, new->system.release);
	note_fact(&topic, "distribution", old->system.os_name, new->system.os_name);
	for_each_gpu_vendor(vendor) {
		struct gpu_driver was = node_gpu_driver(old, vendor),
				  is = node_gpu_driver(new, vendor);
		const char *maker = gpu_makers[vendor]->name;

		note_fact(&topic, fmt("%s driver", maker), was.version, is.version);
		if (known(was.open) && known(is.open))
			note_fact(&topic, fmt("%s modules", maker),
				  as_word(was.open, "open", "proprietary"),
				  as_word(is.open, "open", "proprietary"));
	}
	note_fact(&topic, "peer-memory API", old->peermem.exporter, new->peermem.exporter);
	for_each_library(library)
		if (library->version)
			note_fact(&topic, library->name, library->version(old),
				  library->version(new));
	note_fact(&topic, "kernel's P2PDMA",
		  as_word(old->kernel.p2pdma_built, "built", "not built"),
		  as_word(new->kernel.p2pdma_built, "built", "not built"));
	note_fact(&topic, "nvidia-fs", old->storage.nvfs.version, new->storage.nvfs.version);
	note(&topic, NULL, "RDMA stack", old->kernel.core_is_ofed ? "OFED" : "the kernel's",
	     new->kernel.core_is_ofed ? "OFED" : "the kernel's");
	list_each(hook, &old->storage.nvfs.hooks)
		if (!strings_have(&new->storage.nvfs.hooks, hook))
			note_gone(&topic, "gpu.way-lost", fmt("nvidia-fs's hook in %s", hook),
				  new->storage.nvfs.hook_list);
}

/* The words of @cmdline that @other lacks. The image's name is told as the kernel. */
static const char *own_words(const char *cmdline, const char *other)
{
	strings words = text_split(cmdline, " "), others = text_split(other, " "), own = { 0 };

	list_each(word, &words)
		if (!strings_have(&others, word) && !text_starts(word, "BOOT_IMAGE="))
			list_add(&own, word);
	return own.len ? strings_join(&own, " ") : "none";
}

static void compare_cmdline(struct differ *differ)
{
	const char *old = differ->before->node->host.cmdline.text;
	const char *new = differ->after->node->host.cmdline.text;

	if (old && new)
		note(&(struct topic){ differ }, NULL, "kernel parameters", own_words(old, new),
		     own_words(new, old));
}

/* Mounts are matched by their paths, which redaction changes. */
static void compare_storage(struct differ *differ)
{
	const struct gds_question all = { 0 };
	const struct node *node = differ->after->node;
	const struct gds_plan *old = gds_predict(differ->before->node, &differ->before->routes,
						 &all);
	const struct gds_plan *new = gds_predict(node, &differ->after->routes, &all);

	list_each(was, &old->mounts) {
		const struct topic topic = { differ, was->mount->path, was->mount->path };
		const struct gds_mount *is = NULL;

		list_each(mount, &new->mounts)
			if (text_is(mount->mount->path, was->mount->path))
				is = mount;
		if (!gds_route_direct(was->route))
			continue;
		if (!is)
			note_gone(&topic, "gpu.way-lost", "mount with GPUDirect Storage",
				  node->storage.mount_list);
		else if (is->route == GDS_UNKNOWN)
			note(&topic, RULE_UNREAD, "storage route", gds_route_name(was->route),
			     "unknown");
		else
			note(&topic, gds_route_direct(is->route) ? NULL : "gpu.way-lost",
			     "storage route", gds_route_name(was->route),
			     gds_route_name(is->route));
	}
}

static void compare_settings(struct differ *differ, const struct library *library, bool redacted)
{
	const setting_list sides[] = { library_settings(library, differ->before->node),
				       library_settings(library, differ->after->node) };
	strings names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++)
		list_each(setting, &sides[i])
			if (text_starts(setting->name, library->prefix))
				strings_add_once(&names, setting->name);
	list_each(name, &names) {
		const struct setting *old = setting_find(&sides[0], name),
				     *new = setting_find(&sides[1], name);

		if (redacted && old && new &&
		    (has_pseudonym(old->value) || has_pseudonym(new->value)))
			continue;
		note(&(struct topic){ differ }, NULL, name, old ? old->value : "unset",
		     new ? new->value : "unset");
	}
}

void list_changes(struct differ *differ)
{
	const struct snapshot *old = differ->before->snapshot, *new = differ->after->snapshot;
	bool anonymous = (old && old->redacted) || (new &&new->redacted);

	differ->matches = match_nodes(differ->before->node, differ->after->node, anonymous);
	compare_system(differ);
	compare_devices(differ, anonymous);
	for_each_library(library)
		compare_settings(differ, library, anonymous);
	if (!anonymous) {
		compare_cmdline(differ);
		compare_storage(differ);
	}
	compare_results(differ);
}
