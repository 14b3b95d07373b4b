/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of cuFile that we call, declared here so that building needs no toolkit.
 * tests/abi/cufile.c checks these against NVIDIA's header.
 */
#ifndef SYS_CUFILE_H
#define SYS_CUFILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
	unsigned int err, cuda_err;
} cufile_status;

typedef struct {
	unsigned int type;
	union {
		int fd;
		void *unused;
	};
	const void *operations;
} cufile_descriptor;

/* These statistics exist since libcufile 1.15. */
struct cufile_counts {
	uint64_t bytes, unused[3], total, p2pdma, nvfs, posix;
};

typedef struct {
	uint64_t unused[128];
	uint32_t nr_gpus;
	struct {
		char uuid[16];
		struct cufile_counts reads;
		uint64_t unused[5];
		struct cufile_counts writes;
		uint64_t unused_too[8];
	} gpus[16];
} cufile_statistics;

enum { CUFILE_HANDLE_FD = 1, CUFILE_ERROR_BASE = 5000 };

/* X(result, symbol, optional, parameters) */
#define CUFILE_CALLS(X)                                                               \
	X(cufile_status, cuFileDriverOpen, false, (void))                             \
	X(cufile_status, cuFileDriverClose_v2, true, (void))                          \
	X(cufile_status, cuFileHandleRegister, false, (void **, cufile_descriptor *)) \
	X(void, cuFileHandleDeregister, false, (void *))                              \
	X(cufile_status, cuFileBufRegister, false, (const void *, size_t, int))       \
	X(cufile_status, cuFileBufDeregister, false, (const void *))                  \
	X(ssize_t, cuFileRead, false, (void *, void *, size_t, off_t, off_t))         \
	X(ssize_t, cuFileWrite, false, (void *, const void *, size_t, off_t, off_t))

#define CUFILE_NEW_CALLS(X) X(cufile_status, cuFileGetStatsL3, true, (cufile_statistics *))

/* X(code, the header's name after CU_FILE_) */
/* clang-format off */
#define CUFILE_ERRORS(X) \
	X(5001, DRIVER_NOT_INITIALIZED) \
	X(5002, DRIVER_INVALID_PROPS) \
	X(5004, DRIVER_VERSION_MISMATCH) \
	X(5007, PLATFORM_NOT_SUPPORTED) \
	X(5008, IO_NOT_SUPPORTED) \
	X(5009, DEVICE_NOT_SUPPORTED) \
	X(5010, NVFS_DRIVER_ERROR) \
	X(5011, CUDA_DRIVER_ERROR) \
	X(5012, CUDA_POINTER_INVALID) \
	X(5016, INVALID_MAPPING_SIZE) \
	X(5018, INVALID_FILE_TYPE) \
	X(5019, INVALID_FILE_OPEN_FLAG) \
	X(5020, DIO_NOT_SET) \
	X(5022, INVALID_VALUE) \
	X(5025, PERMISSION_DENIED) \
	X(5027, HANDLE_NOT_REGISTERED) \
	X(5030, INTERNAL_ERROR) \
	X(5033, NVFS_SETUP_ERROR) \
	X(5034, IO_DISABLED) \
	X(5036, GPU_MEMORY_PINNING_FAILED)
/* clang-format on */

struct cufile_lib {
#define X(result, name, optional, parameters) result(*name) parameters;
	CUFILE_CALLS(X)
	CUFILE_NEW_CALLS(X)
#undef X
};

/* Loads libcufile from the loader's search path, or else from @path, which may be NULL. */
const struct cufile_lib *cufile_load(const char *path, const char **why);
/* "CU_FILE_IO_NOT_SUPPORTED (5008)" */
const char *cufile_error_text(int code);

#endif
