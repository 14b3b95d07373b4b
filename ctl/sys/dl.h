/* SPDX-License-Identifier: GPL-2.0 */
/* Libraries that may be missing, loaded into tables of function pointers. */
#ifndef SYS_DL_H
#define SYS_DL_H

#include <stdbool.h>
#include <stddef.h>

#include "util/pool.h"

struct dl_symbol {
	const char *name;
	size_t offset; /* of its pointer in the table */
	bool optional; /* left NULL when the library is too old */
};

struct dl_library {
	const char *soname; /* or several, with blanks between them; the first that loads is used */
	const struct dl_symbol *symbols;
	size_t nr_symbols;
	void *table;
	bool tried;
	char error[256];
};

#define DL_LIBRARY(name, list, pointers)                                             \
	{                                                                            \
		.soname = (name), .symbols = (list), .nr_symbols = ARRAY_SIZE(list), \
		.table = (pointers)                                                  \
	}

/* Returns the filled table, or NULL with the loader's error in @why. @why may be NULL. */
const void *dl_load(struct dl_library *library, const char **why);

#endif
