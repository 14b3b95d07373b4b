// SPDX-License-Identifier: GPL-2.0
/* Reads files into facts. */
#include <errno.h>

#include "collect/sources.h"

struct fact read_text(const struct fs *fs, const char *dir, const char *name)
{
	char *data;
	int ret = fs_read(fs, fmt("%s/%s", dir, name), &data, NULL);

	return ret ? fact_error(ret) : fact_text(text_trim(data));
}

struct fact read_attribute(const struct fs *fs, const char *dir, const char *name)
{
	struct fact file = read_text(fs, dir, name);

	return absent(file) ? fact_error(-ENODATA) : file;
}

struct fact read_number(const struct fs *fs, const char *dir, const char *name)
{
	return parse_number(read_text(fs, dir, name));
}

struct fact read_link_name(const struct fs *fs, const char *dir, const char *name)
{
	char *target;
	int ret = fs_readlink(fs, fmt("%s/%s", dir, name), &target);

	return ret ? fact_error(ret) : fact_text(text_basename(target));
}

struct fact read_dir(const struct fs *fs, const char *dir, strings *names)
{
	int ret = fs_list(fs, dir, names);

	return ret ? fact_error(ret) : fact_num((int64_t)names->len);
}

struct pci_dev *read_link_pci(const struct fs *fs, const struct node *node, const char *link)
{
	struct pci_dev *deepest = NULL;
	struct pci_addr addr;
	strings parts;
	char *target;

	if (fs_readlink(fs, link, &target))
		return NULL;
	parts = text_split(target, "/");
	list_each(part, &parts)
		if (pci_addr_parse(part, &addr))
			deepest = pci_find(&node->pci, addr);
	return deepest;
}
