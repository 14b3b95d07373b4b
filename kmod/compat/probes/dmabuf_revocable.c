// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-buf.h>

bool probe(struct dma_buf_attachment *attach)
{
	return dma_buf_attach_revocable(attach);
}
