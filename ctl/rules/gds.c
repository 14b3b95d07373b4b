// SPDX-License-Identifier: GPL-2.0
/* What stands between storage and a GPU. analysis/gds.c finds the obstacles; these name them. */
#include "rules/gds_fix.h"

static void relay_list(struct inquiry *q, enum gds_cause cause, const gds_obstacles *list,
		       const char *mount)
{
	list_each(obstacle, list) {
		const char *subject = obstacle->subject ? obstacle->subject : mount;

		if (obstacle->cause != cause)
			continue;
		if (obstacle->severity == SEV_UNKNOWN)
			report_unread(q, subject, obstacle->seen, obstacle->unread);
		else
			finding_evidence(report(q, obstacle->severity, subject), "%s",
					 obstacle->seen);
	}
}

static void relay(struct inquiry *q)
{
	const struct gds_plan *plan = q->evidence->gds;
	enum gds_cause cause = (enum gds_cause)(q->rule - gds_rules);
	struct finding *unknown;

	if (!plan)
		return;
	relay_list(q, cause, &plan->obstacles, NULL);
	list_each(mount, &plan->mounts)
		relay_list(q, cause, &mount->obstacles, mount->mount->path);
	for (int severity = SEV_INFO; severity <= SEV_FAIL; severity++)
		if (q->found[severity] && severity != SEV_UNKNOWN)
			gds_advise(q, q->found[severity], cause);
	/* Information is shown as one line, which should then say what was seen. */
	if (q->found[SEV_INFO])
		q->found[SEV_INFO]->summary = fmt("%s: %s", q->rule->summary,
						  q->found[SEV_INFO]->evidence.at[0]);
	unknown = q->found[SEV_UNKNOWN];
	if (unknown && cause == GDS_P2P_REFUSED && q->node->live && !q->node->module.loaded)
		unknown->advice = "Load gdr.ko, which asks the kernel, or run gdrctl gds verify.";
	else if (unknown && (cause == GDS_NO_RDMA || cause == GDS_FILESYSTEM ||
			     cause == GDS_P2P_RAID || cause == GDS_P2P_KEYS))
		unknown->advice = "gdrctl gds verify shows the route that is taken.";
	else if (unknown && cause == GDS_BLOCK_LAYER && node_in_container(q->node))
		unknown->advice = "cuFile needs the host's /sys too. Give the container that.";
	else if (unknown && cause == GDS_CONFIG_REJECTED)
		unknown->advice = "cuFile needs a readable file there. Ours is not read past 1 "
				  "MiB.";
}

#define RULE(name, what, how, when)                                                               \
	{                                                                                         \
		.id = "gds." name, .summary = (what), .bearing = BEARS_GPUDIRECT, .check = relay, \
		.method = (how), .ignorable = (when)                                              \
	}
#define IF_COPY_DOES "When a copy through the CPU is fast enough there."
#define IF_NVFS_DOES "When reads go through nvidia-fs instead."
#define IF_P2PDMA_DOES "Never; it is not reported while the kernel's P2PDMA does the work."

const struct rule gds_rules[NR_GDS_CAUSES + 1] = {
	[GDS_MOUNT_UNREAD] = RULE("mounts-unread", "the mount table could not be read",
				  "The process's mountinfo is missing, or has a line that makes no "
				  "sense.",
				  "Never."),
	[GDS_FILESYSTEM] = RULE("filesystem", "this filesystem has no direct route to a GPU",
				"Its type is none of xfs, ext4, nfs, lustre, gpfs, beegfs, scatefs "
				"and wekafs.",
				IF_COPY_DOES),
	[GDS_JOURNAL] = RULE("ext4-journal",
			     "ext4 has a direct route only with data=ordered in the mount table",
			     "The mount table lacks the option. That is a warning if the mode is "
			     "in force all the "
			     "same, and a failure if /proc/fs/ext4 shows another mode or no "
			     "journal.",
			     IF_COPY_DOES),
	[GDS_NO_DIRECT_IO] = RULE("no-direct-io", "files there cannot be read with O_DIRECT",
				  "The named file, or one in the named directory, is opened for "
				  "reading with O_DIRECT, "
				  "and statx is asked whether that is honoured.",
				  "When the files that jobs read differ from that one."),
	[GDS_BLOCK_LAYER] = RULE("block-device",
				 "a device under the filesystem has no direct route to a GPU",
				 "The mount is followed through partitions, md and device mapper. "
				 "cuFile takes NVMe "
				 "over PCIe or RDMA, ScaleFlux and NVMesh drives, and md RAID 0; "
				 "it takes no other "
				 "level, and no LVM, dm-crypt or dm-multipath.",
				 IF_COPY_DOES),
	[GDS_NO_RDMA] = RULE("no-rdma", "network storage reaches a GPU directly only over RDMA",
			     "No hardware RDMA port is active. A Lustre server that is named by a "
			     "TCP address "
			     "leaves it undecided.",
			     IF_COPY_DOES),
	[GDS_NFS_TCP] = RULE("nfs-tcp", "NFS is not mounted over RDMA", "The mount's proto option.",
			     IF_COPY_DOES),
	[GDS_NO_GPU] = RULE("no-gpu", "no GPU here can do GPUDirect Storage",
			    "There is no NVIDIA GPU, or only a GeForce, a GB10 or one that belongs "
			    "to a guest.",
			    "When the node is not meant to have one."),
	[GDS_GPU_DRIVER] = RULE("gpu-driver", "no GPU has its driver",
				"No GPU's PCI function is bound to nvidia.", "Never."),
	[GDS_PROPRIETARY] = RULE("proprietary-driver",
				 "direct routes need the open GPU driver, so reads go through the "
				 "CPU",
				 "/proc/driver/nvidia/version. The kernel will not link nvidia-fs, "
				 "which uses GPL-only "
				 "symbols, to a proprietary module. An old nvidia-fs that did load "
				 "is not reported.",
				 IF_COPY_DOES),
	[GDS_NVFS_MISSING] = RULE("nvidia-fs-missing", "nvidia-fs is not installed for this kernel",
				  "It is not loaded, and not in modules.dep. Its source in "
				  "/usr/src means that DKMS "
				  "skipped it.",
				  IF_P2PDMA_DOES),
	[GDS_NVFS_UNLOADED] = RULE("nvidia-fs-not-loaded", "nvidia-fs is not loaded",
				   "It is not in /sys/module. The kernel log is searched for the "
				   "reason.",
				   IF_P2PDMA_DOES),
	[GDS_STOCK_DRIVER] = RULE("stock-driver",
				  "the storage driver lacks the hook that nvidia-fs needs",
				  "No function whose name ends in register_nvfs_dma_ops comes from "
				  "it in /proc/kallsyms, "
				  "nor from this kernel's module files.",
				  IF_P2PDMA_DOES),
	[GDS_STALE_INITRAMFS] = RULE("stale-initramfs",
				     "the patched storage driver is on disk, but the stock one is "
				     "running",
				     "modules.symbols has the hook, and /proc/kallsyms does not.",
				     IF_P2PDMA_DOES),
	[GDS_HOOK_UNUSED] = RULE("hook-not-found",
				 "nvidia-fs has not found the storage driver's hook",
				 "The hook is in /proc/kallsyms, and the driver is not in "
				 "/proc/driver/nvidia-fs/modules.",
				 IF_P2PDMA_DOES),
	[GDS_HIDDEN] = RULE("not-given", "this process was not given something that cuFile needs",
			    "A GPU's device files and /dev/nvidia-fs0; /run/udev in a container; "
			    "for GPFS and Weka, "
			    "a uverbs device and rdma_cm.",
			    "When jobs start with other devices than this shell; check one with "
			    "--pid."),
	[GDS_P2P_KERNEL] = RULE("p2pdma-kernel", "this kernel cannot do P2PDMA for a process",
				"It is older than 6.2 and has no backport, or lacks "
				"CONFIG_PCI_P2PDMA.",
				IF_NVFS_DOES),
	[GDS_P2P_SOFTWARE] =
		RULE("p2pdma-too-old", "the GPU, its driver or libcufile is too old for P2PDMA",
		     "P2PDMA needs Ampere, driver 565 and libcufile 1.13.", IF_NVFS_DOES),
	[GDS_P2P_REGISTRY] = RULE("p2pdma-parameters",
				  "the GPU driver lacks the parameters that P2PDMA needs",
				  "RegistryDwords must set RMForceStaticBar1 and "
				  "RmForceDisableIomapWC to 1, except on Grace.",
				  IF_NVFS_DOES),
	[GDS_P2P_MULTIPATH] = RULE("p2pdma-multipath",
				   "NVMe's native multipath is in the way of P2PDMA",
				   "nvme_core.multipath is Y, or the namespace hangs off an NVMe "
				   "subsystem. Grace is exempt.",
				   IF_NVFS_DOES),
	[GDS_P2P_RAID] = RULE("p2pdma-raid", "P2PDMA does not pass through md on this kernel",
			      "An md array needs Linux 7.1, or Grace.", IF_NVFS_DOES),
	[GDS_P2P_REFUSED] = RULE("p2pdma-refused",
				 "the kernel refuses P2PDMA between a drive and its nearest GPU",
				 "The kernel's own answer, through gdr.ko. Under one switch "
				 "without ACS redirect it always "
				 "agrees, so the module is not needed there.",
				 IF_NVFS_DOES),
	[GDS_P2P_KEYS] = RULE("p2pdma-keys", "cufile.json's keys for P2PDMA disagree",
			      "From libcufile 1.16, both properties.use_pci_p2pdma and the key of "
			      "that kind of storage "
			      "must be true.",
			      "When P2PDMA is meant for other storage only."),
	[GDS_P2P_UNASKED] = RULE("p2pdma-unused",
				 "the kernel's P2PDMA is another route, which cuFile was not told "
				 "to use",
				 "nvidia-fs cannot serve an NVMe mount, and the kernel has P2PDMA.",
				 "Always."),
	[GDS_ACS] = RULE("acs-redirect",
			 "a switch port sends drive-GPU traffic up to the root complex instead of "
			 "across",
			 "As pcie.acs-redirect, between each drive and its nearest GPU.",
			 "When isolation between devices matters more than the rate, and gds "
			 "verify passes."),
	[GDS_IOMMU] = RULE("iommu", "the IOMMU translates a drive's DMA",
			   "The drive's IOMMU group is of type DMA, on an x86 host. With P2PDMA "
			   "the kernel allows "
			   "for that, and it is only information.",
			   "When gds verify passes and gds bench is fast enough."),
	[GDS_CONFIG_REJECTED] = RULE("config-rejected",
				     "cuFile refuses its configuration, and will not start",
				     "The file is read as cuFile reads it: JSON with comments, and "
				     "the types and limits of "
				     "libcufile 1.9 to 1.17.",
				     "Never."),
	[GDS_COMPAT_FORCED] = RULE("compat-forced",
				   "cuFile is told to copy everything through the CPU",
				   "force_compat_mode in cufile.json, or CUFILE_FORCE_COMPAT_MODE.",
				   "When that is meant."),
	[GDS_DENIED] = RULE("denylist", "cufile.json bars this storage from the direct routes",
			    "The mount, its type, its driver or one of its devices is on the "
			    "denylist.",
			    "When that is meant."),
	[GDS_RDMA_ADDRESSES] = RULE("rdma-addresses",
				    "cuFile's RDMA addresses do not fit this node",
				    "For GPFS, Weka and dynamic routing, rdma_dev_addr_list must "
				    "hold addresses of this "
				    "node's RDMA ports.",
				    "Never."),
	[GDS_PEER_TYPE] = RULE("rdma-peer-type",
			       "cuFile is set to register GPU memory in a way that does not work "
			       "here",
			       "For GPFS and Weka, rdma_peer_type is compared with what status "
			       "finds about peermem and dma-buf.",
			       "Never."),
};
