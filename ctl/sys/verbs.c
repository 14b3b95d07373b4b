// SPDX-License-Identifier: GPL-2.0
#include "sys/verbs.h"

#include <errno.h>

#include "sys/dl.h"

const struct verbs_lib *verbs_load(const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(name, optional) { "ibv_" #name, offsetof(struct verbs_lib, name), optional },
		VERBS_CALLS(X)
#undef X
	};
	static struct verbs_lib table;
	static struct dl_library library = DL_LIBRARY("libibverbs.so.1", symbols, &table);

	return dl_load(&library, why);
}

int verbs_list(const struct verbs_lib *verbs, strings *names)
{
	struct ibv_device **devices = verbs->get_device_list(NULL);

	if (!devices)
		return -errno;
	for (struct ibv_device **device = devices; *device; device++)
		list_add(names, fmt("%s", (*device)->name));
	verbs->free_device_list(devices);
	return 0;
}

struct ibv_mr *verbs_reg_data_direct(struct ibv_pd *pd, uint64_t offset, size_t bytes,
				     uint64_t iova, int fd, int access)
{
	static const struct dl_symbol symbols[] = { { "mlx5dv_reg_dmabuf_mr" } };
	static struct ibv_mr *(*reg)(struct ibv_pd * pd, uint64_t offset, size_t length,
				     uint64_t iova, int fd, int access, int mlx5_access);
	static struct dl_library library = DL_LIBRARY("libmlx5.so.1", symbols, &reg);
	const int access_data_direct = 1;

	if (dl_load(&library, NULL))
		return reg(pd, offset, bytes, iova, fd, access, access_data_direct);
	errno = EOPNOTSUPP;
	return NULL;
}
