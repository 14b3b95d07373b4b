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
		f->caveat = "Rebuild the host's initramfs and reboot; the change then lasts.";
	else
		fix_initramfs(f, node, node->system.release.text);
	if (!f->caveat)
		f->caveat = "It takes a reboot, and then lasts.";
}

static void advise_journal(const struct rule_context *ctx, struct finding *f)
{
	f->advice = "Put data=ordered among its options in /etc/fstab, then unmount it and mount "
		    "it again; a remount is not enough.";
	list_each(mount, &ctx->evidence->gds->mounts) {
		const struct mount *m = mount->mount;

		if (!strings_have(&f->subjects, m->path))
			continue;
		if (absent(m->journal)) {
			f->advice =
				"Unmount it and give it a journal, as below. Then put data=ordered "
				"among its options in /etc/fstab, and mount it again.";
			finding_command(f, "tune2fs -O has_journal %s", m->source);
		}
		if (node_in_container(ctx->node))
			f->caveat = "That is done on the host.";
		else if (text_is(m->path, "/"))
			f->caveat = "The root filesystem needs rootflags=data=ordered on the "
				    "kernel's command line instead.";
	}
}

static void advise_missing(const struct rule_context *ctx, struct finding *f)
{
	const struct node *node = ctx->node;

	if (!known(node->storage.nvfs.source)) {
		f->advice = "Install it from NVIDIA's repository, in the version that goes with "
			    "the GPU driver, and load it:";
		fix_install(f, node, "nvidia-fs-dkms", "nvidia-fs-dkms", "nvidia-fs");
	} else {
		fix_stale_dkms(f, node, "nvidia-fs");
		f->advice = "DKMS did not build it for this kernel. Build it, read what DKMS says, "
			    "and load it:";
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
		f->advice = "It was built against another GPU driver or kernel than the one that "
			    "runs. Build it again with DKMS, then run modprobe nvidia_fs.";
	else
		fix_modprobe(f, ctx->node, "nvidia_fs");
}

static void advise_proprietary(const struct rule_context *ctx, struct finding *f)
{
	quote_load_errors(ctx, f);
	f->advice = "Install the open kernel modules of the same driver version, which need a "
		    "Turing or later GPU, reboot, and build nvidia-fs again.";
}

static void advise_unpatched(const struct rule_context *ctx, struct finding *f)
{
	f->advice = "Install the client's build that has GPUDirect Storage, and load it in place "
		    "of this one.";
	list_each(module, &f->subjects) {
		if (!text_starts(module, "nvme") && !text_is(module, "rpcrdma"))
			continue;
		f->advice = "Install the patched driver from the repository of DOCA-OFED or "
			    "MLNX_OFED, and put it in the initramfs:";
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
	f->advice = "The initramfs still holds the stock driver, or the node has not been rebooted "
		    "since the patched one came. Rebuild it:";
	rebuild_initramfs(ctx->node, f);
}

static void advise_no_access(const struct rule_context *ctx, struct finding *f)
{
	f->scope = SCOPE_PROCESS;
	if (!node_in_container(ctx->node)) {
		f->advice = "Give this user, or this job's cgroup, access to it. If the file is "
			    "missing, udev did not make it: load the module again.";
		return;
	}
	f->advice = "This is for the container runtime. Start the container with:";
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
	f->advice = "Give the GPU driver these, in place of any NVreg_RegistryDwords that it has:";
	finding_command(f, "echo %s > /etc/modprobe.d/nvidia-p2pdma.conf",
			fmt("options nvidia NVreg_RegistryDwords=\"%s%s\"", kept, needed));
	rebuild_initramfs(ctx->node, f);
}

static void advise_multipath(const struct rule_context *ctx, struct finding *f)
{
	fix_kernel_parameter(f, ctx->node, "nvme_core.multipath=N");
	f->caveat = "It takes a reboot, and then lasts. Namespaces with several paths lose their "
		    "failover, and may change names.";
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
	f->caveat =
		"It takes a reboot, and then lasts. The host's devices can then reach all memory. "
		"Switch the IOMMU off only if gds verify still fails, and never on a hypervisor.";
}

static void advise_config(const struct rule_context *ctx, struct finding *f)
{
	f->advice =
		ctx->node->storage.config.error ?
			"Correct that line, and save the file as UTF-8 without a byte order mark." :
			"Give that setting such a value, or remove it for the default. Numbers, "
			"true and false have no quotes.";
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
		unknown->advice = "Load gdr.ko, which asks the kernel, or run gdrctl gds verify.";
	else if (unknown && (cause == GDS_NO_RDMA || cause == GDS_FILESYSTEM ||
			     cause == GDS_P2P_RAID || cause == GDS_P2P_KEYS))
		unknown->advice = "gdrctl gds verify shows the route that is taken.";
	else if (unknown && cause == GDS_BLOCK_LAYER && node_in_container(ctx->node))
		unknown->advice = "cuFile needs the host's /sys too. Give the container that.";
	else if (unknown && cause == GDS_CONFIG_REJECTED)
		unknown->advice = "Jobs need to read that file: make it a regular one of under 1 "
				  "MiB, with mode 644.";
}

#define OBSTACLE_RULE(name) .id = (name), .affects = AFFECTS_GPUDIRECT, .check = check_obstacles

#define IF_COPY_SUFFICES "When a copy through the CPU is fast enough there."
#define IF_NVFS_USED "When reads go through nvidia-fs instead."
#define IF_P2PDMA_USED "Never; it is not reported while the kernel's P2PDMA does the work."

const struct rule gds_rules[NR_GDS_CAUSES + 1] = {
	[GDS_MOUNT_UNREAD] = {
		OBSTACLE_RULE("gds.mounts-unread"),
		.summary = "the mount table could not be read",
		.method = "The process's mountinfo is missing, or has a line that makes no sense.",
		.ignorable = "Never.",
	},
	[GDS_FILESYSTEM] = {
		OBSTACLE_RULE("gds.filesystem"),
		.summary = "this filesystem has no direct route to a GPU",
		.method = "Its type is none of xfs, ext4, nfs, lustre, gpfs, beegfs, scatefs and "
			  "wekafs.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "Keep the data on XFS or ext4 on NVMe, or on NFS over RDMA, Lustre, "
			  "GPFS, BeeGFS or Weka. A container needs that as a volume.",
	},
	[GDS_JOURNAL] = {
		OBSTACLE_RULE("gds.ext4-journal"),
		.summary = "ext4 has a direct route only with data=ordered in the mount table",
		.method = "The mount table lacks the option. That is a warning if the mode is in "
			  "force all the same, and a failure if /proc/fs/ext4 shows another mode "
			  "or no journal.",
		.ignorable = IF_COPY_SUFFICES,
		.advise = advise_journal,
	},
	[GDS_NO_DIRECT_IO] = {
		OBSTACLE_RULE("gds.no-direct-io"),
		.summary = "files there cannot be read with O_DIRECT",
		.method = "The named file, or one in the named directory, is opened for reading "
			  "with O_DIRECT, and statx is asked whether that is honoured.",
		.ignorable = "When the files that jobs read differ from that one.",
		.advice = "Use files that are not encrypted, journalled (chattr +j) or under "
			  "fs-verity, on a mount that allows direct I/O.",
	},
	[GDS_BLOCK_LAYER] = {
		OBSTACLE_RULE("gds.block-device"),
		.summary = "a device under the filesystem has no direct route to a GPU",
		.method = "The mount is followed through partitions, md and device mapper. cuFile "
			  "takes NVMe over PCIe or RDMA, ScaleFlux and NVMesh drives, and md RAID "
			  "0; it takes no other level, and no LVM, dm-crypt or dm-multipath.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "Keep the data on an NVMe drive, a partition of one, or an md RAID 0 of "
			  "them. NVMe over fabrics needs the RDMA transport.",
	},
	[GDS_NO_RDMA] = {
		OBSTACLE_RULE("gds.no-rdma"),
		.summary = "network storage reaches a GPU directly only over RDMA",
		.method = "No hardware RDMA port is active. A Lustre server that is named by a "
			  "TCP address leaves it undecided.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "gdrctl status says what keeps the ports down.",
	},
	[GDS_NFS_TCP] = {
		OBSTACLE_RULE("gds.nfs-tcp"),
		.summary = "NFS is not mounted over RDMA",
		.method = "The mount's proto option.",
		.ignorable = IF_COPY_SUFFICES,
		.advice = "Unmount it, and mount it with proto=rdma,port=20049, if the server "
			  "offers that. Put the same in /etc/fstab.",
	},
	[GDS_NO_GPU] = {
		OBSTACLE_RULE("gds.no-gpu"),
		.summary = "no GPU here can do GPUDirect Storage",
		.method = "There is no NVIDIA GPU, or only a GeForce, a GB10 or one that belongs "
			  "to a guest.",
		.ignorable = "When the node is not meant to have one.",
		.advise = advise_no_gpu,
	},
	[GDS_GPU_DRIVER] = {
		OBSTACLE_RULE("gds.gpu-driver"),
		.summary = "no GPU has its driver",
		.method = "No GPU's PCI function is bound to nvidia.",
		.ignorable = "Never.",
		.advice = "gdrctl status says why the driver is not bound.",
	},
	[GDS_PROPRIETARY] = {
		OBSTACLE_RULE("gds.proprietary-driver"),
		.summary = "direct routes need the open GPU driver, so reads go through the CPU",
		.method = "/proc/driver/nvidia/version. The kernel will not link nvidia-fs, which "
			  "uses GPL-only symbols, to a proprietary module. An old nvidia-fs that "
			  "did load is not reported.",
		.ignorable = IF_COPY_SUFFICES,
		.advise = advise_proprietary,
	},
	[GDS_NVFS_MISSING] = {
		OBSTACLE_RULE("gds.nvidia-fs-missing"),
		.summary = "nvidia-fs is not installed for this kernel",
		.method = "It is not loaded, and not in modules.dep. Its source in /usr/src means "
			  "that DKMS skipped it.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_missing,
	},
	[GDS_NVFS_UNLOADED] = {
		OBSTACLE_RULE("gds.nvidia-fs-not-loaded"),
		.summary = "nvidia-fs is not loaded",
		.method = "It is not in /sys/module. The kernel log is searched for the reason.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_unloaded,
	},
	[GDS_STOCK_DRIVER] = {
		OBSTACLE_RULE("gds.stock-driver"),
		.summary = "the storage driver lacks the hook that nvidia-fs needs",
		.method = "No function whose name ends in register_nvfs_dma_ops comes from it in "
			  "/proc/kallsyms, nor from this kernel's module files.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_unpatched,
	},
	[GDS_STALE_INITRAMFS] = {
		OBSTACLE_RULE("gds.stale-initramfs"),
		.summary = "the patched storage driver is on disk, but the stock one is running",
		.method = "modules.symbols has the hook, and /proc/kallsyms does not.",
		.ignorable = IF_P2PDMA_USED,
		.advise = advise_stale,
	},
	[GDS_HOOK_UNUSED] = {
		OBSTACLE_RULE("gds.hook-not-found"),
		.summary = "nvidia-fs has not found the storage driver's hook",
		.method = "The hook is in /proc/kallsyms, and the driver is not in "
			  "/proc/driver/nvidia-fs/modules.",
		.ignorable = IF_P2PDMA_USED,
		.advice = "While no job uses it, unload nvidia_fs and load it again. If the "
			  "driver is still not listed, the two speak different versions of the "
			  "hook: install an nvidia-fs and an OFED that were released together.",
	},
	[GDS_HIDDEN] = {
		OBSTACLE_RULE("gds.not-given"),
		.summary = "this process was not given something that cuFile needs",
		.method = "A GPU's device files and /dev/nvidia-fs0; /run/udev in a container; "
			  "for GPFS and Weka, a uverbs device and rdma_cm.",
		.ignorable = "When jobs start with other devices than this shell; check one with "
			     "--pid.",
		.advise = advise_no_access,
	},
	[GDS_P2P_KERNEL] = {
		OBSTACLE_RULE("gds.p2pdma-kernel"),
		.summary = "this kernel cannot do P2PDMA for a process",
		.method = "It is older than 6.2 and has no backport, or lacks CONFIG_PCI_P2PDMA.",
		.ignorable = IF_NVFS_USED,
		.advice = "Boot a kernel of 6.2 or later that has CONFIG_PCI_P2PDMA, or use "
			  "nvidia-fs.",
	},
	[GDS_P2P_SOFTWARE] = {
		OBSTACLE_RULE("gds.p2pdma-too-old"),
		.summary = "the GPU, its driver or libcufile is too old for P2PDMA",
		.method = "P2PDMA needs Ampere, driver 565 and libcufile 1.13.",
		.ignorable = IF_NVFS_USED,
		.advice = "Upgrade what is named, or use nvidia-fs.",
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
		.summary = "NVMe's native multipath is in the way of P2PDMA",
		.method = "nvme_core.multipath is Y, or the namespace hangs off an NVMe "
			  "subsystem. Grace is exempt.",
		.ignorable = IF_NVFS_USED,
		.advise = advise_multipath,
	},
	[GDS_P2P_RAID] = {
		OBSTACLE_RULE("gds.p2pdma-raid"),
		.summary = "P2PDMA does not pass through md on this kernel",
		.method = "An md array needs Linux 7.1, or Grace.",
		.ignorable = IF_NVFS_USED,
		.advice = "Use the drives singly, Linux 7.1 or later, or nvidia-fs.",
	},
	[GDS_P2P_REFUSED] = {
		OBSTACLE_RULE("gds.p2pdma-refused"),
		.summary = "the kernel refuses P2PDMA between a drive and its nearest GPU",
		.method = "The kernel's own answer, through gdr.ko. Under one switch without ACS "
			  "redirect it always agrees, so the module is not needed there.",
		.ignorable = IF_NVFS_USED,
		.advice = "Use a drive under the same PCIe switch as the GPU, with ACS redirect "
			  "off there; gdrctl topo shows the pairs. nvidia-fs does not ask the "
			  "kernel.",
	},
	[GDS_P2P_KEYS] = {
		OBSTACLE_RULE("gds.p2pdma-keys"),
		.summary = "cufile.json's keys for P2PDMA disagree",
		.method = "From libcufile 1.16, both properties.use_pci_p2pdma and the key of "
			  "that kind of storage must be true.",
		.ignorable = "When P2PDMA is meant for other storage only.",
		.advice = "Set both to true in cufile.json for P2PDMA, or both to false.",
	},
	[GDS_P2P_UNASKED] = {
		OBSTACLE_RULE("gds.p2pdma-unused"),
		.summary = "the kernel's P2PDMA is another route, which cuFile was not told to use",
		.method = "nvidia-fs cannot serve an NVMe mount, and the kernel has P2PDMA.",
		.ignorable = "Always.",
		.advice = "To do without nvidia-fs and patched drivers, set it to true in "
			  "cufile.json, and run this check again.",
	},
	[GDS_ACS] = {
		OBSTACLE_RULE("gds.acs-redirect"),
		.summary = "a switch port sends drive-GPU traffic up to the root complex instead "
			   "of across",
		.method = "As pcie.acs-redirect, between each drive and its nearest GPU.",
		.ignorable = "When isolation between devices matters more than the rate, and gds "
			     "verify passes.",
		.advise = advise_acs,
	},
	[GDS_IOMMU] = {
		OBSTACLE_RULE("gds.iommu"),
		.summary = "the IOMMU translates a drive's DMA",
		.method = "The drive's IOMMU group is of type DMA, on an x86 host. With P2PDMA "
			  "the kernel allows for that, and it is only information.",
		.ignorable = "When gds verify passes and gds bench is fast enough.",
		.advise = advise_iommu,
	},
	[GDS_CONFIG_REJECTED] = {
		OBSTACLE_RULE("gds.config-rejected"),
		.summary = "cuFile refuses its configuration, and will not start",
		.method = "The file is read as cuFile reads it: JSON with comments, and the types "
			  "and limits of libcufile 1.9 to 1.17.",
		.ignorable = "Never.",
		.advise = advise_config,
	},
	[GDS_COMPAT_FORCED] = {
		OBSTACLE_RULE("gds.compat-forced"),
		.summary = "cuFile is told to copy everything through the CPU",
		.method = "force_compat_mode in cufile.json, or CUFILE_FORCE_COMPAT_MODE.",
		.ignorable = "When that is meant.",
		.advice = "Set it to false there.",
	},
	[GDS_DENIED] = {
		OBSTACLE_RULE("gds.denylist"),
		.summary = "cufile.json bars this storage from the direct routes",
		.method = "The mount, its type, its driver or one of its devices is on the "
			  "denylist.",
		.ignorable = "When that is meant.",
		.advice = "Take it off that list, unless it was put there for a reason.",
	},
	[GDS_RDMA_ADDRESSES] = {
		OBSTACLE_RULE("gds.rdma-addresses"),
		.summary = "cuFile's RDMA addresses do not fit this node",
		.method = "For GPFS, Weka and dynamic routing, rdma_dev_addr_list must hold "
			  "addresses of this node's RDMA ports.",
		.ignorable = "Never.",
		.advice = "List this node's own IPoIB or RoCE addresses there. A cufile.json that "
			  "was copied from another node has that node's.",
	},
	[GDS_PEER_TYPE] = {
		OBSTACLE_RULE("gds.rdma-peer-type"),
		.summary = "cuFile is set to register GPU memory in a way that does not work here",
		.method = "For GPFS and Weka, rdma_peer_type is compared with what status finds "
			  "about peermem and dma-buf.",
		.ignorable = "Never.",
		.advice = "Set properties.rdma_peer_type to the way that gdrctl status shows as "
			  "working, peer_mem or dmabuf, or repair this one.",
	},
};
