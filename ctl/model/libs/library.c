// SPDX-License-Identifier: GPL-2.0
#include "model/libs/library.h"

#include <string.h>
#include <strings.h>

/* ROW(ucx) is described by ucx_library, in ucx.c. */
#define LIBRARIES(ROW) ROW(nccl) ROW(ucx) ROW(cufile)

#define DECLARE(id) extern const struct library id##_library;
#define ENTER(id) &id##_library,

LIBRARIES(DECLARE)

const struct library *const libraries[] = { LIBRARIES(ENTER) NULL };

setting_list library_settings(const struct library *library, const struct node *node)
{
	return library->settings ?
		       library->settings(node) :
		       settings_from_environment(&node->process.environ, library->prefix);
}

const struct library *library_of_setting(const char *name)
{
	for_each_library(library)
		if (text_starts(name, library->prefix))
			return library;
	return NULL;
}

bool is_library_setting(const char *name)
{
	for_each_library(library)
		if (!strncasecmp(name, library->prefix, strlen(library->prefix)))
			return true;
	return text_matches(text_lower(name), "rccl_* fi_* ofi_*");
}
