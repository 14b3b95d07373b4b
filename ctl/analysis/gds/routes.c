// SPDX-License-Identifier: GPL-2.0
/* What the two direct routes, nvidia-fs and P2PDMA, require of the node. */
#include <strings.h>

#include "analysis/gds/parts.h"
#include "analysis/platform.h"

static void judge_module(const struct gds_context *c, gds_obstacles *list)
{
	const struct node *node = c->node;
	const struct nvfs *nvfs = &c->storage->nvfs;

	if (node_module(node, "nvidia_fs")) {
		if (!known(nvfs->access))
			gds_add(list, GDS_NO_ACCESS, SEV_FAIL, "/dev/nvidia-fs0",
				"nvidia-fs is loaded, but /dev/nvidia-fs0 cannot be opened: %s",
				fact_why(nvfs->access));
	} else if (!known(node->kernel.module_list)) {
		gds_add_unread(list, GDS_NVFS_UNLOADED, NULL, "the list of modules",
			       node->kernel.module_list);
	} else if (fact_is(node->nvidia.open, 0)) {
		gds_add(list, GDS_PROPRIETARY, SEV_FAIL, "nvidia",
			"nvidia-fs is not loaded, and the GPU driver is the proprietary one");
	} else if (absent(nvfs->installed)) {
		gds_add(list, GDS_NVFS_MISSING, SEV_FAIL, "nvidia_fs",
			"Linux %s has no nvidia-fs.ko%s", node->system.release.text,
			known(nvfs->source) ? fmt(", although %s exists", nvfs->source.text) : "");
	} else {
		gds_add(list, GDS_NVFS_UNLOADED, SEV_FAIL, "nvidia_fs", "nvidia-fs is not loaded%s",
			known(nvfs->installed) ?
				fmt(", although %s is installed", nvfs->installed.text) :
				"");
	}
}

static void judge_hook(const struct gds_context *c, const struct gds_kind *kind,
		       gds_obstacles *list)
{
	const struct nvfs *nvfs = &c->storage->nvfs;
	const char *running = gds_kind_hook(kind, &nvfs->exported);
	const char *on_disk = gds_kind_hook(kind, &nvfs->on_disk);
	bool loaded = node_module(c->node, "nvidia_fs"), listed = loaded && known(nvfs->hook_list);
	bool found = listed && strings_have(&nvfs->hooks, kind->module);
	bool hook_missing = kind->hook && !running && known(c->node->kernel.symbols);
	bool not_loaded = !running && kind != &gds_kinds[KIND_NVME] &&
			  !node_module(c->node, kind->module);

	if (not_loaded && on_disk) {
		gds_add(list, GDS_HOOK_UNUSED, SEV_INFO, kind->module,
			"%s supports nvidia-fs, but is not loaded", kind->module)
			->blocks = true;
	} else if (not_loaded && hook_missing && unread(nvfs->disk_list)) {
		gds_add_unread(list, GDS_UNPATCHED_DRIVER, kind->module,
			       fmt("the file of the unloaded module %s", kind->module),
			       nvfs->disk_list);
	} else if (hook_missing || (listed && !found && !running)) {
		if (on_disk)
			gds_add(list, GDS_STALE_INITRAMFS, SEV_FAIL, kind->module,
				"the %s module on disk exports %s, but the loaded module does not",
				kind->module, on_disk);
		else
			gds_add(list, GDS_UNPATCHED_DRIVER, SEV_FAIL, kind->module,
				"the %s %s driver is not patched for nvidia-fs%s",
				not_loaded ? "installed" : "running", kind->module,
				unread(nvfs->disk_list) ?
					"; the module on disk could not be examined" :
					"");
	} else if (listed && !found) {
		gds_add(list, GDS_HOOK_UNUSED, SEV_FAIL, kind->module,
			"%s is exported, but " NVFS_PROC "/modules does not list %s", running,
			kind->module);
	} else if (loaded && !listed) {
		gds_add_unread(list, GDS_HOOK_UNUSED, NVFS_PROC "/modules",
			       "the list of drivers that nvidia-fs found", nvfs->hook_list);
	}
}

gds_obstacles gds_judge_nvfs(const struct gds_context *c, const struct gds_kind *kind)
{
	gds_obstacles list = { 0 };

	judge_module(c, &list);
	if (kind)
		judge_hook(c, kind, &list);
	return list;
}

static void judge_kernel(const struct gds_context *c, gds_obstacles *list)
{
	struct fact built = c->node->kernel.p2pdma_built, release = c->node->system.release;

	if (c->storage->p2pdma_mmap)
		return;
	if (version_below(release, "6.2"))
		gds_add(list, GDS_P2P_KERNEL, SEV_FAIL, "kernel", "Linux %s is older than 6.2",
			release.text);
	else if (fact_is(built, 0))
		gds_add(list, GDS_P2P_KERNEL, SEV_FAIL, "kernel",
			"the kernel was built without CONFIG_PCI_P2PDMA");
	else if (!known(built) || !known(release))
		gds_add_unread(list, GDS_P2P_KERNEL, NULL, "the kernel's P2PDMA support",
			       known(built) ? release : built);
}

static bool registry_sets(struct fact registry, const char *key)
{
	strings pairs = text_split(registry.text, "\"; ");

	list_each(pair, &pairs)
		if (!strcasecmp(pair, fmt("%s=1", key)) || !strcasecmp(pair, fmt("%s=0x1", key)))
			return true;
	return false;
}

static bool registry_allows_p2pdma(struct fact registry)
{
	bool static_bar1 = registry_sets(registry, "RMForceStaticBar1");

	return static_bar1 && registry_sets(registry, "RmForceDisableIomapWC");
}

static void judge_software(const struct gds_context *c, gds_obstacles *list)
{
	const struct gpu_driver *driver = &c->node->nvidia;
	struct fact registry = c->storage->registry, library = c->storage->library_version;

	if (fact_is(driver->open, 0))
		gds_add(list, GDS_PROPRIETARY, SEV_FAIL, "nvidia",
			"the GPU driver is the proprietary one");
	else if (!known(driver->version))
		gds_add_unread(list, GDS_P2P_SOFTWARE, NULL, "the GPU driver's version",
			       driver->version);
	if (version_below(driver->version, "565"))
		gds_add(list, GDS_P2P_SOFTWARE, SEV_FAIL, "nvidia",
			"the GPU driver, %s, is older than 565", driver->version.text);
	if (version_below(library, "1.13"))
		gds_add(list, GDS_P2P_SOFTWARE, SEV_FAIL, "libcufile",
			"libcufile %s is older than 1.13 (CUDA 12.8)", library.text);
	list_each(gpu, &c->gpus)
		if (gpu_has(gpu, GPU_NO_STORAGE_P2PDMA))
			gds_add(list, GDS_P2P_SOFTWARE, SEV_FAIL, gpu->pci->bdf, "%s %s",
				gpu->pci->label, gpu_has(gpu, GPU_NO_STORAGE_P2PDMA)->why);
	if (c->coherent || !known(driver->version))
		return;
	if (!known(registry))
		gds_add_unread(list, GDS_P2P_REGISTRY, NULL, "the GPU driver's parameters",
			       registry);
	else if (!registry_allows_p2pdma(registry))
		gds_add(list, GDS_P2P_REGISTRY, SEV_FAIL, "nvidia",
			"the GPU driver's RegistryDwords is %s", registry.text);
}

/* From 1.16 cuFile also has a key for each kind of storage, which is off unless set. */
static void judge_key(const struct gds_context *c, const char *key, gds_obstacles *list)
{
	struct fact version = c->storage->library_version;
	enum answer own = cufile_flag(&c->storage->config, key);
	bool old = version_below(version, "1.16");

	if (!gds_p2pdma_enabled(c->storage) || own == ANSWER_YES)
		return;
	if (own == ANSWER_UNKNOWN && !known(version))
		gds_add_unread(list, GDS_P2P_KEYS, key,
			       "libcufile's version (1.16 and later need this key)", version);
	else if (own == ANSWER_NO || !old)
		gds_add(list, GDS_P2P_KEYS, old ? SEV_WARN : SEV_FAIL, key,
			"properties.use_pci_p2pdma is true, but %s is %s%s", key,
			own == ANSWER_NO ? "false" : "not set",
			old ? ", which turns P2PDMA off in libcufile 1.16 and later" : "");
}

static void judge_layers(const struct gds_context *c, const struct gds_mount *mount,
			 gds_obstacles *list)
{
	bool stacking_supported = c->coherent || !version_below(c->node->system.release, "7.1");

	list_each(block, &mount->layers) {
		if (block->multipath && !c->coherent &&
		    !(c->question->p2pmem && stacking_supported))
			gds_add(list, GDS_P2P_MULTIPATH, SEV_FAIL, "nvme_core",
				"%s is behind NVMe's multipath layer", block->name);
		if (!text_is(block->kind, "md"))
			continue;
		if (!stacking_supported)
			gds_add(list, GDS_P2P_RAID, SEV_FAIL, block->name,
				"%s is an md array, and Linux %s is older than 7.1", block->name,
				c->node->system.release.text);
		else if (!c->question->p2pmem)
			judge_key(c, "block.raid.use_pci_p2pdma", list);
		else if (!text_is(block->variety.text, "raid0"))
			gds_add_unread(list, GDS_P2P_RAID, block->name,
				       "the P2PDMA support of this RAID level", (struct fact){ 0 });
	}
}

/* Under one switch and without ACS redirect, the kernel always allows P2PDMA. */
static void judge_drives(const struct gds_context *c, const struct gds_mount *mount,
			 gds_obstacles *list)
{
	list_each(drive, &mount->drives) {
		if (!drive->pci && !c->coherent)
			gds_add_unread(list, GDS_P2P_REFUSED, drive->block->name,
				       "the NIC behind a remote drive", (struct fact){ 0 });
		if (!drive->pci || !drive->gpu || c->coherent)
			continue;
		if (drive->p2pdma == P2PDMA_NO)
			gds_add(list, GDS_P2P_REFUSED, SEV_FAIL, drive->pci->bdf,
				"the kernel refuses P2PDMA between %s (%s) and %s: at distance %s "
				"the traffic %s a host bridge that is not on the kernel's "
				"allowlist",
				drive->block->name, drive->pci->bdf, drive->gpu->pci->bdf,
				distance_name(drive->distance),
				drive->redirecting.len ? "is redirected to" : "crosses");
		else if (drive->p2pdma == P2PDMA_UNKNOWN && !fact_is(drive->acs, 0))
			gds_add_unread(list, GDS_P2P_REFUSED, drive->pci->bdf,
				       "the kernel's P2PDMA verdict", c->node->module.version);
	}
}

gds_obstacles gds_judge_p2pdma(const struct gds_context *c, const struct gds_kind *kind,
			       const struct gds_mount *mount)
{
	gds_obstacles list = { 0 };

	judge_kernel(c, &list);
	if (!c->question->p2pmem) {
		judge_software(c, &list);
		judge_key(c, kind->p2pdma_key, &list);
		if (kind == &gds_kinds[KIND_NVME] && !c->coherent &&
		    text_is(c->storage->nvme_multipath.text, "Y"))
			gds_add(&list, GDS_P2P_MULTIPATH, SEV_FAIL, "nvme_core",
				"nvme_core.multipath is Y");
	}
	if (mount)
		judge_layers(c, mount, &list);
	if (mount && !(list.len && list.at[0]->cause == GDS_P2P_KERNEL))
		judge_drives(c, mount, &list);
	return list;
}
