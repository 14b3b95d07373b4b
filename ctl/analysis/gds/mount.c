// SPDX-License-Identifier: GPL-2.0
/* Follows a mount down to its drives, and each drive to its nearest GPU. */
#include "analysis/ceiling.h"
#include "analysis/distance.h"
#include "analysis/gds/parts.h"
#include "analysis/platform.h"

#define ASSUMED_PAYLOAD 256

static const struct gpu *nearest_gpu(const struct gds_context *c, const struct pci_dev *dev)
{
	const struct gpu *best = NULL;

	list_each(gpu, &c->gpus) {
		int gain = best ? (int)pci_distance(best->pci, dev) -
					   (int)pci_distance(gpu->pci, dev) :
				  1;

		if (gain > 0 || (!gain && pci_hops(gpu->pci, dev) < pci_hops(best->pci, dev)))
			best = gpu;
	}
	return best;
}

static void find_path_to_gpu(const struct gds_context *c, struct gds_drive *drive)
{
	const struct pci_dev *gpu;

	drive->gpu = nearest_gpu(c, drive->pci);
	if (!drive->gpu)
		return;
	gpu = drive->gpu->pci;
	drive->distance = pci_distance(gpu, drive->pci);
	drive->bridges = pci_bridges_between(drive->pci, gpu);
	drive->redirecting = pci_redirecting(gpu, drive->pci);
	drive->acs = pci_common(gpu, drive->pci) ? pci_count_redirecting(gpu, drive->pci) :
						   FACT_IS_ABSENT;
	drive->p2pdma = pci_peer(gpu, drive->pci)->verdict;
	if (drive->p2pdma == P2PDMA_UNKNOWN && fact_is(c->node->kernel.p2pdma_built, 0))
		drive->p2pdma = P2PDMA_NOT_BUILT;
}

static void add_drive(const struct gds_context *c, struct gds_mount *mount,
		      const struct block_dev *block, const char *function)
{
	struct gds_drive *drive = pool_new(struct gds_drive);
	struct pci_addr addr;

	*drive = (struct gds_drive){ block, .distance = DISTANCE_UNKNOWN, .acs = FACT_IS_ABSENT };
	if (function && pci_addr_parse(function, &addr))
		drive->pci = pci_find(&c->node->pci, addr);
	if (drive->pci)
		find_path_to_gpu(c, drive);
	list_add(&mount->drives, drive);
}

static const struct gds_kind *drive_kind(const struct gds_context *c, const struct block_dev *block)
{
	if (text_is(block->kind, "nvme") && text_is(block->variety.text, "pcie"))
		return &gds_kinds[KIND_NVME];
	if (text_is(block->kind, "nvme") && text_is(block->variety.text, "rdma"))
		return &gds_kinds[KIND_NVME_OF];
	if (text_is(block->kind, "scaleflux"))
		return &gds_kinds[KIND_SCALEFLUX];
	if (text_is(block->kind, "nvmesh"))
		return &gds_kinds[KIND_NVMESH];
	/*
	 * No available SCSI driver has the nvidia-fs hook, so SCSI counts only if the hook is seen.
	 */
	if (text_is(block->kind, "scsi") &&
	    strings_have(&c->storage->nvfs.hooks, gds_kinds[KIND_SCSI].module))
		return &gds_kinds[KIND_SCSI];
	return NULL;
}

static void judge_drive(const struct gds_context *c, struct gds_mount *mount,
			const struct block_dev *block)
{
	const struct gds_kind *kind = drive_kind(c, block);
	bool nvme = text_is(block->kind, "nvme");

	if (kind)
		mount->kind = kind;
	else if (nvme && !known(block->variety))
		gds_add_unread(&mount->obstacles, GDS_BLOCK_LAYER, block->name,
			       "an NVMe drive's transport", block->variety);
	else
		gds_add(&mount->obstacles, GDS_BLOCK_LAYER, SEV_FAIL, NULL,
			"%s is on %s, which is %s", mount->mount->path, block->name,
			nvme ? fmt("NVMe over %s", block->variety.text) : "not an NVMe drive");
	list_each(function, &block->functions)
		add_drive(c, mount, block, function);
	if (!block->functions.len)
		add_drive(c, mount, block, NULL);
}

static void follow_block_device(const struct gds_context *c, struct gds_mount *mount,
				const char *name, int depth)
{
	const struct block_dev *block = storage_block(c->storage, name);
	bool md = block && text_is(block->kind, "md"), dm = block && text_is(block->kind, "dm");

	if (!block || depth > BLOCK_DEPTH_MAX || ((md || dm) && !block->lower.len)) {
		gds_add_unread(&mount->obstacles, GDS_BLOCK_LAYER, name,
			       "a block device under the mount", FACT_IS_ABSENT);
		return;
	}
	list_each(seen, &mount->layers)
		if (seen == block)
			return;
	list_add(&mount->layers, block);
	if (md && !known(block->variety))
		gds_add_unread(&mount->obstacles, GDS_BLOCK_LAYER, name, "a RAID level",
			       block->variety);
	else if (dm || (md && !c->question->p2pmem && !text_is(block->variety.text, "raid0")))
		gds_add(&mount->obstacles, GDS_BLOCK_LAYER, SEV_FAIL, NULL,
			"%s is on %s, which is %s", mount->mount->path, name, block->variety.text);
	if (!block->lower.len)
		judge_drive(c, mount, block);
	list_each(lower, &block->lower)
		follow_block_device(c, mount, lower, depth + 1);
}

/* cuFile reads the journal mode from the mount table, which omits the default mode. */
static void judge_journal(const struct gds_context *c, struct gds_mount *mount)
{
	const struct mount *m = mount->mount;
	const char *shown = mount_option(m, "data"), *mode = shown ? shown : m->journal.text;

	if (text_is(shown, "ordered") || (c->question->p2pmem && !text_is(mode, "journal")))
		return;
	if (mode && !text_is(mode, "ordered"))
		gds_add(&mount->obstacles, GDS_JOURNAL, SEV_FAIL, NULL,
			"%s uses the journal mode data=%s", m->path, mode);
	else if (absent(m->journal))
		gds_add(&mount->obstacles, GDS_JOURNAL, SEV_FAIL, NULL, "%s has no journal",
			m->path);
	else
		gds_add(&mount->obstacles, GDS_JOURNAL, SEV_WARN, NULL,
			"the mount table does not show data=ordered for %s%s", m->path,
			mode ? ", although that mode is in effect" : "")
			->blocks = true;
}

static const struct gds_kind *network_kind(const char *type)
{
	for (const struct gds_kind *kind = gds_kinds; kind < gds_kinds + NR_KINDS; kind++)
		if (kind->filesystem && (text_is(type, kind->filesystem) ||
					 (kind == &gds_kinds[KIND_NFS] && text_is(type, "nfs4"))))
			return kind;
	return NULL;
}

void gds_follow_mount(const struct gds_context *c, struct gds_mount *mount)
{
	const struct mount *m = mount->mount;
	bool local = text_is(m->type, "xfs") || text_is(m->type, "ext4");
	size_t before;

	mount->kind = c->question->p2pmem ? NULL : network_kind(m->type);
	if (known(m->block))
		follow_block_device(c, mount, m->block.text, 0);
	else if (local)
		gds_add_unread(&mount->obstacles, GDS_BLOCK_LAYER, m->source,
			       "a mount's device in /sys/dev/block", m->block);
	before = mount->obstacles.len;
	if (text_is(m->type, "ext4")) {
		judge_journal(c, mount);
	} else if (text_is(m->type, "virtiofs") && gds_p2pdma_enabled(c->storage)) {
		gds_add_unread(&mount->obstacles, GDS_FILESYSTEM, NULL,
			       "the host's storage behind virtiofs", (struct fact){ 0 });
	} else if (!local && !(mount->kind && mount->kind->filesystem)) {
		mount->obstacles.len = 0;
		gds_add(&mount->obstacles, GDS_FILESYSTEM, SEV_FAIL, NULL,
			"%s has filesystem type %s", m->path, m->type);
		return;
	}
	if (mount->obstacles.len == before && fact_is(c->question->direct_open, 0))
		gds_add(&mount->obstacles, GDS_NO_DIRECT_IO, SEV_FAIL, NULL,
			"a file at %s cannot be read with O_DIRECT", c->question->path);
}

static void judge_iommu(const struct gds_context *c, struct gds_mount *mount,
			const struct pci_dev *dev, bool uses_p2pdma)
{
	if (!text_is(c->node->system.arch.text, "x86_64") || node_is_guest(c->node))
		return;
	if (unread(dev->iommu_type) && !node_boots_passthrough(c->node) && !uses_p2pdma)
		gds_add_unread(&mount->obstacles, GDS_IOMMU, dev->bdf,
			       "the type of a drive's IOMMU group", dev->iommu_type);
	else if (text_starts(dev->iommu_type.text, "DMA"))
		gds_add(&mount->obstacles, GDS_IOMMU, uses_p2pdma ? SEV_INFO : SEV_WARN, dev->bdf,
			"%s is in an IOMMU group of type %s", dev->bdf, dev->iommu_type.text);
}

void gds_judge_paths(const struct gds_context *c, struct gds_mount *mount, bool uses_p2pdma)
{
	list_each(drive, &mount->drives) {
		if (!drive->pci && !c->coherent && text_is(drive->block->variety.text, "pcie"))
			gds_add_unread(&mount->obstacles, GDS_ACS, drive->block->name,
				       "a drive's position in the PCI tree", FACT_IS_ABSENT);
		if (!drive->pci || !drive->gpu || c->coherent)
			continue;
		if (unread(drive->acs))
			gds_add_unread(&mount->obstacles, GDS_ACS, drive->pci->bdf,
				       "ACS on the switch ports between GPU and drive", drive->acs);
		list_each(bridge, &drive->redirecting)
			gds_add(&mount->obstacles, GDS_ACS, SEV_WARN, bridge->bdf,
				"%s has ACS control %04x, between %s and %s", bridge->bdf,
				(unsigned int)bridge->config.acs_ctrl.num, drive->gpu->pci->label,
				drive->block->name);
		judge_iommu(c, mount, drive->pci, uses_p2pdma);
	}
}

/*
 * Striping loads all drives equally, so a PCIe link that serves k of n drives limits the total to
 * n/k times its own rate.
 */
int64_t gds_ceiling_mbps(const struct gds_mount *mount, const struct gpu *gpu)
{
	int64_t least = 0;
	pci_path links = { 0 }, functions = { 0 };

	list_each(drive, &mount->drives) {
		bool duplicate = false;

		if (!drive->pci)
			return 0;
		list_each(function, &functions)
			duplicate |= function == drive->pci;
		if (duplicate)
			continue;
		list_add(&functions, drive->pci);
		pci_path own = pci_links_between(drive->pci, gpu);

		list_each(link, &own)
			list_add(&links, link);
	}
	list_each(link, &links) {
		int64_t mbps = link_payload_mbps(link, ASSUMED_PAYLOAD), users = 0;

		if (!mbps)
			return 0;
		list_each(other, &links)
			users += other == link;
		mbps = mbps * (int64_t)functions.len / MAX(users, 1);
		least = least ? MIN(least, mbps) : mbps;
	}
	return least;
}

/* md treats a refused request as a drive failure, and may drop that drive from its array. */
const char *gds_p2pmem_risk(const struct gds_mount *mount)
{
	if (mount && mount->route == GDS_P2PDMA)
		return NULL;
	if (!mount || !mount->drives.len ||
	    (!text_is(mount->mount->type, "xfs") && !text_is(mount->mount->type, "ext4")))
		return "not tried: --p2pmem needs XFS or ext4 on drives that gdrctl can identify";
	list_each(block, &mount->layers)
		if (text_is(block->kind, "md") && !text_is(block->variety.text, "raid0"))
			return fmt("not tried: if the kernel refused the transfer, the RAID array "
				   "%s might drop a drive",
				   block->name);
	return NULL;
}
