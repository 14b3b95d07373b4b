/* SPDX-License-Identifier: GPL-2.0 */
/* What a rule is made of. docs/architecture.md shows how to add one. */
#ifndef RULES_RULE_H
#define RULES_RULE_H

#include "analysis/cause.h"
#include "analysis/distance.h"
#include "analysis/platform.h"
#include "analysis/routes.h"
#include "rules/rules.h"
#include "util/units.h"

struct rule_context {
	const struct evidence *evidence;
	const struct node *node;
	const routes *routes;
	const routes *pairs; /* @routes, and then any other route that a transfer took */
	const results *results;
	const struct nccl_plan *nccl;
	const struct rule *rule;
	struct finding *found[SEV_FAIL + 1];
};

struct rule {
	const char *id; /* scripts match on it, so it never changes */
	const char *summary;
	enum scope scope;
	enum affects affects;
	void (*check)(struct rule_context *ctx);
	const char *method; /* how it is established */
	const char *ignorable; /* when it can be ignored */
	/* For a check that several rules share: this rule's fix, as a text or a function. */
	const char *advice;
	void (*advise)(const struct rule_context *ctx, struct finding *f);
};

/* What a command wants to know. Each table of rules answers some of these. */
enum question {
	ASK_NODE = 1 << 0,
	ASK_TRANSFERS = 1 << 1,
	ASK_PEERMEM = 1 << 2,
	ASK_MODULE = 1 << 3,
	ASK_STORAGE = 1 << 4,
	ASK_REGRESSIONS = 1 << 5,
	ASK_PREFLIGHT = 1 << 6,
};

struct diagnosis *diagnose_for(unsigned int questions, const struct evidence *evidence);
/* The rule's one finding of that severity, made on first use. @subject may be NULL. */
struct finding *report(struct rule_context *ctx, enum severity severity, const char *subject);
/* Reports that @what could not be read, and how to get at it. */
struct finding *report_unread(struct rule_context *ctx, const char *subject, const char *what,
			      struct fact fact);

/* Adds the distribution's command to install packages, named as Debian, Red Hat and SUSE do. */
void fix_install(struct finding *f, const struct node *node, const char *debian, const char *redhat,
		 const char *suse);
/* Adds the commands to load a module now and at every boot. */
void fix_modprobe(struct finding *f, const struct node *node, const char *module);
void fix_kernel_parameter(struct finding *f, const struct node *node, const char *parameter);
/* For a bridge that is among the finding's subjects. */
void fix_acs(const struct node *node, struct finding *f, const struct pci_dev *bridge);
void fix_remove_setting(const struct rule_context *ctx, struct finding *f,
			const struct setting *setting);
/* Whether @name, from the node or a snapshot, can go into a path without leading elsewhere. */
bool is_file_name(const char *name);
/* @name if it can, or else @placeholder for the reader to fill in. */
const char *name_or(const char *name, const char *placeholder);
/* The same for a kernel's release. */
const char *release_word(const char *release);
void fix_initramfs(struct finding *f, const struct node *node, const char *release);
void fix_enrol_key(struct finding *f, const struct node *node);
/* Removes the leftovers of DKMS packages whose names start so; returns whether there are any. */
bool fix_stale_dkms(struct finding *f, const struct node *node, const char *prefix);
/* Adds the commands that are needed to build for @kernel. */
void fix_dkms_build(struct finding *f, const struct node *node,
		    const struct installed_kernel *kernel, const char *module);
/* Adds a forecast's evidence; fix_load() adds its fix too. */
void explain_load(struct finding *f, const struct load_forecast *forecast);
void fix_load(struct finding *f, const struct node *node, const struct load_forecast *forecast);
/* Why modules will not load, where the node shows a reason; adds the fix and returns true. */
bool fix_module_loading(struct finding *f, const struct node *node, const char *module);
/* Like report(), with the scope of where @setting comes from. One of the two may be NULL. */
struct finding *report_setting(struct rule_context *ctx, enum severity severity,
			       const char *subject, const struct setting *setting);
/* What is wrong with how a setting is written, or NULL. Such a line gets no second finding. */
const char *nccl_line_mistake(const struct node *node, const struct setting *setting);
/* The same for a line of a file by itself, whatever other lines say. */
const char *nccl_spelling_mistake(const struct setting *setting);
/* On the fabric, or named by NCCL_IB_HCA. */
bool port_serves_jobs(const struct rule_context *ctx, const struct rdma_port *port);
/* What is missing from a container is the image's fault, not the node's. */
enum scope userspace_scope(const struct node *node);

/* Whether only that GPU's transfers through @nic did not complete, for no known cause. */
bool gpu_transfer_failed(const results *list, const struct gpu *gpu, const struct rdma_dev *nic);
/* The failure of bw, lat or ping, or NULL. It has a port only if this node's facts bear on it. */
struct result *failed_run_as_result(const struct rule_context *ctx);
/* Whether an x86 host translates the DMA of that route's NIC. */
bool iommu_in_the_way(const struct node *node, const struct route *route);
/* The bridges between @route's GPU and @nic that send peer traffic to the root complex. */
pci_path redirecting_bridges(const struct route *route, const struct pci_dev *nic);

/* What @setting does that keeps NCCL from starting or from all RDMA; NULL if nothing. */
const char *nccl_fatal_effect(const struct rule_context *ctx, const struct setting *setting);

#endif
