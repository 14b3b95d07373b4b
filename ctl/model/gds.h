/* SPDX-License-Identifier: GPL-2.0 */
/* What analysis concludes about GPUDirect Storage on each mount. */
#ifndef MODEL_GDS_H
#define MODEL_GDS_H

#include "model/finding.h"
#include "model/node.h"

enum gds_route { GDS_UNKNOWN, GDS_NVFS, GDS_P2PDMA, GDS_CPU, GDS_NONE };

enum gds_kind_id {
	KIND_NVME,
	KIND_NVME_OF,
	KIND_SCSI,
	KIND_SCALEFLUX,
	KIND_NVMESH,
	KIND_LUSTRE,
	KIND_GPFS,
	KIND_NFS,
	KIND_BEEGFS,
	KIND_SCATEFS,
	KIND_WEKA,
	NR_KINDS,
};

/* A type of storage that cuFile knows. */
struct gds_kind {
	const char *name;
	const char *module; /* as nvidia-fs lists it */
	const char *hook; /* the prefix of its nvidia-fs registration function, or NULL */
	const char *p2pdma_key; /* NULL if it has no such route */
	const char *filesystem; /* a network filesystem's type in the mount table */
	const char *section; /* that filesystem's section of cufile.json */
	/* The key that enables direct writes, if cuFile itself does the RDMA. */
	const char *write_key;
};

extern const struct gds_kind gds_kinds[NR_KINDS];

/* The kinds of obstacle. Each has a rule. */
enum gds_cause {
	GDS_MOUNT_UNREAD,
	GDS_FILESYSTEM,
	GDS_JOURNAL,
	GDS_NO_DIRECT_IO,
	GDS_BLOCK_LAYER,
	GDS_NO_RDMA,
	GDS_NFS_TCP,
	GDS_NO_GPU,
	GDS_GPU_DRIVER,
	GDS_PROPRIETARY,
	GDS_NVFS_MISSING,
	GDS_NVFS_UNLOADED,
	GDS_UNPATCHED_DRIVER,
	GDS_STALE_INITRAMFS,
	GDS_HOOK_UNUSED,
	GDS_NO_ACCESS,
	GDS_P2P_KERNEL,
	GDS_P2P_SOFTWARE,
	GDS_P2P_REGISTRY,
	GDS_P2P_MULTIPATH,
	GDS_P2P_RAID,
	GDS_P2P_REFUSED,
	GDS_P2P_KEYS,
	GDS_P2P_NOT_ENABLED,
	GDS_ACS,
	GDS_IOMMU,
	GDS_CONFIG_REJECTED,
	GDS_COMPAT_FORCED,
	GDS_DENIED,
	GDS_RDMA_ADDRESSES,
	GDS_PEER_TYPE,
	NR_GDS_CAUSES,
};

struct gds_obstacle {
	enum gds_cause cause;
	enum severity severity;
	bool blocks; /* the route cannot be taken, whatever the severity */
	const char *subject; /* NULL for the mount */
	const char *seen; /* the evidence; for SEV_UNKNOWN, what could not be read */
	struct fact unread;
};

typedef LIST(struct gds_obstacle) gds_obstacles;

struct gds_drive {
	const struct block_dev *block;
	const struct pci_dev *pci; /* NULL unless it is on this node's PCI tree */
	const struct gpu *gpu; /* the nearest; may be NULL */
	enum distance distance;
	pci_path bridges, redirecting;
	struct fact acs; /* how many of @bridges redirect */
	enum p2pdma p2pdma;
};

struct gds_mount {
	const struct mount *mount;
	const struct gds_kind *kind; /* NULL if cuFile has no direct route to it */
	LIST(const struct block_dev) layers; /* from the top down, drives included */
	LIST(struct gds_drive) drives;
	enum gds_route route;
	gds_obstacles obstacles;
};

struct gds_support {
	const struct gds_kind *kind;
	enum answer nvfs, p2pdma;
};

/* What to predict the route for. */
struct gds_question {
	const char *path; /* NULL for every candidate mount */
	struct fact direct_open; /* 0 if a file there refused O_DIRECT */
	const struct gpu *gpu; /* NULL for the nearest */
	bool p2pmem; /* the target is @gpu's peer-to-peer memory, and cuFile plays no part */
};

struct gds_plan {
	struct gds_question question;
	bool in_use; /* someone has begun to set GDS up here */
	LIST(struct gds_mount) mounts;
	gds_obstacles obstacles; /* those that belong to no mount */
	struct gds_support support[NR_KINDS];
};

const char *gds_route_name(enum gds_route route);
/* "through nvidia-fs" */
const char *gds_route_text(enum gds_route route);
bool gds_route_direct(enum gds_route route);
/* That kind's registration function, if @symbols has it; else NULL. */
const char *gds_kind_hook(const struct gds_kind *kind, const strings *symbols);
/* Whether cuFile, as configured, tries the kernel's P2PDMA. */
bool gds_p2pdma_enabled(const struct storage *storage);

#endif
