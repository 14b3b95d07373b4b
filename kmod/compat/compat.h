/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels, outside the RDMA stack. */
#ifndef GDR_COMPAT_H
#define GDR_COMPAT_H

#include <linux/fs.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/string.h>

#include "gdr_config.h"

/* Only s390, which has no GPUDirect, needs a 32-bit caller's pointer converted. */
#ifdef GDR_HAVE_COMPAT_PTR_IOCTL
#define GDR_COMPAT_IOCTL(native) compat_ptr_ioctl
#else
#define GDR_COMPAT_IOCTL(native) native
#endif

/*
 * In older kernels pci_p2pdma_distance() takes pci_bus_sem itself, so calling it with that lock
 * held could deadlock. It cannot take the lock in kernels whose DMA layer calls it, and the feature
 * probe detects those.
 */
#define GDR_P2PDMA_UNDER_BUS_SEM __is_defined(GDR_HAVE_DMA_P2PDMA)

static inline bool gdr_driver_manages_dma(struct device_driver *driver)
{
#ifdef GDR_HAVE_DRIVER_MANAGED_DMA
	return to_pci_driver(driver)->driver_managed_dma;
#else
	return strstr(driver->name, "vfio") || !strcmp(driver->name, "pci-stub");
#endif
}

/*
 * @mod must be in MODULE_STATE_COMING: after its init, the table no longer has undefined symbols.
 */
static inline const Elf_Sym *gdr_module_symbol(struct module *mod, const char *name)
{
#ifdef CONFIG_KALLSYMS
	const struct mod_kallsyms *table = rcu_dereference_raw(mod->kallsyms);
	unsigned int i;

	for (i = 0; i < table->num_symtab; i++)
		if (!strcmp(table->strtab + table->symtab[i].st_name, name))
			return &table->symtab[i];
#endif
	return NULL;
}

#endif
