// SPDX-License-Identifier: GPL-2.0
#include "cmd/common.h"

#include <errno.h>

#include "analysis/routes.h"
#include "collect/collect.h"

struct common common;

const struct option_spec report_options[] = {
	{ "json", .help = "print one JSON object", .flag = &common.json },
	{ "gpu", .value_name = "BDF", .help = "treat this PCI function as a GPU; may be repeated",
	  .list = &common.accelerators },
	{ 0 },
};

const struct option_spec passive_options[] = {
	{ "sysroot", .value_name = "DIR",
	  .help = "read a tree captured in DIR instead of this node", .text = &common.sysroot },
	{ 0 },
};

const struct option_spec verbose_option[] = {
	{ "verbose", 'v', .help = "show the kernel-side detail and all evidence",
	  .flag = &common.verbose },
	{ 0 },
};

const struct option_spec strict_option[] = {
	{ "strict", .help = "exit with 1 on a warning too", .flag = &common.strict },
	{ 0 },
};

static struct fs open_sysroot(void)
{
	struct fs fs = FS_LIVE;
	int ret;

	if (!common.sysroot)
		return fs;
	ret = fs_open_root(&fs, common.sysroot);
	if (ret == -ENOSYS)
		die(EXIT_USAGE, "--sysroot needs openat2(), which came in Linux 5.6");
	if (ret)
		die(EXIT_USAGE, "cannot open the sysroot %s: %s", common.sysroot, strerror(-ret));
	if (!fs_exists(&fs, "/sys"))
		die(EXIT_USAGE, "%s is not a sysroot: it has no sys directory", common.sysroot);
	return fs;
}

struct evidence gather_evidence(void)
{
	static bool probed;
	static strings wedged;
	struct collect_options options = { 0 };
	struct fs fs = open_sysroot();
	struct node *node;

	list_each(text, &common.accelerators) {
		struct pci_addr *addr = pool_new(struct pci_addr);

		if (!pci_addr_parse(text, addr))
			die(EXIT_USAGE, "--gpu takes a PCI address such as 0000:19:00.0, not '%s'",
			    text);
		list_add(&options.accelerators, addr);
	}
	if (!probed && fs_is_live(&fs))
		wedged = collect_wedged();
	probed = true;
	options.wedged = wedged;
	options.without_symbols = common.host_memory_only;
	node = collect_node(&fs, &options);
	fs_close(&fs);
	list_each(addr, &options.accelerators)
		if (!pci_find(&node->pci, *addr))
			die(EXIT_USAGE, "there is no PCI function %s; lspci -D lists them",
			    pci_addr_text(*addr));
	return (struct evidence){ .node = node, .routes = routes_find(node) };
}

rdma_ports find_ports(const struct node *node, const char *name)
{
	rdma_ports found = { 0 };
	strings names = { 0 };
	struct pci_addr addr;
	const struct pci_dev *pci = pci_addr_parse(name, &addr) ? pci_find(&node->pci, addr) : NULL;

	list_each(port, &node->ports)
		if (text_is(name, port->dev->name) || text_is(name, port->name) ||
		    (pci && pci == port->dev->pci))
			list_add(&found, port);
	if (found.len)
		return found;
	if (node_rdma(node, name))
		die(EXIT_UNDECIDED, "cannot read the ports of %s: %s", name,
		    fact_why(node_rdma(node, name)->port_list));
	list_each(dev, &node->rdma)
		list_add(&names, dev->name);
	die(EXIT_USAGE, "there is no RDMA device '%s'; this node has %s", name,
	    names.len ? strings_brief(&names, 16) : "none");
}

int exit_status(const struct diagnosis *diagnosis)
{
	if (diagnosis_count(diagnosis, SEV_FAIL) ||
	    (common.strict && diagnosis_count(diagnosis, SEV_WARN)))
		return EXIT_FAILED;
	if (diagnosis->rdma == VERDICT_UNKNOWN || diagnosis->gpudirect == VERDICT_UNKNOWN)
		return EXIT_UNDECIDED;
	return EXIT_FINE;
}
