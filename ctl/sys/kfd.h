/* SPDX-License-Identifier: GPL-2.0 */
/* What amdgpu's compute driver shows in sysfs. */
#ifndef SYS_KFD_H
#define SYS_KFD_H

#include <stdbool.h>

/* Whether another process has memory on the GPU in that slot, or on one of its partitions. */
bool kfd_gpu_in_use(unsigned int domain, unsigned int bus, unsigned int slot);

#endif
