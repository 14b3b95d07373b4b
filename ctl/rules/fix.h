/* SPDX-License-Identifier: GPL-2.0 */
/* Advice and commands that several rules give. */
#ifndef RULES_FIX_H
#define RULES_FIX_H

#include "rules/rule.h"

/* Adds the distribution's command to install packages, named as Debian, Red Hat and SUSE do. */
void fix_install(struct finding *f, const struct node *node, const char *debian, const char *redhat,
		 const char *suse);
/* Adds the commands to load a module now and at every boot. */
void fix_modprobe(struct finding *f, const struct node *node, const char *module);
void fix_kernel_parameter(struct finding *f, const struct node *node, const char *parameter);
/* For a bridge that is among the finding's subjects. */
void fix_acs(const struct node *node, struct finding *f, const struct pci_dev *bridge);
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
/* Why modules will not load, where the node shows a reason; adds the fix and returns true. */
bool fix_module_loading(struct finding *f, const struct node *node, const char *module);
/* What is missing from a container is the image's fault, not the node's. */
enum scope userspace_scope(const struct node *node);

#endif
