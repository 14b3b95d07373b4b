// SPDX-License-Identifier: GPL-2.0
/* Is there a GPU that can do GPUDirect RDMA, and a driver for it? */
#include "rules/rule.h"

static size_t count_fitness(const struct rule_context *ctx, enum gpu_state gpu_state)
{
	size_t n = 0;

	list_each(route, ctx->routes)
		n += route->gpu_state == gpu_state;
	return n;
}

static void check_none(struct rule_context *ctx)
{
	const struct node *node = ctx->node;
	struct finding *f;

	if (unread(node->pci_list))
		report_unread(ctx, NULL, "/sys/bus/pci/devices", node->pci_list);
	/* A function that cannot be identified might be a GPU. */
	list_each(dev, &node->pci) {
		bool display = dev->class.num >> 16 == 0x03 || dev->class.num >> 16 == 0x12;

		if (dev->role != ROLE_OTHER || dev->on_path)
			continue;
		if (!known(dev->class) || (display && !known(dev->vendor)))
			report_unread(ctx, dev->bdf, "the identity of a PCI function",
				      known(dev->class) ? dev->vendor : dev->class);
	}
	if (node->gpus.len || ctx->found[SEV_UNKNOWN])
		return;
	f = report(ctx, SEV_INFO, NULL);
	f->at_best = VERDICT_UNSUPPORTED;
	finding_evidence(f, "no NVIDIA or AMD GPU is on the PCI bus; name another kind of "
			    "accelerator with --gpu");
}

static const char *why_unsupported(const struct rule_context *ctx, const struct route *route)
{
	if (route->gpu_state == GPU_INCAPABLE || route->gpu_state == GPU_PASSED_THROUGH)
		return route->peermem.why;
	list_each(result, ctx->results)
		if (result->route == route && result->fault.gpu_incapable)
			return result->reason;
	return NULL;
}

static void check_unsupported(struct rule_context *ctx)
{
	list_each(route, ctx->routes) {
		const char *why = why_unsupported(ctx, route);
		struct finding *f;

		/* Without a display it is no GeForce. */
		if (route->gpu_state == GPU_USABLE && route->gpu->vendor == GPU_NVIDIA &&
		    pci_is_vga(route->gpu->pci) && !known(route->gpu->model))
			report_unread(ctx, route->gpu->pci->bdf,
				      "a GPU's model, from /proc/driver/nvidia/gpus or pci.ids,",
				      route->gpu->model);
		if (!why)
			continue;
		f = report(ctx, SEV_INFO, route->gpu->pci->bdf);
		finding_evidence(f, "%s; RDMA through host memory is not affected", why);
		if (f->subjects.len == ctx->routes->len)
			f->at_best = VERDICT_UNSUPPORTED;
	}
}

static void advise_driver(struct rule_context *ctx, struct finding *f, const struct gpu *gpu)
{
	const char *module = gpu->vendor == GPU_NVIDIA ? "nvidia" : "amdgpu";

	if (text_is(gpu->pci->driver.text, "nouveau")) {
		f->advice = "Keep nouveau from loading, rebuild the initramfs and reboot:";
		finding_command(f, "echo 'blacklist nouveau' > /etc/modprobe.d/no-nouveau.conf");
		finding_command(f, node_distro(ctx->node) == DISTRO_DEBIAN ? "update-initramfs -u" :
									     "dracut --force");
	} else if (node_module(ctx->node, module)) {
		f->advice = fmt("%s is loaded and did not take the GPU. The kernel log says why:",
				module);
		finding_command(f, "dmesg | grep %s", gpu->pci->bdf);
	} else if (!fix_module_loading(f, ctx->node, module)) {
		f->advice =
			"Load the driver. If it is not found, it was not built for this kernel:";
		finding_command(f, "modprobe %s || dkms status", module);
	}
}

static void check_driver(struct rule_context *ctx)
{
	list_each(route, ctx->routes) {
		const struct pci_dev *pci = route->gpu->pci;
		struct finding *f;

		if (route->gpu->vendor != GPU_OTHER && unread(pci->driver))
			report_unread(ctx, pci->bdf, "a GPU's driver", pci->driver);
		if (route->gpu_state != GPU_NO_DRIVER)
			continue;
		f = report(ctx, SEV_FAIL, pci->bdf);
		finding_evidence(f, "%s: %s is bound", pci->bdf,
				 known(pci->driver) ? pci->driver.text : "no driver");
		advise_driver(ctx, f, route->gpu);
	}
}

static void check_access(struct rule_context *ctx)
{
	bool none = !count_fitness(ctx, GPU_USABLE);

	list_each(route, ctx->routes) {
		struct finding *f;

		if (route->gpu_state == GPU_USABLE && route->gpu->vendor != GPU_OTHER &&
		    unread(route->gpu->node_access) && node_in_container(ctx->node))
			report_unread(ctx, route->gpu->pci->bdf,
				      "which GPUs this container was given, from "
				      "/proc/driver/nvidia/gpus,",
				      route->gpu->node_access);
		if (route->gpu_state != GPU_NOT_GIVEN)
			continue;
		f = report(ctx, none ? SEV_FAIL : SEV_INFO, route->gpu->pci->bdf);
		finding_evidence(f, "a device node that %s needs: %s", route->gpu->pci->label,
				 fact_why(route->gpu->node_access));
		if (none)
			f->advice = "Ask the runtime or the scheduler for GPUs: docker's --gpus, a "
				    "pod's GPU resource, Slurm's --gres. On a host, join the group "
				    "that owns the device node.";
	}
}

static void check_libcuda(struct rule_context *ctx)
{
	if (known(ctx->node->libraries.cuda))
		return;
	list_each(route, ctx->routes) {
		struct finding *f;

		if (route->gpu_state != GPU_USABLE || route->gpu->vendor != GPU_NVIDIA)
			continue;
		if (unread(ctx->node->libraries.cuda)) {
			report_unread(ctx, "libcuda.so.1", "the library path",
				      ctx->node->libraries.cuda);
			continue;
		}
		f = report(ctx, SEV_FAIL, "libcuda.so.1");
		finding_evidence(f,
				 "libcuda.so.1 is neither in ld.so.cache nor on the library path");
		if (node_in_container(ctx->node))
			f->advice = "It must come from the host, to match the driver. Start the "
				    "container through NVIDIA's runtime, with "
				    "NVIDIA_DRIVER_CAPABILITIES=compute,utility.";
		else
			f->advice = fmt("Install the compute libraries of NVIDIA driver %s, from "
					"where the driver came from. If only containers get them "
					"here, run gdrctl in one.",
					known(ctx->node->nvidia.version) ?
						ctx->node->nvidia.version.text :
						"in use");
	}
}

static void check_libcuda_version(struct rule_context *ctx)
{
	struct fact library = ctx->node->libraries.cuda_version, driver = ctx->node->nvidia.version;
	struct finding *f;

	/* A container may have a newer libcuda on purpose, for forward compatibility. */
	if (!known(library) || !known(driver) || text_is(library.text, driver.text) ||
	    !count_fitness(ctx, GPU_USABLE) ||
	    (node_in_container(ctx->node) && strverscmp(library.text, driver.text) > 0))
		return;
	f = report(ctx, SEV_FAIL, "libcuda.so.1");
	f->scope = userspace_scope(ctx->node);
	finding_evidence(f, "libcuda is %s, and the loaded kernel module %s", library.text,
			 driver.text);
	if (node_in_container(ctx->node))
		f->advice = "Take libcuda out of the image; the runtime brings the host's.";
	else
		f->advice = "The driver was changed under a running system. Reboot; if they still "
			    "differ, install one version of both.";
}

const struct rule gpu_rules[] = {
	{
		.id = "gpu.version-mismatch",
		.summary = "libcuda does not match the NVIDIA kernel module",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_libcuda_version,
		.method = "The version in libcuda's file name, against "
			  "/proc/driver/nvidia/version.",
		.ignorable = "When jobs bring their own matching libcuda.",
	},
	{
		.id = "gpu.none",
		.summary = "this node has no GPU",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_none,
		.method = "No NVIDIA or AMD display or accelerator function is on the PCI bus.",
		.ignorable = "On a node without GPUs.",
	},
	{
		.id = "gpu.unsupported",
		.summary = "GPUDirect RDMA is not available on this kind of GPU",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_unsupported,
		.method = "It is a GeForce, a GB10, a desktop Radeon, is bound to vfio, or CUDA "
			  "says so.",
		.ignorable = "Always; nothing can be done.",
	},
	{
		.id = "gpu.no-driver",
		.summary = "a GPU is without its driver",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_driver,
		.method = "The function is bound to no driver, or to nouveau. Stale DKMS "
			  "directories and signature enforcement are checked as causes.",
		.ignorable = "When that GPU only drives a console.",
	},
	{
		.id = "gpu.not-accessible",
		.summary = "this process may not open a GPU",
		.scope = SCOPE_PROCESS,
		.affects = AFFECTS_GPUDIRECT,
		.check = check_access,
		.method = "Its device node, /dev/nvidiactl or /dev/nvidia-uvm is denied, or is "
			  "missing in a container. It is information while another GPU can be "
			  "opened.",
		.ignorable = "When the job was given only some of the GPUs.",
	},
	{
		.id = "gpu.no-libcuda",
		.summary = "the CUDA driver library is missing",
		.scope = SCOPE_PROCESS,
		.affects = AFFECTS_GPUDIRECT,
		.check = check_libcuda,
		.method = "libcuda.so.1 is not in LD_LIBRARY_PATH, ld.so.cache or the standard "
			  "directories.",
		.ignorable = "When only containers are given the driver's libraries.",
	},
	{ 0 },
};
