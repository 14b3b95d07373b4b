/* SPDX-License-Identifier: GPL-2.0 */
/* The options and the steps that commands share. */
#ifndef CMD_COMMON_H
#define CMD_COMMON_H

#include "cmd/options.h"
#include "rules/rules.h"

struct common {
	bool json, verbose, strict;
	bool host_memory_only; /* set by a command that will register no GPU memory */
	const char *sysroot;
	strings accelerators;
};

extern struct common common;
/* --json and --gpu; --sysroot; -v; --strict. */
extern const struct option_spec report_options[], passive_options[], verbose_option[],
	strict_option[];

extern const struct command status_command, topo_command, test_command, bw_command, lat_command,
	ping_command, rxe_command;

/* Collects the node that the options name, and finds each GPU's route. */
struct evidence gather_evidence(void);
/* By name, name/port or PCI address. Exits if there is none. */
rdma_ports find_ports(const struct node *node, const char *name);
int exit_status(const struct diagnosis *diagnosis);

#endif
