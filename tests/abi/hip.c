// SPDX-License-Identifier: GPL-2.0
/* Checks our HIP and HSA declarations against AMD's headers. Only compiled. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hsa/hsa_ext_amd.h>

#include "sys/hip.h"

#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)

SAME(HIP_COPY_TO_DEVICE, hipMemcpyHostToDevice);
SAME(HIP_COPY_TO_HOST, hipMemcpyDeviceToHost);
SAME(HIP_RESULT_OUT_OF_MEMORY, hipErrorOutOfMemory);
SAME(HIP_RESULT_NO_DEVICE, hipErrorNoDevice);
SAME(HIP_RESULT_INVALID_DEVICE, hipErrorInvalidDevice);
SAME(HSA_INFO_DMABUF_SUPPORTED, HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED);

#define X(name, parameters)                                                                   \
	_Static_assert(__builtin_types_compatible_p(__typeof__(name), hip_result parameters), \
		       #name);
HIP_CALLS(X)
HSA_CALLS(X)
_Static_assert(__builtin_types_compatible_p(__typeof__(hipGetErrorName), const char *(hip_result)),
	       "hipGetErrorName");
