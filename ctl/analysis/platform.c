// SPDX-License-Identifier: GPL-2.0
#include "analysis/platform.h"

#define DEVICE_GB10 0x2e12
#define SUBCLASS_VGA 0x0300

enum distro node_distro(const struct node *node)
{
	const char *family = node->system.os_family.text;

	if (text_has(family, "debian") || text_has(family, "ubuntu"))
		return DISTRO_DEBIAN;
	if (text_has(family, "rhel") || text_has(family, "fedora") || text_has(family, "centos"))
		return DISTRO_REDHAT;
	return text_has(family, "suse") ? DISTRO_SUSE : DISTRO_OTHER;
}

bool node_in_container(const struct node *node)
{
	return known(node->system.container);
}

bool node_is_guest(const struct node *node)
{
	return fact_is(node->system.guest, 1);
}

bool node_boots_passthrough(const struct node *node)
{
	return text_has(node->host.cmdline.text, "iommu=pt") ||
	       text_has(node->host.cmdline.text, "iommu.passthrough=1");
}

bool node_marked_by_handover(const struct node *node)
{
	return fact_is(node->host.cma_total_kib, 0) && fact_above(node->host.cma_free_kib, 0);
}

bool node_software_only(const struct node *node)
{
	list_each(dev, &node->rdma)
		if (!dev->software)
			return false;
	return node->rdma.len;
}

bool node_has_data_direct(const struct node *node)
{
	list_each(dev, &node->pci)
		if (fact_is(dev->vendor, PCI_VENDOR_MELLANOX) &&
		    fact_is(dev->device, PCI_DEVICE_DATA_DIRECT))
			return true;
	return false;
}

bool node_hosts_guests(const struct node *node)
{
	list_each(dev, &node->pci)
		if (pci_passed_through(dev))
			return true;
	return false;
}

bool gpu_is_gb10(const struct gpu *gpu)
{
	return gpu->vendor == GPU_NVIDIA &&
	       (fact_is(gpu->pci->device, DEVICE_GB10) || text_ends(gpu->model.text, "GB10"));
}

bool pci_is_vga(const struct pci_dev *dev)
{
	return dev->class.num >> 8 == SUBCLASS_VGA;
}

bool gpu_is_consumer(const struct gpu *gpu)
{
	/* Instinct cards drive no display. A VGA-class AMD function is an APU or a desktop card. */
	if (gpu->vendor == GPU_AMD)
		return pci_is_vga(gpu->pci) && !text_has(gpu->model.text, "PRO") &&
		       !text_has(gpu->model.text, "Pro") && !text_has(gpu->model.text, "Instinct");
	return gpu->vendor == GPU_NVIDIA &&
	       (text_has(gpu->model.text, "GeForce") || text_has(gpu->model.text, "TITAN"));
}

bool gpu_is_coherent(const struct gpu *gpu)
{
	const char *model = gpu->model.text;

	return gpu->vendor == GPU_NVIDIA &&
	       (text_has(model, "GH200") || text_has(model, "GB200") || text_has(model, "GB300"));
}

bool pci_passed_through(const struct pci_dev *dev)
{
	return text_has(dev->driver.text, "vfio") || text_is(dev->driver.text, "pci-stub");
}
