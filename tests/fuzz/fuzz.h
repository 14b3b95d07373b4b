/* SPDX-License-Identifier: GPL-2.0 */
/* FUZZ(name) { ... } defines a target. The one program runs the one that $GDR_FUZZ names. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "../faults/properties.h"

/* @data is a copy, with a NUL after it. */
typedef void fuzz_target(char *data, size_t len);

void fuzz_add(const char *name, fuzz_target *target);
/* The constructed node in $GDR_FUZZ_ROOT, as it was at the start. */
extern const struct node *fuzz_node;
/* Writes real conversations into the folders of the targets that need them. */
void wire_write_seeds(const char *dir);

#define FUZZ(name)                                                \
	static fuzz_target fuzz_##name;                           \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		fuzz_add(#name, fuzz_##name);                     \
	}                                                         \
	static void fuzz_##name(char *data, size_t len)

#endif
