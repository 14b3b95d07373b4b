// SPDX-License-Identifier: GPL-2.0
#include "sys/fabric.h"

#include "sys/dl.h"

const struct fabric_lib *fabric_load(const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(name) { "fi_" #name, offsetof(struct fabric_lib, name) },
		FABRIC_CALLS(X)
#undef X
	};
	static struct fabric_lib table;
	/* Amazon's EFA installer puts its copy there. */
	static struct dl_library library =
		DL_LIBRARY("libfabric.so.1 /opt/amazon/efa/lib/libfabric.so.1 "
			   "/opt/amazon/efa/lib64/libfabric.so.1",
			   symbols, &table);

	return dl_load(&library, why);
}
