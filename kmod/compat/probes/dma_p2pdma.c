// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-mapping.h>

bool probe(struct device *dev)
{
	return dma_pci_p2pdma_supported(dev);
}
