// SPDX-License-Identifier: GPL-2.0
#include "rules/gds_fix.h"

#include "analysis/loading.h"

static const char *release(const struct node *node)
{
	return text_shell(known(node->system.release) ? node->system.release.text : "RELEASE");
}

static void rebuild_initramfs(const struct node *node, struct finding *f)
{
	if (node_in_container(node) || node_distro(node) == DISTRO_OTHER)
		f->caveat = "Rebuild the host's initramfs and reboot; the change then lasts.";
	else if (node_distro(node) == DISTRO_DEBIAN)
		finding_command(f, "update-initramfs -u -k %s", release(node));
	else
		finding_command(f, "dracut -f --kver %s", release(node));
	if (!f->caveat)
		f->caveat = "It takes a reboot, and then lasts.";
}

static void advise_journal(const struct inquiry *q, struct finding *f)
{
	f->advice = "Put data=ordered among its options in /etc/fstab, then unmount it and mount "
		    "it again; a remount is not enough.";
	list_each(mount, &q->evidence->gds->mounts) {
		const struct mount *m = mount->mount;

		if (!strings_have(&f->subjects, m->path))
			continue;
		if (absent(m->journal)) {
			f->advice = "Unmount it and give it a journal, as below. Then put "
				    "data=ordered among its options in /etc/fstab, and mount it "
				    "again.";
			finding_command(f, "tune2fs -O has_journal %s", text_shell(m->source));
		}
		if (node_in_container(q->node))
			f->caveat = "That is done on the host.";
		else if (text_is(m->path, "/"))
			f->caveat = "The root filesystem needs rootflags=data=ordered on the "
				    "kernel's "
				    "command line instead.";
	}
}

static void advise_missing(const struct inquiry *q, struct finding *f)
{
	const struct node *node = q->node;

	if (!known(node->storage.nvfs.source)) {
		f->advice = "Install it from NVIDIA's repository, in the version that goes with "
			    "the "
			    "GPU driver, and load it:";
		fix_install(f, node, "nvidia-fs-dkms", "nvidia-fs-dkms", "nvidia-fs");
	} else {
		fix_stale_dkms(f, node, "nvidia-fs");
		f->advice = "DKMS did not build it for this kernel. Build it, read what DKMS says, "
			    "and load it:";
		finding_command(f, "dkms autoinstall -k %s", release(node));
	}
	finding_command(f, "modprobe nvidia_fs");
}

static void quote_refusals(const struct inquiry *q, struct finding *f)
{
	list_each(line, &q->node->host.log[LOG_NVFS_REFUSED])
		finding_evidence(f, "the kernel log says: %s", line);
}

static void advise_unloaded(const struct inquiry *q, struct finding *f)
{
	struct load_forecast forecast = load_foresee(q->node, &q->node->installed, "nvidia_fs");

	quote_refusals(q, f);
	if (forecast.cause > LOAD_NOT_INSTALLED)
		fix_load(f, q->node, &forecast);
	else if (q->node->host.log[LOG_NVFS_REFUSED].len)
		f->advice = "It was built against another GPU driver or kernel than the one that "
			    "runs. Build it again with DKMS, then run modprobe nvidia_fs.";
	else
		fix_modprobe(f, q->node, "nvidia_fs");
}

static void advise_proprietary(const struct inquiry *q, struct finding *f)
{
	quote_refusals(q, f);
	f->advice = "Install the open kernel modules of the same driver version, which need a "
		    "Turing "
		    "or later GPU, reboot, and build nvidia-fs again.";
}

static void advise_stock(const struct inquiry *q, struct finding *f)
{
	f->advice = "Install the client's build that has GPUDirect Storage, and load it in place "
		    "of "
		    "this one.";
	list_each(module, &f->subjects) {
		if (!text_starts(module, "nvme") && !text_is(module, "rpcrdma"))
			continue;
		f->advice = "Install the patched driver from the repository of DOCA-OFED or "
			    "MLNX_OFED, and put it in the initramfs:";
		if (text_is(module, "rpcrdma"))
			fix_install(f, q->node, "mlnx-nfsrdma-dkms", "kmod-mlnx-nfsrdma",
				    "mlnx-nfsrdma-kmp-default");
		else
			fix_install(f, q->node, "mlnx-nvme-dkms", "kmod-mlnx-nvme",
				    "mlnx-nvme-kmp-default");
		rebuild_initramfs(q->node, f);
	}
}

static void advise_stale(const struct inquiry *q, struct finding *f)
{
	f->advice = "The initramfs still holds the stock driver, or the node has not been rebooted "
		    "since the patched one came. Rebuild it:";
	rebuild_initramfs(q->node, f);
}

static void advise_hidden(const struct inquiry *q, struct finding *f)
{
	f->scope = SCOPE_PROCESS;
	if (!node_in_container(q->node)) {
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

static void advise_registry(const struct inquiry *q, struct finding *f)
{
	strings others = text_split(q->node->storage.registry.text, "\"; ");
	const char *kept = "";

	list_each(pair, &others)
		if (!strcasestr(pair, "ForceStaticBar1") && !strcasestr(pair, "ForceDisableIomapW"
									      "C"))
			kept = fmt("%s%s;", kept, pair);
	f->advice = "Give the GPU driver these, in place of any NVreg_RegistryDwords that it has:";
	finding_command(f, "echo %s > /etc/modprobe.d/nvidia-p2pdma.conf",
			text_shell(fmt("options nvidia "
				       "NVreg_RegistryDwords=\"%sRMForceStaticBar1=1;"
				       "RmForceDisableIomapWC=1;\"",
				       kept)));
	rebuild_initramfs(q->node, f);
}

static void advise_multipath(const struct inquiry *q, struct finding *f)
{
	fix_kernel_parameter(f, q->node, "nvme_core.multipath=N");
	f->caveat = "It takes a reboot, and then lasts. Namespaces with several paths lose their "
		    "failover, and may change names.";
}

static void advise_acs(const struct inquiry *q, struct finding *f)
{
	list_each(bridge, &q->node->pci)
		if (strings_have(&f->subjects, bridge->bdf))
			fix_acs(q->node, f, bridge);
}

static void advise_iommu(const struct inquiry *q, struct finding *f)
{
	fix_kernel_parameter(f, q->node, "iommu=pt");
	f->caveat = "It takes a reboot, and then lasts. The host's devices can then reach all "
		    "memory. "
		    "Switch the IOMMU off only if gds verify still fails, and never on a "
		    "hypervisor.";
}

static void advise_config(const struct inquiry *q, struct finding *f)
{
	f->advice = q->node->storage.config.error ? "Correct that line, and save the file as UTF-8 "
						    "without a byte order mark." :
						    "Give that setting such a value, or remove it "
						    "for the default. Numbers, true and false have "
						    "no quotes.";
}

static void advise_no_gpu(const struct inquiry *q, struct finding *f)
{
	f->at_best = VERDICT_UNSUPPORTED;
}

static const struct {
	const char *text;
	void (*advise)(const struct inquiry *q, struct finding *f);
} fixes[NR_GDS_CAUSES] = {
	[GDS_FILESYSTEM] = { "Keep the data on XFS or ext4 on NVMe, or on NFS over RDMA, Lustre, "
			     "GPFS, "
			     "BeeGFS or Weka. A container needs that as a volume." },
	[GDS_JOURNAL] = { .advise = advise_journal },
	[GDS_NO_DIRECT_IO] = { "Use files that are not encrypted, journalled (chattr +j) or under "
			       "fs-verity, on a mount that allows direct I/O." },
	[GDS_BLOCK_LAYER] = { "Keep the data on an NVMe drive, a partition of one, or an md RAID 0 "
			      "of "
			      "them. NVMe over fabrics needs the RDMA transport." },
	[GDS_NO_RDMA] = { "gdrctl status says what keeps the ports down." },
	[GDS_NFS_TCP] = { "Unmount it, and mount it with proto=rdma,port=20049, if the server "
			  "offers "
			  "that. Put the same in /etc/fstab." },
	[GDS_NO_GPU] = { .advise = advise_no_gpu },
	[GDS_GPU_DRIVER] = { "gdrctl status says why the driver is not bound." },
	[GDS_PROPRIETARY] = { .advise = advise_proprietary },
	[GDS_NVFS_MISSING] = { .advise = advise_missing },
	[GDS_NVFS_UNLOADED] = { .advise = advise_unloaded },
	[GDS_STOCK_DRIVER] = { .advise = advise_stock },
	[GDS_STALE_INITRAMFS] = { .advise = advise_stale },
	[GDS_HOOK_UNUSED] = { "While no job uses it, unload nvidia_fs and load it again. If the "
			      "driver "
			      "is still not listed, the two speak different versions of the hook: "
			      "install an nvidia-fs and an OFED that were released together." },
	[GDS_HIDDEN] = { .advise = advise_hidden },
	[GDS_P2P_KERNEL] = { "Boot a kernel of 6.2 or later that has CONFIG_PCI_P2PDMA, or use "
			     "nvidia-fs." },
	[GDS_P2P_SOFTWARE] = { "Upgrade what is named, or use nvidia-fs." },
	[GDS_P2P_REGISTRY] = { .advise = advise_registry },
	[GDS_P2P_MULTIPATH] = { .advise = advise_multipath },
	[GDS_P2P_RAID] = { "Use the drives singly, Linux 7.1 or later, or nvidia-fs." },
	[GDS_P2P_REFUSED] = { "Use a drive under the same PCIe switch as the GPU, with ACS "
			      "redirect "
			      "off there; gdrctl topo shows the pairs. nvidia-fs does not ask the "
			      "kernel." },
	[GDS_P2P_KEYS] = { "Set both to true in cufile.json for P2PDMA, or both to false." },
	[GDS_P2P_UNASKED] = { "To do without nvidia-fs and patched drivers, set it to true in "
			      "cufile.json, and run this check again." },
	[GDS_ACS] = { .advise = advise_acs },
	[GDS_IOMMU] = { .advise = advise_iommu },
	[GDS_CONFIG_REJECTED] = { .advise = advise_config },
	[GDS_COMPAT_FORCED] = { "Set it to false there." },
	[GDS_DENIED] = { "Take it off that list, unless it was put there for a reason." },
	[GDS_RDMA_ADDRESSES] = { "List this node's own IPoIB or RoCE addresses there. A "
				 "cufile.json "
				 "that was copied from another node has that node's." },
	[GDS_PEER_TYPE] = { "Set properties.rdma_peer_type to the way that gdrctl status shows as "
			    "working, peer_mem or dmabuf, or repair this one." },
};

void gds_advise(const struct inquiry *q, struct finding *f, enum gds_cause cause)
{
	f->advice = fixes[cause].text;
	if (fixes[cause].advise)
		fixes[cause].advise(q, f);
}
