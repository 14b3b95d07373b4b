// SPDX-License-Identifier: GPL-2.0
#include "sys/gdrapi.h"

#include "sys/dl.h"

const struct gdrapi_lib *gdrapi_load(const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(type, name, parameters) { #name, offsetof(struct gdrapi_lib, name), false },
		GDRAPI_CALLS(X)
#undef X
	};
	static struct gdrapi_lib table;
	static struct dl_library library = DL_LIBRARY("libgdrapi.so.2", symbols, &table);

	return dl_load(&library, why);
}
