// SPDX-License-Identifier: GPL-2.0
#include <linux/pci.h>

bool probe(struct pci_driver *driver)
{
	return driver->driver_managed_dma;
}
