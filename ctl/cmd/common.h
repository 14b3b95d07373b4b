/* SPDX-License-Identifier: GPL-2.0 */
/* The options and the steps that commands share. */
#ifndef CMD_COMMON_H
#define CMD_COMMON_H

#include "cmd/devices.h"
#include "cmd/options.h"
#include "rules/rules.h"
#include "sys/fs.h"

struct common {
	bool json, verbose, strict;
	bool host_memory_only; /* set by a command that will register no GPU memory */
	bool gpu_option_chooses; /* set by a command in which --gpu may name a known GPU */
	bool module_files; /* set by a command that looks into every module in use */
	bool with_storage; /* set by a command that needs node->storage */
	bool all_kernels; /* likewise, for each installed kernel */
	const char *kernel; /* or for this one; "" for the one that boots next */
	pci_path former_accelerators;
	bool under_watch; /* set by a command that has its own way with a driver that hangs */
	bool copies_snapshot; /* set by a command that must not drop the secrets of an old one */
	const char *sysroot, *from;
	const char *nccl_version;
	int64_t pid;
	strings accelerators, ignored;
};

extern struct common common;
/* --json and --gpu; --pid and --nccl-version; --sysroot and --from; -v; --strict and --ignore. */
extern const struct option_spec report_options[], job_options[], passive_options[],
	verbose_option[], strict_option[];

/* The live system, or the --sysroot. */
struct fs open_sysroot(void);
/* The same, unless the job of --pid has a root of its own. */
struct fs open_job_root(void);
/* Adds those of the site file and of --ignore. Exits on an --ignore that does not exist. */
void read_silences(struct evidence *evidence);
/* Exits if there is none; @origin says where the id was written. */
const struct explanation *find_rule(const char *id, const char *origin);

/* Collects the node that the options name, and finds each GPU's route. */
struct evidence gather_evidence(void);
/* Exits, with the reason why gdr.ko does not answer and the fix, unless it does. */
void require_module(const struct evidence *evidence);
int exit_status(const struct diagnosis *diagnosis);

#endif
