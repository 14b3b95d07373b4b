// SPDX-License-Identifier: GPL-2.0
#include "collect/sources.h"

struct node *collect_node(const struct fs *fs, const struct collect_options *options)
{
	struct node *node = pool_new(struct node);

	node->live = fs_is_live(fs);
	collect_system(fs, node);
	collect_process(fs, node);
	collect_kernel(fs, node, options);
	collect_pci(fs, node);
	collect_rdma(fs, node, options);
	collect_netdevs(fs, node);
	collect_roles(fs, node, options);
	collect_pci_paths(fs, node);
	collect_gpus(fs, node);
	collect_libraries(fs, node);
	collect_module(fs, node);
	return node;
}
