/* SPDX-License-Identifier: GPL-2.0 */
/* The options and the steps that commands share. */
#ifndef CMD_COMMON_H
#define CMD_COMMON_H

#include "cmd/devices.h"
#include "cmd/options.h"
#include "rules/rules.h"
#include "sys/fs.h"

/* What a command needs of the node, beyond what status reads. */
struct needs {
	bool host_memory_only; /* it will register no GPU memory */
	bool module_files; /* it looks into every module in use */
	bool with_storage;
	bool all_kernels; /* each installed kernel */
	const char *kernel; /* or this one; "" for the one that boots next */
	pci_path former_accelerators; /* GPUs too, if they are still there */
	bool gpu_option_chooses; /* --gpu may name a GPU that is known anyway */
	bool survives_hangs; /* it has its own way with a driver that hangs */
	bool copies_snapshot; /* it must not drop the secrets of an old snapshot */
};

#define NO_NEEDS ((struct needs){ 0 })

/* --json and --gpu; --pid and --nccl-version; --sysroot and --from; -v; --strict and --ignore. */
extern const struct option_spec report_options[], job_options[], passive_options[],
	verbose_option[], strict_option[];

/* The live system, or the --sysroot. */
struct fs open_sysroot(const struct invocation *cli);
/* The same, unless the job of --pid has a root of its own. */
struct fs open_job_root(const struct invocation *cli);
/* Adds those of the site file and of --ignore. Exits on an --ignore that does not exist. */
void read_silences(const struct invocation *cli, struct evidence *evidence);
/* Exits if there is none; @origin says where the id was written. */
const struct explanation *find_rule(const char *id, const char *origin);

/* Collects the node that the options name, and finds each GPU's route. */
struct evidence gather_evidence(const struct invocation *cli, struct needs needs);
/* As if --gpu @address had been given too. */
struct invocation with_accelerator(const struct invocation *cli, const char *address);
/* Exits, with the reason why gdr.ko does not answer and the fix, unless it does. */
void require_module(const struct evidence *evidence);
int exit_status(const struct invocation *cli, const struct diagnosis *diagnosis);
/* For a command that ran transfers. */
int test_exit_status(const struct invocation *cli, const results *list,
		     const struct diagnosis *diagnosis);
/* Exits where a passive command's --test or --force makes no sense. */
void check_test_options(const struct invocation *cli, bool with_tests, bool force);

#endif
