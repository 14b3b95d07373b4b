// SPDX-License-Identifier: GPL-2.0
#include "rules/job/causes.h"

#include "analysis/job/order.h"
#include "rules/job/tests.h"

/*
 * In a fix, {gid}, {nics}, {rail} and {dmabuf} stand for the program's own words. In a command,
 * {dev} is the NIC and {peer} the other host.
 */
static const struct cause_row {
	const char *text, *fix, *command;
	cause_test *test; /* may be NULL */
	const char *findings; /* the ids of gdrctl status that show it, as shell patterns */
	const char *
		without_findings; /* if given, their absence rules the cause out, for this reason */
	bool of_process; /* only the job's own limits and files can rule it out */
	bool at_start, later; /* when it usually strikes, if that tells it apart */
} rows[NR_LOG_CAUSES] = {
	[CAUSE_GID] = {
		"the job uses a GID that is empty or cannot reach the peer",
		"Set {gid} to the port's RoCE v2 entry for its IP address, or unset it where the library chooses by itself. The index differs between hosts and pods. This lists them:",
		"gdrctl status -v", test_gid, .at_start = true,
	},
	[CAUSE_RAILS] = {
		"the two NICs are on different rails (separate networks for each NIC), with no route between them",
		"Route the rails to each other, or keep traffic on one rail. {rail}To see whether the two reach each other, start gdrctl bw on the peer, and run this here:",
		"gdrctl bw write {peer} -d {dev}", test_rails, .at_start = true,
	},
	[CAUSE_WRONG_NIC] = {
		"the job uses a storage or front-end NIC, which leads elsewhere",
		"List only the rails in {nics}. This shows each port's role:",
		"gdrctl status", test_wrong_nic, .at_start = true,
	},
	[CAUSE_MIXED_LINKS] = {
		"the job mixes InfiniBand and RoCE ports",
		"List only one kind in {nics}, on every host.",
		.test = test_mixed_links, .at_start = true,
	},
	[CAUSE_SHARED_SUBNET] = {
		"several of the host's NICs share a subnet, so the wrong one answers",
		"This checks the ARP settings, and gives the fix:", "gdrctl status", test_roce,
		"roce.shared-subnet", "no RoCE ports share a subnet with unsafe ARP settings", .at_start = true,
	},
	[CAUSE_MTUS] = {
		"the two ends have different MTUs",
		"Give the ports the same MTU. This compares the two hosts' snapshots:", "gdrctl fleet compare FOLDER", test_mtus, .at_start = true,
	},
	[CAUSE_SWITCH_MTU] = {
		"a switch has a smaller MTU than the hosts, and drops large packets",
		"To find out, start gdrctl bw on the peer, and run this here:", "gdrctl bw write {peer} -d {dev}", test_roce, .at_start = true,
	},
	[CAUSE_PARTITION] = {
		"the two ports are not in one InfiniBand partition, or neither is a full member",
		"Use the index of a P_Key that both have, and that is 0x8000 or more. For NCCL, set NCCL_IB_PKEY to that index. This lists them:",
		"gdrctl status -v", test_partition, "nccl.pkey", .at_start = true,
	},
	[CAUSE_PEER_DIED] = {
		"the peer failed first, was killed or never started",
		"Give gdrctl why the logs of all hosts. If one just ends, look in that host's dmesg for a killed process.",
		.test = test_peer_died, .later = true,
	},
	[CAUSE_LINK] = {
		"a link went down",
		"Check the cable, the transceivers and the switch port. If many hosts saw it at once, check the switch. This counts flaps and errors:",
		"gdrctl status --watch 60", test_link, .later = true,
	},
	[CAUSE_LOSS] = {
		"the fabric drops packets under load",
		"Send the traffic in a class that the switches keep lossless. A longer timeout, such as NCCL_IB_TIMEOUT=22, only hides short bursts. Run this during the job, and look at the retransmits:",
		"gdrctl status --watch 60", .later = true,
	},
	[CAUSE_ADDRESS_CHANGED] = {
		"a port's address changed while the job ran",
		"Keep DHCP, NetworkManager and restarts of the subnet manager away from running jobs. This shows such changes as they happen:",
		"gdrctl events", .later = true,
	},
	[CAUSE_PLUGIN] = {
		"HPC-X's plugin ignores NCCL_IB_DISABLE, and uses ports that cannot reach each other",
		"To run over sockets, also set NCCL_IBEXT_DISABLE=1, or set NCCL_NET=Socket.", .test = test_plugin,
	},
	[CAUSE_NVSHMEM_ADDRESS] = {
		"on RoCE, NVSHMEM up to 3.4.5 leaves a field of the address handle uninitialised",
		"Upgrade to NVSHMEM 3.5.19 or later.", .test = test_nvshmem_version,
	},
	[CAUSE_ACS] = {
		"ACS on a PCIe switch redirects the traffic between GPU and NIC",
		"Run this as root. It names the switch ports, and gives the fix:", "gdrctl status", test_gpudirect_in_use,
		"pcie.acs-redirect", "no switch port between a GPU and its NIC redirects",
	},
	[CAUSE_IOMMU] = {
		"the IOMMU refuses the NIC's DMA",
		"Run this as root. It shows the IOMMU's faults:", "gdrctl test", test_gpudirect_in_use,
		"iommu.translated iommu.kernel-log", "the IOMMU does not translate the NIC's DMA, and has logged no fault",
	},
	[CAUSE_GUEST] = {
		"in a virtual machine, the NIC has no ATS",
		"Enable ATS on the NIC, and ACS on the host's switches.", .test = test_guest, .findings = "iommu.guest-ats",
	},
	[CAUSE_FREED] = {
		"the program used a wrong key, or memory that it had freed",
		"If this passes on the node, look for the fault in the program or its library:", "gdrctl test",
	},
	[CAUSE_SIZES] = {
		"the ranks disagree about a size or a setting",
		"Check that all ranks run the same operations in the same order, with the same settings and versions.",
	},
	[CAUSE_MEMLOCK] = {
		"the job's limit of locked memory (memlock) is too low",
		"Raise it: ulimit -l unlimited in a shell, --ulimit memlock=-1 for Docker, or LimitMEMLOCK=infinity for slurmd and containerd. Run this where the job runs, to see which:",
		"gdrctl status", NULL, "memlock.low", "the process that gdrctl checked may lock enough memory", .of_process = true,
	},
	[CAUSE_HANDOVER] = {
		"the kernel's kexec handover has marked pages so that they cannot be pinned",
		"This checks for it:", "gdrctl status", NULL, "memlock.kexec-handover", "the kernel has marked no such pages",
	},
	[CAUSE_MEMORY_KEYS] = {
		"the NIC has run out of memory keys",
		"Look for CREATE_MKEY in dmesg. This shows which processes hold regions:", "gdrctl jobs",
	},
	[CAUSE_MANY_QUEUES] = {
		"the job makes more queues than the NIC or the host can hold",
		"Use fewer queue pairs for each peer. This counts them while the job starts:", "gdrctl jobs",
	},
	[CAUSE_NO_PEERMEM] = {
		"the program registers GPU memory by its address, which needs a peer-memory client (peermem), and the node has none",
		"Load the GPU's peer-memory client, or make the program use dma-buf. {dmabuf}This shows which of the two works:",
		"gdrctl status", test_peermem, "gpu.no-registration gpu.unsupported",
	},
	[CAUSE_NO_METHOD] = {
		"the library found no way to register GPU memory: peermem and dma-buf are both missing, or the GPU or NIC has no GPUDirect",
		"Run this where the job runs. It shows which of the two works, and why not:",
		"gdrctl status", NULL, "gpu.no-registration gpu.unsupported", "GPU memory can be registered on this node", .of_process = true,
	},
	[CAUSE_BAR1] = {
		"the GPU's BAR1 is too small for all that the job registers",
		"This shows its size:", "gdrctl status", NULL, "gpu.bar1", "BAR1 is not small", .of_process = true,
	},
	[CAUSE_VIRTUAL_MEMORY] = {
		"the memory comes from an allocator whose pages cannot be registered",
		"Turn off expandable_segments in PyTorch's allocator, and do not register managed memory.", .findings = "gpu.vmm-allocator",
	},
	[CAUSE_NO_DMABUF] = {
		"the kernel, the GPU's driver or the NIC's provider lacks dma-buf",
		"Use peermem instead; for NCCL, set NCCL_DMABUF_ENABLE=0. This shows what is missing:",
		"gdrctl status", NULL, "dmabuf.unavailable gpu.no-registration",
	},
	[CAUSE_DMABUF_REFUSED] = {
		"the GPU's driver refuses to map its memory for this NIC",
		"dmesg has the reason. This tries the mapping:", "gdrctl dmabuf -d {dev}", NULL, "pcie.data-direct",
	},
	[CAUSE_FAR_NIC] = {
		"the NIC is too far from the GPU, or a virtual machine hides the real topology",
		"Let each GPU use the NIC under its own PCIe switch. In a guest, set NCCL_TOPO_FILE. This shows what NCCL will choose, and why:",
		"gdrctl nccl", NULL, "pcie.no-near-nic nccl.hca",
	},
	[CAUSE_GPUDIRECT_OFF] = {
		"a setting, or an old NCCL, keeps GPUDirect off",
		"Unset NCCL_NET_GDR_LEVEL, and do not set NCCL_DMABUF_ENABLE=0. This finds where they are set:",
		"gdrctl nccl", test_gpudirect_off, "nccl.gpudirect-off",
	},
	[CAUSE_RCCL_DETECTION] = {
		"RCCL's own check misses what the node has: it looks for memory_peers in /sys, skips its other search under Hyper-V, and leaves dma-buf off",
		"Update RCCL. Or set RCCL_FORCE_ENABLE_GDRDMA=1 if peermem works, or NCCL_DMABUF_ENABLE=1 if dma-buf does. This shows which:",
		"gdrctl status", test_rccl_detection,
	},
	[CAUSE_RDMA_OFF] = {
		"a setting switches RDMA off", "Remove the setting, unless sockets are what you want. This finds where it is set:", "gdrctl nccl", test_rdma_off, "nccl.transport",
	},
	[CAUSE_NO_VERBS] = {
		"libibverbs is not installed where the job runs",
		"Install libibverbs1 and ibverbs-providers (libibverbs on Red Hat), in the container's image if there is one.",
		.findings = "verbs.no-library", .without_findings = "libibverbs is installed where gdrctl looked", .of_process = true,
	},
	[CAUSE_NO_PROVIDER] = {
		"libibverbs has no provider for the NIC",
		"Install ibverbs-providers, or the NIC maker's provider, in the container's image if there is one.",
		.findings = "verbs.no-provider", .without_findings = "the provider is installed where gdrctl looked", .of_process = true,
	},
	[CAUSE_PROVIDER_ABI] = {
		"the provider library does not fit the ABI of the host's driver",
		"Install the NIC maker's provider of the same release as the host's driver, in the container's image if there is one. With Broadcom's and Pensando's own drivers, the distribution's provider does not fit.",
	},
	[CAUSE_OLD_PROVIDER] = {
		"the provider library is too old for the NIC or its driver, or the job exceeds the NIC's limits",
		"Update rdma-core where the job runs. This shows whether the NIC works at all:", "gdrctl test -d {dev}",
	},
	[CAUSE_NO_DEVICE] = {
		"the job has no RDMA device: the node has none, or the container was not given /dev/infiniband",
		"Run this where the job runs, inside its container:", "gdrctl status", NULL,
		"verbs.no-device verbs.no-driver verbs.no-uverbs verbs.device-node", "the process that gdrctl checked can open the devices", .of_process = true,
	},
	[CAUSE_DEVICE_LIST] = {
		"the job's settings select no usable device or transport",
		"Check {nics} against the names that this lists:", "gdrctl status", test_device_list,
	},
	[CAUSE_PORT_DOWN] = {
		"a port is not active", "This shows each port's state, and why it is down:", "gdrctl status", NULL,
		"port.down port.no-subnet-manager roce.no-address", "no needed port is down", .of_process = true,
	},
	[CAUSE_FIRMWARE] = {
		"the NIC's firmware or PCIe link failed",
		"Run this as root. If it shows such a failure, power-cycle the node, and update the NIC's firmware:", "gdrctl status", NULL, "pcie.not-responding",
	},
	[CAUSE_INTERFACE] = {
		"NCCL chose an interface that the other hosts cannot reach",
		"Set NCCL_SOCKET_IFNAME on every host to the interface that joins them all.", .test = test_interface, .findings = "nccl.interface",
	},
	[CAUSE_FIREWALL] = {
		"a firewall blocks TCP between the hosts",
		"Allow all TCP ports between them, since the libraries choose theirs at random.",
	},
	[CAUSE_MIXED_TRANSPORTS] = {
		"some hosts use RDMA and others sockets, and the two cannot talk",
		"Make RDMA work on all hosts. Run this on one that used sockets:", "gdrctl nccl", test_mixed_transports,
	},
};

static const char *replace(const char *text, const char *name, const char *value)
{
	const char *at = text ? strstr(text, name) : NULL;

	return at ? fmt("%.*s%s%s", (int)(at - text), text, value, at + strlen(name)) : text;
}

static const char *in_programs_words(const char *text, const struct log_program *program)
{
	text = replace(text, "{gid}",
		       program->gid_setting ? program->gid_setting : "the program's GID index");
	text = replace(text, "{nics}",
		       program->device_setting ? program->device_setting :
						 "the program's list of NICs");
	text = replace(text, "{rail}", program->same_rail ? fmt("%s ", program->same_rail) : "");
	return replace(text, "{dmabuf}",
		       program->use_dmabuf ? fmt("%s ", program->use_dmabuf) : "");
}

static const char *in_scene(const char *command, const struct scene *scene)
{
	const char *peer = scene->peer.name ? scene->peer.name : scene->detail.peer;

	command = replace(command, "{dev}",
			  scene->detail.device ? shell_line("%s", scene->detail.device) : "NIC");
	return replace(command, "{peer}", peer ? shell_line("%s", peer) : "PEER");
}

static bool mentions(const strings *texts, const char *name)
{
	list_each(text, texts) {
		strings words = text_split(text, " ,;:/()");

		if (strings_have(&words, name))
			return true;
	}
	return false;
}

/* A finding that names only other NICs does not bear on this one. */
static bool bears_on(const struct finding *f, const struct job_end *end)
{
	bool names_others = false;

	list_each(dev, &end->facts->node->rdma) {
		if (!end->port ||
		    (!mentions(&f->subjects, dev->name) && !mentions(&f->evidence, dev->name)))
			continue;
		if (dev == end->port->dev)
			return true;
		names_others = true;
	}
	return !names_others;
}

/* Returns the finding that confirms the cause, if one does. */
static const struct finding *weigh_by_node(const struct cause_row *row, const struct scene *scene,
					   struct suspect *suspect)
{
	const struct job_node *facts = scene->here.facts;

	if (!facts || !row->findings)
		return NULL;
	list_each(f, &facts->diagnosis->findings) {
		bool certain = f->severity >= SEV_WARN &&
			       !(facts->other_process && f->scope == SCOPE_PROCESS);

		if (!text_matches(f->id, row->findings) ||
		    (text_starts(f->id, "nccl.") && !text_is(scene->program->name, "NCCL")))
			continue;
		if (!bears_on(f, &scene->here)) {
			if (suspect->likelihood == POSSIBLE)
				judge(suspect, UNLIKELY, "on %s, %s names only other NICs",
				      end_name(&scene->here), f->id);
			continue;
		}
		if (f->severity == SEV_UNKNOWN)
			return NULL;
		judge(suspect, MAX(certain ? CONFIRMED : LIKELY, suspect->likelihood),
		      "%s finds on %s: %s", f->id, end_name(&scene->here),
		      f->evidence.len ? f->evidence.at[0] : f->summary);
		if (f->advice)
			*suspect = (struct suspect){ suspect->likelihood, suspect->text,
						     suspect->reason,	  f->advice,
						     f->commands,	  f->caveat };
		return certain ? f : NULL;
	}
	/* Without the devices, the rules have had nothing to look at. */
	if (row->without_findings && suspect->likelihood == POSSIBLE && facts->node->ports.len &&
	    known(facts->node->pci_list))
		judge(suspect, row->of_process ? UNLIKELY : RULED_OUT, "on %s, %s",
		      end_name(&scene->here), row->without_findings);
	return NULL;
}

/* Returns whether some line of the job's log, or of the node's kernel log, points to the cause. */
static bool weigh_by_lines(enum log_cause cause, const struct scene *scene, struct suspect *suspect)
{
	const struct job_node *facts = scene->here.facts;
	bool found = false;

	list_each(hint, &scene->log->events) {
		bool same_host =
			!hint->host->name || !scene->here.host || !scene->here.host->name ||
			log_event_on_host(scene->log, hint, scene->here.host) ||
			(scene->peer.host && log_event_on_host(scene->log, hint, scene->peer.host));
		enum likelihood likelihood = same_host && !hint->signature->only_suggests &&
							     !hint->signature->kernel ?
						     CONFIRMED :
						     LIKELY;

		if (!log_event_supports(hint, (log_causes){ cause }))
			continue;
		found = true;
		if (likelihood > suspect->likelihood)
			judge(suspect, likelihood, "%s, at %s:%zu", hint->signature->meaning,
			      hint->file, hint->line);
	}
	for (size_t i = 0; facts && i < nr_kernel_signatures; i++)
		if (kernel_signatures[i].explains == cause && facts->node->host.log[i].len &&
		    suspect->likelihood < LIKELY)
			found = judge(suspect, LIKELY, "the kernel log of %s says that %s",
				      end_name(&scene->here), kernel_signatures[i].cause);
	return found;
}

struct ranked {
	struct suspect suspect;
	int rank;
	const struct finding *proof;
};

/* NULL if the cause cannot apply. */
static struct ranked *weigh(enum log_cause cause, const struct scene *scene,
			    enum likelihood at_least)
{
	const struct cause_row *row = &rows[cause];
	struct ranked *ranked = pool_new(struct ranked);
	struct suspect *suspect = &ranked->suspect;
	bool applies;

	*suspect = (struct suspect){ POSSIBLE, row->text,
				     .advice = in_programs_words(row->fix, scene->program) };
	if (row->command)
		list_add(&suspect->commands, in_scene(row->command, scene));
	applies = !row->test || row->test(scene, suspect);
	if (!weigh_by_lines(cause, scene, suspect) && !applies)
		return NULL;
	if (at_least > suspect->likelihood)
		*suspect = (struct suspect){ at_least, suspect->text, NULL, suspect->advice,
					     suspect->commands };
	ranked->proof = weigh_by_node(row, scene, suspect);
	if (scene->detail.ran_a_while && row->at_start && suspect->likelihood == LIKELY)
		suspect->likelihood = POSSIBLE;
	ranked->rank = 2 * (int)suspect->likelihood + (scene->detail.ran_a_while && row->later);
	return ranked;
}

void finding_weigh_causes(struct finding *f, const struct scene *scene, const log_causes causes,
			  enum likelihood first)
{
	LIST(struct ranked) all = { 0 };

	for (size_t i = 0; i < CAUSES_MAX && causes[i]; i++) {
		struct ranked *ranked = weigh(causes[i], scene, i ? RULED_OUT : first);

		if (ranked)
			list_add(&all, ranked);
	}
	for (int rank = 2 * CONFIRMED + 1; rank >= 0; rank--) {
		list_each(ranked, &all) {
			if (ranked->rank != rank)
				continue;
			if (!f->causes.len && ranked->proof)
				f->scope = ranked->proof->scope;
			list_add(&f->causes, &ranked->suspect);
		}
	}
	if (!finding_open_causes(f))
		f->advice = "None of the usual causes fits. Run gdrctl test on the node, and "
			    "gdrctl bw between the two hosts.";
	else if (!scene->here.facts && f->causes.at[0]->likelihood != CONFIRMED)
		f->advice = fmt("To let gdrctl check these causes, add --from with a snapshot of "
				"%s, or with a folder of all hosts' snapshots.",
				scene->here.name ? scene->here.name : "the job's node");
}
