/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's messages that gdr looks for. */
#ifndef MODEL_LOG_KERNEL_H
#define MODEL_LOG_KERNEL_H

#include "model/log/signature.h"

#define KERNEL_SIGNATURES_MAX 64

/* The signatures that rules ask for by name. The others need no name. */
enum { LOG_IOMMU_FAULT, LOG_PEERMEM_CRC, LOG_UNSIGNED, LOG_NVFS_REFUSED, LOG_NVFS };

extern const struct log_signature kernel_signatures[];
extern const size_t nr_kernel_signatures;

#endif
