// SPDX-License-Identifier: GPL-2.0
/* Checks our cuFile declarations, and so the stand-in's, against NVIDIA's header. Only compiled. */
#include <cufile.h>
#include <stddef.h>

#include "sys/cufile.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours);
#define PLACED(ours, member, theirs, other)                   \
	SAME(offsetof(ours, member), offsetof(theirs, other)) \
	SAME(sizeof(((ours *)0)->member), sizeof(((theirs *)0)->other))

SAME(sizeof(cufile_status), sizeof(CUfileError_t))
PLACED(cufile_status, err, CUfileError_t, err)
PLACED(cufile_status, cuda_err, CUfileError_t, cu_err)
SAME(sizeof(cufile_descriptor), sizeof(CUfileDescr_t))
PLACED(cufile_descriptor, type, CUfileDescr_t, type)
PLACED(cufile_descriptor, fd, CUfileDescr_t, handle.fd)
SAME(CUFILE_HANDLE_FD, CU_FILE_HANDLE_TYPE_OPAQUE_FD)
SAME(CUFILE_ERROR_BASE, CUFILEOP_BASE_ERR)

#define X(code, name) SAME(code, CU_FILE_##name)
CUFILE_ERRORS(X)
#undef X

#ifdef CUFILE_GPU_UUID_LEN
#define COUNTED(ours, theirs) \
	PLACED(cufile_statistics, gpus[1].ours, CUfileStatsLevel3_t, per_gpu_stats[1].theirs)
SAME(sizeof(cufile_statistics), sizeof(CUfileStatsLevel3_t))
PLACED(cufile_statistics, nr_gpus, CUfileStatsLevel3_t, num_gpus)
COUNTED(reads.bytes, read_bytes)
COUNTED(reads.p2pdma, n_p2p_reads)
COUNTED(reads.nvfs, n_nvfs_reads)
COUNTED(reads.posix, n_posix_reads)
COUNTED(writes.bytes, writes_bytes)
COUNTED(writes.p2pdma, n_p2p_writes)
COUNTED(writes.nvfs, n_nvfs_writes)
COUNTED(writes.posix, n_posix_writes)
#endif

/* The layouts are equal, so NVIDIA's types can replace ours in the prototypes. */
#define cufile_status CUfileError_t
#define cufile_descriptor CUfileDescr_t
#define cufile_statistics CUfileStatsLevel3_t
#define X(result, name, optional, parameters) \
	_Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);
/* The header declares this one under its old name. */
CUfileError_t cuFileDriverClose(void);
CUFILE_CALLS(X)
#ifdef CUFILE_GPU_UUID_LEN
CUFILE_NEW_CALLS(X)
#endif
