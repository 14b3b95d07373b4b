// SPDX-License-Identifier: GPL-2.0
/* Findings for the obstacles between storage and a GPU, which analysis/gds/predict.c finds. */
#include "analysis/modules/loading.h"
#include "rules/fix.h"
#include "rules/fix_loading.h"
#include "rules/rule.h"

/* Indexed by enum gds_cause. */
extern const struct rule gds_rules[];

static void rebuild_initramfs(const struct node *node, struct finding *f)
{
	if (node_in_container(node) || node_distro(node) == DISTRO_OTHER)
		f->caveat = "Rebuild the host's initramfs and reboot. The change is permanent.";
	else
		fix_initramfs(f, node, node->system.release.text);
	if (!f->caveat)
		f->caveat = "The change is permanent, and takes effect after a reboot.";
}

static void advise_journal(const struct rule_context *ctx, struct finding *f)
{
	f->advice = "Add data=ordered to the filesystem's options in /etc/fstab. Then unmount it "
		    "and mount it again; a remount is not enough.";
	list_each(mount, &ctx->evidence->gds->mounts) {
		const struct mount *m = mount->mount;

		if (!strings_have(&f->subjects, m->path))
			continue;
		if (absent(m->journal)) {
			f->advice = "Unmount the filesystem and add a journal with the command "
				    "below. Then add data=ordered to its options in /etc/fstab, "
				    "and mount it again.";
			finding_command(f, "tune2fs -O has_journal %s", m->source);
		}
		if (node_in_container(ctx->node))
			f->caveat = "Do this on the host.";
		else if (text_is(m->path, "/"))
			f->caveat = "The root filesystem needs rootflags=data=ordered on the "
				    "kernel's command line instead.";
	}
}

static void advise_missing(const struct rule_context *ctx, struct finding *f)
{
	const struct node *node = ctx->node;

	if (!known(node->storage.nvfs.source)) {
		f->advice = "Install nvidia-fs from NVIDIA's repository, in the version that "
			    "matches the GPU driver, and load it:";
		fix_install(f, node, "nvidia-fs-dkms", "nvidia-fs-dkms", "nvidia-fs");
	} else {
		fix_stale_dkms(f, node, "nvidia-fs");
		f->advice = "DKMS did not build nvidia-fs for this kernel. Build it, check the "
			    "output for errors, and load it:";
		finding_command(f, "dkms autoinstall -k %s",
				release_or_placeholder(node->system.release.text));
	}
	finding_command(f, "modprobe nvidia_fs");
}

static void quote_load_errors(const struct rule_context *ctx, struct finding *f)
{
	list_each(line, &ctx->node->host.log[LOG_NVFS_REFUSED])
		finding_evidence(f, "the kernel log says: %s", line);
}

static void advise_unloaded(const struct rule_context *ctx, struct finding *f)
{
	struct load_forecast forecast = load_predict(ctx->node, &ctx->node->installed, "nvidia_fs");

	quote_load_errors(ctx, f);
	if (forecast.cause > LOAD_NOT_INSTALLED)
		fix_load(f, ctx->node, &forecast);
	else if (ctx->node->host.log[LOG_NVFS_REFUSED].len)
		f->advice = "nvidia-fs was built for a different GPU driver or kernel than the "
			    "running one. Rebuild it with DKMS, then run modprobe nvidia_fs.";
	else
		fix_modprobe(f, ctx->node, "nvidia_fs");
}

static void advise_proprietary(const struct rule_context *ctx, struct finding *f)
{
	quote_load_errors(ctx, f);
	f->advice = "Install the open kernel modules of the same driver version (they need a "
		    "Turing or later GPU). Then reboot, and rebuild nvidia-fs.";
}

static void advise_unpatched(const struct rule_context *ctx, struct finding *f)
{
	f->advice = "Install a build of the storage client that supports GPUDirect Storage, and "
		    "load it instead of this one.";
	list_each(module, &f->subjects) {
		if (!text_starts(module, "nvme") && !text_is(module, "rpcrdma"))
			continue;
		f->advice = "Install the patched driver from the DOCA-OFED or MLNX_OFED "
			    "repository, and rebuild the initramfs:";
		if (text_is(module, "rpcrdma"))
			fix_install(f, ctx->node, "mlnx-nfsrdma-dkms", "kmod-mlnx-nfsrdma",
				    "mlnx-nfsrdma-kmp-default");
		else
			fix_install(f, ctx->node, "mlnx-nvme-dkms", "kmod-mlnx-nvme",
				    "mlnx-nvme-kmp-default");
		rebuild_initramfs(ctx->node, f);
	}
}

static void advise_stale(const struct rule_context *ctx, struct finding *f)
{
	f->advice = "The initramfs still has the unpatched driver, or the node has not been "
		    "rebooted since the patched one was installed. Rebuild the initramfs:";
	rebuild_initramfs(ctx->node, f);
}

static void advise_no_access(const struct rule_context *ctx, struct finding *f)
{
	f->scope = SCOPE_PROCESS;
	if (!node_in_container(ctx->node)) {
		f->advice = "Give this user, or this job's cgroup, access to the device file. If "
			    "the file is missing, udev did not create it: reload the module.";
		return;
	}
	f->advice = "Start the container with:";
	list_each(subject, &f->subjects)
		if (text_is(subject, "/run/udev"))
			finding_command(f, "--volume /run/udev:/run/udev:ro");
		else if (text_starts(subject, "/dev/infiniband"))
			finding_command(f, "--device /dev/infiniband");
		else
			finding_command(f, *subject == '/' ? "--env NVIDIA_GDS=enabled" :
							     "--gpus all");
}

static void advise_registry(const struct rule_context *ctx, struct finding *f)
{
	strings others = text_split(ctx->node->storage.registry.text, "\"; ");
	const char *needed = "RMForceStaticBar1=1;RmForceDisableIomapWC=1;", *kept = "";

	list_each(pair, &others) {
		bool replaced = strcasestr(pair, "ForceStaticBar1");

		/* A newline would start another modprobe directive, which could run commands. */
		if (!replaced && !strcasestr(pair, "ForceDisableIomapWC") &&
		    text_is_name(pair, "_="))
			kept = fmt("%s%s;", kept, pair);
	}
	f->advice = "Set these GPU driver parameters, in place of any existing "
		    "NVreg_RegistryDwords option:";
	finding_command(f, "echo %s > /etc/modprobe.d/nvidia-p2pdma.conf",
			fmt("options nvidia NVreg_RegistryDwords=\"%s%s\"", kept, needed));
	rebuild_initramfs(ctx->node, f);
}

static void advise_multipath(const struct rule_context *ctx, struct finding *f)
{
	fix_kernel_parameter(f, ctx->node, "nvme_core.multipath=N");
	f->caveat = "The change is permanent, and takes effect after a reboot. NVMe namespaces "
		    "with several paths lose failover, and their names may change.";
}

static void advise_acs(const struct rule_context *ctx, struct finding *f)
{
	list_each(bridge, &ctx->node->pci)
		if (strings_have(&f->subjects, bridge->bdf))
			fix_acs(ctx->node, f, bridge);
}

static void advise_iommu(const struct rule_context *ctx, struct finding *f)
{
	fix_kernel_parameter(f, ctx->node, "iommu=pt");
	f->caveat = "The change is permanent, and takes effect after a reboot. The host's devices "
		    "can then access all memory. Turn the IOMMU off only if gdrctl gds verify "
		    "still fails, and never on a hypervisor.";
}

static void advise_config(const struct rule_context *ctx, struct finding *f)
{
	f->advice =
		ctx->node->storage.config.error ?
			"Correct that line, and save the file as UTF-8 without a byte order mark." :
			"Give that setting a valid value, or remove it to use the default. Write "
			"numbers, true and false without quotes.";
}

static void advise_no_gpu(const struct rule_context *ctx, struct finding *f)
{
	f->at_best = VERDICT_UNSUPPORTED;
}

static void report_obstacles(struct rule_context *ctx, enum gds_cause cause,
			     const gds_obstacles *list, const char *mount)
{
	list_each(obstacle, list) {
		const char *subject = obstacle->subject ? obstacle->subject : mount;

		if (obstacle->cause != cause)
			continue;
		if (obstacle->severity == SEV_UNKNOWN)
			report_unread(ctx, subject, obstacle->seen, obstacle->unread);
		else
			finding_evidence(report(ctx, obstacle->severity, subject), "%s",
					 obstacle->seen);
	}
}

static void check_obstacles(struct rule_context *ctx)
{
	const struct gds_plan *plan = ctx->evidence->gds;
	enum gds_cause cause = (enum gds_cause)(ctx->rule - gds_rules);
	struct finding *unknown;

	if (!plan)
		return;
	report_obstacles(ctx, cause, &plan->obstacles, NULL);
	list_each(mount, &plan->mounts)
		report_obstacles(ctx, cause, &mount->obstacles, mount->mount->path);
	for (int severity = SEV_INFO; severity <= SEV_FAIL; severity++) {
		struct finding *f = ctx->found[severity];

		if (!f || severity == SEV_UNKNOWN)
			continue;
		f->advice = ctx->rule->advice;
		if (ctx->rule->advise)
			ctx->rule->advise(ctx, f);
	}
	/* An info finding is printed as one line, so put its evidence in the summary. */
	if (ctx->found[SEV_INFO])
		ctx->found[SEV_INFO]->summary = fmt("%s: %s", ctx->rule->summary,
						    ctx->found[SEV_INFO]->evidence.at[0]);
	unknown = ctx->found[SEV_UNKNOWN];
	if (unknown && cause == GDS_P2P_REFUSED && ctx->node->live && !ctx->node->module.loaded)
		unknown->advice =
			"Load gdr.ko so that gdrctl can ask the kernel, or run gdrctl gds verify.";
	else if (unknown && (cause == GDS_NO_RDMA || cause == GDS_FILESYSTEM ||
			     cause == GDS_P2P_RAID || cause == GDS_P2P_KEYS))
		unknown->advice = "Run gdrctl gds verify to see which route reads take.";
	else if (unknown && cause == GDS_BLOCK_LAYER && node_in_container(ctx->node))
		unknown->advice = "Mount the host's /sys in the container. cuFile needs it too.";
	else if (unknown && cause == GDS_CONFIG_REJECTED)
		unknown->advice = "Jobs must be able to read that file. Make it a regular file, "
				  "smaller than 1 MiB, with mode 644.";
}

#define OBSTACLE_RULE(name) .id = (name), .affects = AFFECTS_GPUDIRECT, .check = check_obstacles

#define IF_COPY_SUFFICES "When copying through the CPU is fast enough for this storage."
#define IF_NVFS_USED "When reads go through nvidia-fs instead."
#define IF_P2PDMA_USED "Never. It is not reported when reads use the kernel's P2PDMA instead."

const struct rule gds_rules[NR_GDS_CAUSES + 1] = {
	[GDS_MOUNT_UNREAD] = {
		OBSTACLE_RULE("gds.mounts-unread"),
		.summary = "the mount table could not be read",
		.method = "The process's mountinfo file is missing, or has a malformed line.",
		.ignorable = "Never.",
	},
	[GDS_FILESYSTEM] = {
		OBSTACLE_RULE("gds.filesystem"),
		.summary = "this filesystem has no direct route to a GPU",
		.method = "The filesystem's type is not xfs, ext4, nfs, lustre, gpfs, beegfs, "
			  "scatefs or wekafs.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "Keep the data on XFS or ext4 on NVMe, or on NFS over RDMA, Lustre, "
			  "GPFS, BeeGFS or Weka. In a container, mount that storage as a volume.",
	},
	[GDS_JOURNAL] = {
		OBSTACLE_RULE("gds.ext4-journal"),
		.summary = "ext4 has a direct route only with data=ordered in the mount table",
		.method = "The mount table does not show data=ordered. It is a warning if ext4 "
			  "uses that mode anyway, and a failure if /proc/fs/ext4 shows another "
			  "mode or no journal.",
		.ignorable = IF_COPY_SUFFICES,
		.advise = advise_journal,
	},
	[GDS_NO_DIRECT_IO] = {
		OBSTACLE_RULE("gds.no-direct-io"),
		.summary = "files on this mount cannot be read with O_DIRECT",
		.method = "gdrctl opens the given file, or a file in the given directory, with "
			  "O_DIRECT. It then asks statx whether direct I/O is really supported.",
		.ignorable = "When jobs read other files than the one tested.",
		.advice = "Use files that are not encrypted, journalled (chattr +j) or under "
			  "fs-verity, on a mount that allows direct I/O.",
	},
	[GDS_BLOCK_LAYER] = {
		OBSTACLE_RULE("gds.block-device"),
		.summary = "a device under the filesystem has no direct route to a GPU",
		.method = "gdrctl follows the mount through partitions, md and device mapper. "
			  "cuFile supports NVMe over PCIe or RDMA, ScaleFlux and NVMesh drives, "
			  "and md RAID 0. It does not support other RAID levels, LVM, dm-crypt or "
			  "dm-multipath.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "Keep the data on an NVMe drive, a partition of one, or an md RAID 0 of "
			  "them. NVMe over fabrics needs the RDMA transport.",
	},
	[GDS_NO_RDMA] = {
		OBSTACLE_RULE("gds.no-rdma"),
		.summary = "network storage reaches a GPU directly only over RDMA",
		.method = "No hardware RDMA port is active. If a Lustre server has a TCP address, "
			  "the result is unknown.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "Run gdrctl status to see why the ports are down.",
	},
	[GDS_NFS_TCP] = {
		OBSTACLE_RULE("gds.nfs-tcp"),
		.summary = "NFS is not mounted over RDMA",
		.method = "The mount's proto option does not select RDMA.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "If the server supports NFS over RDMA, unmount the filesystem and mount "
			  "it with proto=rdma,port=20049. Add the same options to /etc/fstab.",
	},
	[GDS_NO_GPU] = {
		OBSTACLE_RULE("gds.no-gpu"),
		.summary = "no GPU on this node supports GPUDirect Storage",
		.method = "There is no NVIDIA GPU, or only a GeForce, a GB10 or a GPU that is "
			  "passed through to a guest.",
		.ignorable = "When the node is not meant to have such a GPU.",
		.advise = advise_no_gpu,
	},
	[GDS_GPU_DRIVER] = {
		OBSTACLE_RULE("gds.gpu-driver"),
		.summary = "no GPU is bound to the nvidia driver",
		.method = "No GPU's PCI function is bound to nvidia.",
		.ignorable = "Never.",
		.advice = "Run gdrctl status to see why the driver is not bound.",
	},
	[GDS_PROPRIETARY] = {
		OBSTACLE_RULE("gds.proprietary-driver"),
		.summary = "direct routes need the open GPU driver, so reads go through the CPU",
		.method = "/proc/driver/nvidia/version shows the proprietary driver. nvidia-fs "
			  "uses GPL-only symbols, so the kernel will not link it to a proprietary "
			  "module. Nothing is reported if an older nvidia-fs did load.",
		.ignorable = IF_COPY_SUFFICES,
		.advise = advise_proprietary,
	},
	[GDS_NVFS_MISSING] = {
		OBSTACLE_RULE("gds.nvidia-fs-missing"),
		.summary = "nvidia-fs is not installed for this kernel",
		.method = "nvidia-fs is not loaded, and not in modules.dep. If its source is in "
			  "/usr/src, DKMS skipped this kernel.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_missing,
	},
	[GDS_NVFS_UNLOADED] = {
		OBSTACLE_RULE("gds.nvidia-fs-not-loaded"),
		.summary = "nvidia-fs is not loaded",
		.method = "nvidia_fs is not in /sys/module. gdrctl searches the kernel log for the "
			  "reason.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_unloaded,
	},
	[GDS_UNPATCHED_DRIVER] = {
		OBSTACLE_RULE("gds.stock-driver"),
		.summary = "the storage driver lacks the hook that nvidia-fs needs",
		.method = "The driver has no function whose name ends in register_nvfs_dma_ops, "
			  "either in /proc/kallsyms or in this kernel's module files.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_unpatched,
	},
	[GDS_STALE_INITRAMFS] = {
		OBSTACLE_RULE("gds.stale-initramfs"),
		.summary = "the patched storage driver is on disk, but the unpatched one is "
			   "running",
		.method = "The nvidia-fs hook is in modules.symbols, but not in /proc/kallsyms.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_stale,
	},
	[GDS_HOOK_UNUSED] = {
		OBSTACLE_RULE("gds.hook-not-found"),
		.summary = "nvidia-fs has not found the storage driver's hook",
		.method = "The hook is in /proc/kallsyms, but the driver is not in "
			  "/proc/driver/nvidia-fs/modules.",
		.ignorable = IF_P2PDMA_USED,
		.advice = "Reload nvidia_fs while no job is using it. If the driver is still not "
			  "listed, the two use different versions of the hook. In that case, "
			  "install releases of nvidia-fs and OFED that came out together.",
	},
	[GDS_NO_ACCESS] = {
		OBSTACLE_RULE("gds.not-given"),
		.summary = "this process has no access to something that cuFile needs",
		.method = "gdrctl checks access to the GPU's device files and /dev/nvidia-fs0. In "
			  "a container it also checks /run/udev. For GPFS and Weka it also checks "
			  "a uverbs device and rdma_cm.",
		.ignorable = "When jobs get different devices than this shell. Check a running job "
			     "with --pid.",
		.advise = advise_no_access,
	},
	[GDS_P2P_KERNEL] = {
		OBSTACLE_RULE("gds.p2pdma-kernel"),
		.summary = "this kernel does not support P2PDMA from user space",
		.method = "The kernel is older than 6.2 and has no backport, or lacks "
			  "CONFIG_PCI_P2PDMA.",
		.ignorable = IF_NVFS_USED,
		.advice = "Boot Linux 6.2 or later with CONFIG_PCI_P2PDMA, or use nvidia-fs.",
	},
	[GDS_P2P_SOFTWARE] = {
		OBSTACLE_RULE("gds.p2pdma-too-old"),
		.summary = "the GPU, its driver or libcufile is too old for P2PDMA",
		.method = "P2PDMA needs at least an Ampere GPU, driver 565 and libcufile 1.13.",
		.ignorable = IF_NVFS_USED,
		.advice = "Upgrade the component that is too old, or use nvidia-fs.",
	},
	[GDS_P2P_REGISTRY] = {
		OBSTACLE_RULE("gds.p2pdma-parameters"),
		.summary = "the GPU driver lacks the parameters that P2PDMA needs",
		.method = "RegistryDwords must set RMForceStaticBar1 and RmForceDisableIomapWC to "
			  "1, except on Grace.",
		.ignorable = IF_NVFS_USED,
		.advise = advise_registry,
	},
	[GDS_P2P_MULTIPATH] = {
		OBSTACLE_RULE("gds.p2pdma-multipath"),
		.summary = "NVMe native multipath prevents P2PDMA",
		.method = "nvme_core.multipath is Y, or the namespace's parent is an NVMe "
			  "subsystem. This does not apply to Grace.",
		.ignorable = IF_NVFS_USED,
		.advise = advise_multipath,
	},
	[GDS_P2P_RAID] = {
		OBSTACLE_RULE("gds.p2pdma-raid"),
		.summary = "P2PDMA does not work with md RAID on this kernel",
		.method = "P2PDMA on an md array needs Linux 7.1 or later, or Grace.",
		.ignorable = IF_NVFS_USED,
		.advice = "Use the drives without RAID, upgrade to Linux 7.1 or later, or use "
			  "nvidia-fs.",
	},
	[GDS_P2P_REFUSED] = {
		OBSTACLE_RULE("gds.p2pdma-refused"),
		.summary = "the kernel refuses P2PDMA between a drive and its nearest GPU",
		.method = "gdrctl asks the kernel through gdr.ko. The kernel always allows P2PDMA "
			  "under one switch without ACS redirect, so gdr.ko is not needed in that "
			  "case.",
		.ignorable = IF_NVFS_USED,
		.advice = "Use a drive under the same PCIe switch as the GPU, with ACS redirect "
			  "off. gdrctl topo shows the pairs. Or use nvidia-fs, which does not need "
			  "the kernel's approval.",
	},
	[GDS_P2P_KEYS] = {
		OBSTACLE_RULE("gds.p2pdma-keys"),
		.summary = "the P2PDMA settings in cufile.json disagree",
		.method = "In libcufile 1.16 and later, both properties.use_pci_p2pdma and the key "
			  "for that type of storage must be true.",
		.ignorable = "When P2PDMA is meant for other storage only.",
		.advice = "In cufile.json, set both keys to true to use P2PDMA, or both to false.",
	},
	[GDS_P2P_NOT_ENABLED] = {
		OBSTACLE_RULE("gds.p2pdma-unused"),
		.summary = "cuFile is not configured to try the kernel's P2PDMA",
		.method = "nvidia-fs does not work for an NVMe mount, and the kernel has P2PDMA.",
		.ignorable = "Always.",
		.advice = "P2PDMA needs neither nvidia-fs nor patched drivers. To try it, set "
			  "properties.use_pci_p2pdma to true in cufile.json, and run this check "
			  "again.",
	},
	[GDS_ACS] = {
		OBSTACLE_RULE("gds.acs-redirect"),
		.summary = "ACS on a switch port redirects drive-GPU traffic through the root "
			   "complex",
		.method = "The same check as pcie.acs-redirect, between each drive and its nearest "
			  "GPU.",
		.ignorable = "When isolation between devices matters more than bandwidth, and "
			     "gdrctl gds verify passes.",
		.advise = advise_acs,
	},
	[GDS_IOMMU] = {
		OBSTACLE_RULE("gds.iommu"),
		.summary = "the IOMMU translates a drive's DMA",
		.method = "The drive's IOMMU group is of type DMA, on an x86 host. The kernel's "
			  "P2PDMA handles translation, so with P2PDMA this is only information.",
		.ignorable = "When gds verify passes and gds bench is fast enough.",
		.advise = advise_iommu,
	},
	[GDS_CONFIG_REJECTED] = {
		OBSTACLE_RULE("gds.config-rejected"),
		.summary = "cuFile rejects its configuration, and will not start",
		.method = "gdrctl parses the file as cuFile does: as JSON with comments, with the "
			  "types and limits of libcufile 1.9 to 1.17.",
		.ignorable = "Never.",
		.advise = advise_config,
	},
	[GDS_COMPAT_FORCED] = {
		OBSTACLE_RULE("gds.compat-forced"),
		.summary = "cuFile is configured to copy everything through the CPU",
		.method = "force_compat_mode is true in cufile.json, or CUFILE_FORCE_COMPAT_MODE "
			  "turns it on.",
		.ignorable = "When the setting is intentional.",
		.advice = "Change that setting to false.",
	},
	[GDS_DENIED] = {
		OBSTACLE_RULE("gds.denylist"),
		.summary = "the denylist in cufile.json blocks direct routes for this storage",
		.method = "The mount, its type, its driver or one of its devices is on the "
			  "denylist.",
		.ignorable = "When the setting is intentional.",
		.advice = "Remove the entry from the denylist, unless it is intentional.",
	},
	[GDS_RDMA_ADDRESSES] = {
		OBSTACLE_RULE("gds.rdma-addresses"),
		.summary = "cuFile's RDMA addresses do not match this node",
		.method = "For GPFS, Weka and dynamic routing, rdma_dev_addr_list must contain "
			  "addresses of this node's RDMA ports.",
		.ignorable = "Never.",
		.advice = "List this node's own IPoIB or RoCE addresses in rdma_dev_addr_list. A "
			  "cufile.json copied from another node has that node's addresses.",
	},
	[GDS_PEER_TYPE] = {
		OBSTACLE_RULE("gds.rdma-peer-type"),
		.summary = "cuFile is set to a registration method that does not work on this node",
		.method = "For GPFS and Weka, rdma_peer_type is compared with what status finds "
			  "about peermem and dma-buf.",
		.ignorable = "Never.",
		.advice = "Set properties.rdma_peer_type to the method that gdrctl status shows as "
			  "working (peer_mem or dmabuf), or fix the configured method.",
	},
};
