/* SPDX-License-Identifier: GPL-2.0 */
/* The libraries that jobs use for RDMA. docs/architecture.md shows how to add one. */
#ifndef MODEL_LIBS_LIBRARY_H
#define MODEL_LIBS_LIBRARY_H

#include "model/node.h"

/* Lists of names are shell patterns, separated by spaces. */
struct library {
	const char *name;
	const char *prefix; /* of its variables */
	/*
	 * The settings whose values are not secret. For others, only numbers and booleans are kept.
	 */
	const char *public_settings;
	const char *node_settings; /* the settings that may legitimately differ between nodes */
	bool peers_must_agree; /* on the value of every other setting */

	/* The rest may be NULL. */
	struct fact (*version)(const struct node *node);
	/* For a library that reads files too, and not only the environment. */
	setting_list (*settings)(const struct node *node);
	/* The setting that switches PCIe relaxed ordering off, if one does. */
	const struct setting *(*strict_ordering)(const setting_list *settings);
};

/* Ends with NULL. */
extern const struct library *const libraries[];

#define for_each_library(var) \
	for (const struct library *const *var##_at = libraries, *var; (var = *var##_at); var##_at++)

setting_list library_settings(const struct library *library, const struct node *node);
/* The library whose variable this is, or NULL. */
const struct library *library_of_setting(const char *name);
/* Whether @name belongs to any RDMA library, even one not in LIBRARIES. Ignores case. */
bool is_library_setting(const char *name);

#endif
