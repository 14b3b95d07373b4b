// SPDX-License-Identifier: GPL-2.0
/* The installed kernels: the running one always, and the others when they are asked for. */
#include "collect/modules/boot.h"
#include "collect/modules/files.h"
#include "collect/modules/ofed.h"

/* The modules that GPUDirect depends on, in the order in which they must be built. */
static const char *followed_modules(void)
{
	const char *names = "ib_core ib_uverbs mlx5_core mlx5_ib rdma_ucm rdma_rxe efa irdma "
			    "bnxt_re nvme nvme_rdma";

	for_each_gpu_vendor(vendor) {
		const struct gpu_maker *maker = gpu_makers[vendor];

		if (maker->driver)
			names = fmt("%s %s %s", names, maker->driver,
				    maker->modules ? maker->modules : "");
	}
	return fmt("%s gdr", names);
}

bool module_is_followed(const char *name)
{
	return text_has_word(followed_modules(), name);
}

static bool option_matters(const char *name)
{
	for_each_gpu_vendor(vendor)
		if (text_has_word(gpu_makers[vendor]->kernel_options, name))
			return true;
	return text_has_word("INFINIBAND INFINIBAND_USER_ACCESS INFINIBAND_ON_DEMAND_PAGING "
			     "DMA_SHARED_BUFFER PCI_P2PDMA ZONE_DEVICE MODULE_SIG_FORCE "
			     "IOMMU_DEFAULT_PASSTHROUGH INTEL_IOMMU_DEFAULT_ON",
			     name);
}

static void take_option(char *line, void *data)
{
	char *value = strchr(line, '=');

	if (!text_starts(line, "CONFIG_") || !value || (value[1] != 'y' && value[1] != 'm'))
		return;
	*value = '\0';
	if (option_matters(line + strlen("CONFIG_")))
		list_add((strings *)data, fmt("%s", line + strlen("CONFIG_")));
}

static void read_build_environment(const struct fs *fs, struct installed_kernel *kernel)
{
	const char *release = kernel->release, *dir = fmt("/lib/modules/%s", release);
	const char *configs[] = { fmt("/boot/config-%s", release), fmt("%s/config", dir),
				  fmt("%s/build/.config", dir) };

	kernel->has_headers = fs_exists(fs, fmt("%s/build/Makefile", dir));
	for (size_t i = 0; i < ARRAY_SIZE(configs) && !known(kernel->config); i++) {
		int ret = fs_each_line(fs, configs[i], take_option, &kernel->options);

		kernel->config = ret ? fact_error(ret) : fact_text(configs[i]);
	}
}

static void read_kernel(const struct fs *fs, const struct node *node,
			struct installed_kernel *kernel, const strings *names, bool thorough)
{
	read_build_environment(fs, kernel);
	collect_module_files(fs, kernel, names, thorough);
	collect_ofed_trees(fs, node, kernel);
}

/*
 * The modules whose files are read: nvidia_peermem and gdr if they are not loaded, to explain why,
 * and then also nv_peer_mem, which can take nvidia_peermem's place.
 * With @all: those, nvidia, ib_core, every followed module that is loaded, and the peer-memory
 * API's exporter and its users.
 */
static strings modules_to_read(const struct fs *fs, const struct node *node,
			       const struct collect_options *options)
{
	const bool all = options->module_files;
	strings followed = text_split(followed_modules(), " "), names = { 0 }, holders = { 0 };

	list_each(name, &followed) {
		bool loaded = node_module(node, name);
		bool explained = text_is(name, "nvidia_peermem") || text_is(name, "gdr") ||
				 (text_is(name, "nv_peer_mem") &&
				  !node_module(node, "nvidia_peermem"));
		bool linked = text_is(name, "nvidia") || text_is(name, "ib_core");

		if (all ? loaded || explained || linked : explained && !loaded)
			list_add(&names, name);
	}
	if (all && known(node->peermem.exporter))
		strings_add_once(&names, node->peermem.exporter.text);
	if ((all || options->finds_clients) && known(node->peermem.exporter))
		read_dir(fs, fmt("/sys/module/%s/holders", node->peermem.exporter.text), &holders);
	list_each(name, &options->peer_modules)
		strings_add_once(&names, name);
	list_each(name, &holders)
		strings_add_once(&names, name);
	return names;
}

static void collect_other_kernels(const struct fs *fs, struct node *node, const strings *names,
				  const struct collect_options *options)
{
	strings releases = collect_releases(fs);
	const char *wanted = options->kernel;

	if (wanted && *wanted && *wanted != '.' && !strchr(wanted, '/') &&
	    fs_exists(fs, fmt("/lib/modules/%s", wanted)))
		strings_add_once(&releases, wanted);
	list_each(release, &releases) {
		struct installed_kernel *kernel = pool_new(struct installed_kernel);

		kernel->release = release;
		list_add(&node->kernels, kernel);
	}
	collect_boot_entries(fs, node);
	if (wanted && !*wanted)
		wanted = node_default_kernel(node);
	list_each(kernel, &node->kernels) {
		if (text_is(kernel->release, node->installed.release)) {
			struct installed_kernel running = node->installed;

			running.cmdline = kernel->cmdline;
			running.cmdline_file = kernel->cmdline_file;
			running.ofed_in_container = false;
			*kernel = running;
		} else if (options->all_kernels || text_is(kernel->release, wanted)) {
			read_kernel(fs, node, kernel, names, true);
		}
	}
}

/*
 * If nvidia_peermem's file does not match the loaded driver, only nvidia's own file shows whether a
 * reboot is pending or a build went wrong.
 */
static bool needs_driver_file(const struct node *node)
{
	const struct module_file *peermem = kernel_module(&node->installed, "nvidia_peermem");
	const struct kmodule *driver = node_module(node, "nvidia");

	return peermem && peermem->imports_peer_api &&
	       (!driver || !text_is(peermem->version, driver->version.text));
}

void collect_kernels(const struct fs *fs, struct node *node, const struct collect_options *options)
{
	strings names = modules_to_read(fs, node, options);

	if (options->with_storage && !node_module(node, "nvidia_fs"))
		strings_add_once(&names, "nvidia_fs");
	node->installed.release = node->system.release.text;
	if (node->installed.release && names.len && !options->without_symbols)
		read_kernel(fs, node, &node->installed, &names, options->module_files);
	if (!options->module_files && needs_driver_file(node)) {
		node->installed.modules.len = 0;
		list_add(&names, "nvidia");
		collect_module_files(fs, &node->installed, &names, true);
		collect_ofed_trees(fs, node, &node->installed);
	}
	if (options->all_kernels || options->kernel)
		collect_other_kernels(fs, node, &names, options);
}
