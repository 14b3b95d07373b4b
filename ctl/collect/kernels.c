// SPDX-License-Identifier: GPL-2.0
/* The installed kernels: the running one always, and the others when they are asked for. */
#include "collect/module_files.h"

/* In the order in which they must be built. */
static const char *const followed[] = {
	"ib_core",     "ib_uverbs", "mlx5_core", "mlx5_ib",    "rdma_ucm",
	"rdma_rxe",    "efa",	    "irdma",	 "bnxt_re",    "nvme",
	"nvme_rdma",   "amdgpu",    "nvidia",	 "nvidia_uvm", "nvidia_peermem",
	"nv_peer_mem", "nvidia_fs", "gdrdrv",	 "gdr",
};

bool module_is_followed(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(followed); i++)
		if (text_is(name, followed[i]))
			return true;
	return false;
}

static void take_option(char *line, void *data)
{
	static const char *const wanted[] = {
		"INFINIBAND",
		"INFINIBAND_USER_ACCESS",
		"INFINIBAND_ON_DEMAND_PAGING",
		"DMA_SHARED_BUFFER",
		"DMABUF_MOVE_NOTIFY",
		"PCI_P2PDMA",
		"ZONE_DEVICE",
		"HSA_AMD_P2P",
		"MODULE_SIG_FORCE",
	};
	char *value = strchr(line, '=');

	if (!text_starts(line, "CONFIG_") || !value || (value[1] != 'y' && value[1] != 'm'))
		return;
	*value = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (text_is(line + strlen("CONFIG_"), wanted[i]))
			list_add((strings *)data, wanted[i]);
}

static void read_surroundings(const struct fs *fs, const struct node *node,
			      struct installed_kernel *kernel)
{
	const char *release = kernel->release, *dir = fmt("/lib/modules/%s", release);
	const char *configs[] = { fmt("/boot/config-%s", release), fmt("%s/config", dir),
				  fmt("%s/build/.config", dir) };

	kernel->has_image = fs_exists(fs, fmt("/boot/vmlinuz-%s", release)) ||
			    fs_exists(fs, fmt("/boot/Image-%s", release)) ||
			    fs_exists(fs, fmt("%s/vmlinuz", dir));
	kernel->has_headers = fs_exists(fs, fmt("%s/build/Makefile", dir));
	kernel->has_ofed_tree =
		fs_exists(fs, fmt("/usr/src/ofa_kernel/%s", release)) ||
		(known(node->system.arch) &&
		 fs_exists(fs, fmt("/usr/src/ofa_kernel/%s/%s", node->system.arch.text, release)));
	for (size_t i = 0; i < ARRAY_SIZE(configs) && !known(kernel->config); i++) {
		int ret = fs_each_line(fs, configs[i], take_option, &kernel->options);

		kernel->config = ret ? fact_error(ret) : fact_text(configs[i]);
	}
}

/* Those that are missing and explained; and with @all, those in use and the API's users. */
static strings modules_to_read(const struct fs *fs, const struct node *node, bool all)
{
	strings names = { 0 }, holders = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(followed); i++) {
		bool loaded = node_module(node, followed[i]);
		bool explained = text_is(followed[i], "nvidia_peermem") ||
				 text_is(followed[i], "gdr");

		if (loaded ? all : explained)
			list_add(&names, followed[i]);
	}
	if (all && known(node->peermem.exporter)) {
		strings_add_once(&names, node->peermem.exporter.text);
		read_dir(fs, fmt("/sys/module/%s/holders", node->peermem.exporter.text), &holders);
	}
	list_each(name, &holders)
		strings_add_once(&names, name);
	return names;
}

void collect_kernels(const struct fs *fs, struct node *node, const struct collect_options *options)
{
	strings names = modules_to_read(fs, node, options->module_files);

	if (options->with_storage && !node_module(node, "nvidia_fs"))
		strings_add_once(&names, "nvidia_fs");
	node->installed.release = node->system.release.text;
	if (!node->installed.release)
		return;
	read_surroundings(fs, node, &node->installed);
	if (names.len && !options->without_symbols)
		collect_module_files(fs, &node->installed, &names, options->module_files);
}
