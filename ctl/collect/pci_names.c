// SPDX-License-Identifier: GPL-2.0
#include "collect/pci_names.h"

#include "collect/sources.h"

#include <ctype.h>
#include <stdio.h>

#define BASE_CLASS_NETWORK 0x02

struct name_search {
	char vendor[8], device[8], class[8], subclass[8]; /* how their lines begin */
	bool in_vendor, in_class;
	struct pci_name name;
};

static bool match_line(const char *line, const char *prefix, struct fact *name)
{
	if (!*prefix || !text_starts(line, prefix))
		return false;
	*name = fact_text(text_trim(line + strlen(prefix)));
	return true;
}

static void take_line(char *line, void *data)
{
	struct name_search *search = data;

	if (isalnum((unsigned char)line[0])) {
		search->in_vendor = match_line(line, search->vendor, &search->name.vendor);
		search->in_class = match_line(line, search->class, &search->name.class);
	} else if (search->in_vendor) {
		match_line(line, search->device, &search->name.device);
	} else if (search->in_class) {
		match_line(line, search->subclass, &search->name.class);
	}
}

struct pci_name collect_pci_name(const struct fs *fs, const struct pci_dev *dev)
{
	struct name_search search = { .name.dev = dev };

	if (known(dev->vendor))
		sprintf(search.vendor, "%04x ", (uint16_t)dev->vendor.num);
	if (known(dev->device))
		sprintf(search.device, "\t%04x ", (uint16_t)dev->device.num);
	if (known(dev->class)) {
		sprintf(search.class, "C %02x ", (uint8_t)(dev->class.num >> 16));
		sprintf(search.subclass, "\t%02x ", (uint8_t)(dev->class.num >> 8));
	}
	if (fs_each_line(fs, "/usr/share/misc/pci.ids", take_line, &search))
		fs_each_line(fs, "/usr/share/hwdata/pci.ids", take_line, &search);
	return search.name;
}

static struct pci_name find_name(const struct fs *fs, const pci_names *earlier,
				 const struct pci_dev *dev)
{
	list_each(name, earlier)
		if (name->dev->vendor.num == dev->vendor.num &&
		    name->dev->device.num == dev->device.num &&
		    name->dev->class.num == dev->class.num)
			return (struct pci_name){ dev, name->class, name->vendor, name->device };
	return collect_pci_name(fs, dev);
}

pci_names collect_pci_names(const struct fs *fs, const struct node *node)
{
	pci_names names = { 0 };

	list_each(dev, &node->pci) {
		bool network = known(dev->class) && dev->class.num >> 16 == BASE_CLASS_NETWORK;
		struct pci_name *name;

		if (dev->role != ROLE_GPU && dev->role != ROLE_NIC && (!network || dev->physical))
			continue;
		if (!known(dev->device))
			dev->device = read_number(fs, dev->dir, "device");
		name = pool_new(struct pci_name);
		*name = find_name(fs, &names, dev);
		list_add(&names, name);
	}
	return names;
}
