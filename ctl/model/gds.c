// SPDX-License-Identifier: GPL-2.0
#include "model/gds.h"

const struct gds_kind gds_kinds[NR_KINDS] = {
	[KIND_NVME] = { "NVMe", "nvme", "nvme_v", "block.nvme.use_pci_p2pdma" },
	[KIND_NVME_OF] = { "NVMe-oF", "nvme_rdma", "nvme_rdma_v", "block.nvmeof.use_pci_p2pdma" },
	[KIND_SCSI] = { "SCSI", "scsi_mod" },
	[KIND_SCALEFLUX] = { "ScaleFlux", "sfxvdriver", "sfxv_v" },
	[KIND_NVMESH] = { "NVMesh", "nvmeib_common", "nvmesh_v" },
	[KIND_LUSTRE] = { "Lustre", "lnet", "lustre_v", NULL, "lustre", "lustre" },
	[KIND_GPFS] = { "GPFS", "mmfslinux", "ibm_scale_v", NULL, "gpfs", "gpfs",
			"fs.gpfs.gds_write_support" },
	[KIND_NFS] = { "NFS", "rpcrdma", "rpcrdma_", NULL, "nfs", "nfs" },
	[KIND_BEEGFS] = { "BeeGFS", "beegfs", "beegfs_v", NULL, "beegfs", "beegfs" },
	[KIND_SCATEFS] = { "ScaTeFS", "scatefs", "scatefs_", NULL, "scatefs", "scatefs" },
	[KIND_WEKA] = { "Weka", "wekafsio", NULL, NULL, "wekafs", "weka",
			"fs.weka.rdma_write_support" },
};

const char *gds_route_name(enum gds_route route)
{
	static const char *const names[] = { "unknown", "nvidia-fs", "p2pdma", "cpu", "none" };

	return names[route];
}

const char *gds_route_text(enum gds_route route)
{
	static const char *const texts[] = {
		[GDS_UNKNOWN] = "by an unknown route",
		[GDS_NVFS] = "directly, through nvidia-fs",
		[GDS_P2PDMA] = "directly, by the kernel's P2PDMA",
		[GDS_CPU] = "through a CPU copy",
		[GDS_NONE] = "nowhere",
	};

	return texts[route];
}

bool gds_route_direct(enum gds_route route)
{
	return route == GDS_NVFS || route == GDS_P2PDMA;
}

const char *gds_kind_hook(const struct gds_kind *kind, const strings *symbols)
{
	list_each(symbol, symbols)
		if (kind->hook && text_starts(symbol, kind->hook))
			return symbol;
	return NULL;
}

bool gds_p2pdma_enabled(const struct storage *storage)
{
	return cufile_flag(&storage->config, "properties.use_pci_p2pdma") == ANSWER_YES;
}
