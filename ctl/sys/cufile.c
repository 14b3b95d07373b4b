// SPDX-License-Identifier: GPL-2.0
#include "sys/cufile.h"

#include "sys/dl.h"
#include "util/text.h"
#include "util/units.h"

const struct cufile_lib *cufile_load(const char *path, const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(result, name, optional, parameters) \
	{ #name, offsetof(struct cufile_lib, name), optional },
		CUFILE_CALLS(X) CUFILE_NEW_CALLS(X)
#undef X
	};
	static struct cufile_lib table;
	static struct dl_library by_name = DL_LIBRARY("libcufile.so.0", symbols, &table);
	static struct dl_library by_path = DL_LIBRARY(NULL, symbols, &table);
	const struct cufile_lib *library = dl_load(&by_name, why);

	by_path.soname = path;
	return library || !path ? library : dl_load(&by_path, why);
}

const char *cufile_error_text(int code)
{
	switch (code) {
#define X(number, name) \
	case number:    \
		return "CU_FILE_" #name " (" #number ")";
		CUFILE_ERRORS(X)
#undef X
	default:
		return code < 0 ? errno_text(-code) : fmt("error %d", code);
	}
}
