// SPDX-License-Identifier: GPL-2.0
#include "sys/hip.h"

#include "sys/dl.h"

/* ROCm's packages often leave their folder off the loader's path. */
#define HIP_NAMES                                                            \
	"libamdhip64.so libamdhip64.so.7 libamdhip64.so.6 libamdhip64.so.5 " \
	"/opt/rocm/lib/libamdhip64.so /opt/rocm/lib/libamdhip64.so.7 "       \
	"/opt/rocm/lib/libamdhip64.so.6"

const struct hip_lib *hip_load(const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(name, parameters) { #name, offsetof(struct hip_lib, name) },
		HIP_CALLS(X) X(hipGetErrorName, ())
#undef X
	};
	static struct hip_lib table;
	static struct dl_library library = DL_LIBRARY(HIP_NAMES, symbols, &table);

	return dl_load(&library, why);
}

const struct hsa_lib *hsa_load(const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(name, parameters) { #name, offsetof(struct hsa_lib, name) },
		HSA_CALLS(X)
#undef X
	};
	static struct hsa_lib table;
	static struct dl_library library = DL_LIBRARY("libhsa-runtime64.so.1", symbols, &table);

	return dl_load(&library, why);
}
