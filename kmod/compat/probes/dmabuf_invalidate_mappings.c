// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-buf.h>

#ifndef CONFIG_DMA_SHARED_BUFFER
#error "the kernel has no dma-buf"
#endif

bool probe(const struct dma_buf_attach_ops *ops)
{
	return ops->allow_peer2peer && ops->invalidate_mappings;
}
