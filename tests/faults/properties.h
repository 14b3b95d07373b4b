/* SPDX-License-Identifier: GPL-2.0 */
/* What must hold of every node, however it was damaged. */
#ifndef TESTS_FAULTS_PROPERTIES_H
#define TESTS_FAULTS_PROPERTIES_H

#include "rules/rules.h"
#include "sys/fs.h"

#define MUST(holds, ...) ((holds) ? (void)0 : broken(fmt(__VA_ARGS__)))

_Noreturn void broken(const char *what);

struct verdicts {
	enum verdict rdma, gpudirect, storage;
};

/* Collects the node as gdrctl snapshot does. */
struct node *collect_all(const char *sysroot);
struct verdicts verdicts_of(const struct node *node);
/* Judges and renders it as each passive command would, to standard output. */
void render_all(const struct node *node);
/*
 * Checks that the node's snapshot replays to the same findings, that the node does not differ from
 * itself, and that distances are symmetric.
 */
void check_properties(const struct node *node);

#endif
