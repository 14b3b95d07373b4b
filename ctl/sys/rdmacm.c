// SPDX-License-Identifier: GPL-2.0
#include "sys/rdmacm.h"

#include "sys/dl.h"

const struct rdmacm_lib *rdmacm_load(const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(name) { "rdma_" #name, offsetof(struct rdmacm_lib, name), false },
		RDMACM_CALLS(X)
#undef X
	};
	static struct rdmacm_lib table;
	static struct dl_library library = DL_LIBRARY("librdmacm.so.1", symbols, &table);

	return dl_load(&library, why);
}
