// SPDX-License-Identifier: GPL-2.0
/* The fix for each reason why a module does not load. */
#include <errno.h>

#include "analysis/modules/loading.h"
#include "analysis/modules/origin.h"
#include "rules/fix.h"
#include "rules/fix_loading.h"
#include "rules/rule.h"

static bool is_running(const struct node *node, const struct load_forecast *forecast)
{
	return forecast->kernel == &node->installed;
}

static bool is_nvidias(const struct load_forecast *forecast)
{
	return module_is_nvidia_driver(forecast->module) || text_starts(forecast->module, "nv_");
}

static const char *modprobe_name(const struct load_forecast *forecast)
{
	return text_is(forecast->module, "nvidia_peermem") ? "nvidia-peermem" :
							     name_or(forecast->module, "MODULE");
}

static void fix_headers(struct finding *f, const struct node *node,
			const struct installed_kernel *kernel)
{
	if (kernel->release && !kernel->has_headers)
		fix_install(f, node,
			    fmt("linux-headers-%s", release_or_placeholder(kernel->release)),
			    fmt("kernel-devel-%s", release_or_placeholder(kernel->release)),
			    "kernel-default-devel");
}

void fix_dkms_build(struct finding *f, const struct node *node,
		    const struct installed_kernel *kernel, const char *module)
{
	const struct dkms_package *package = dkms_package_of(node, module);
	const char *release = release_or_placeholder(kernel->release), *name;

	if (package)
		name = fmt("%s/%s", name_or(package->name, "NAME"),
			   name_or(package->version, "VERSION"));
	else if (module_is_nvidia_driver(module))
		name = fmt("nvidia/%s", name_or(node->nvidia.version.text, "VERSION"));
	else
		name = NULL;
	if (!package)
		f->caveat = fmt("DKMS has no package for %s. If the module came prebuilt, install "
				"its build for %s instead.",
				module, release);
	if (!name)
		return;
	fix_headers(f, node, kernel);
	finding_command(f, "dkms build --force %s -k %s", name, release);
	finding_command(f, "dkms install --force %s -k %s", name, release);
}

void fix_ofed_tree(struct finding *f, const struct node *node, const struct load_forecast *forecast)
{
	if (forecast->tree == OFED_TREE_FINE)
		return;
	if (forecast->tree == OFED_TREE_REMOVE) {
		f->advice =
			"Move the headers that OFED left behind out of the way, then rebuild. If "
			"another installed kernel uses OFED, move them back afterwards:";
		finding_command(f, "mv -T " OFED_TREES " " OFED_TREES ".unused");
		return;
	}
	f->advice = "First provide the headers of the OFED release in use, then build the module:";
	if (forecast->kernel->ofed_in_container)
		finding_command(f, "ln -sT " OFED_CONTAINER_ROOT OFED_TREES " " OFED_TREES);
	else if (dkms_package_of(node, "ib_core"))
		fix_dkms_build(f, node, forecast->kernel, "ib_core");
	else
		fix_install(f, node, "mlnx-ofed-kernel-dkms", "mlnx-ofa_kernel-devel",
			    "mlnx-ofa_kernel-devel");
}

/* @advice has no final punctuation. Without DKMS, the command that builds the module is unknown. */
static void rebuild(struct finding *f, const struct node *node,
		    const struct load_forecast *forecast, const char *advice)
{
	if (dkms_package_of(node, forecast->module) || module_is_nvidia_driver(forecast->module))
		f->advice = fmt("%s:", advice);
	else
		f->advice = fmt("%s%s", advice,
				is_running(node, forecast) ? ", then load it:" : ".");
	fix_ofed_tree(f, node, forecast);
	/* Without OFED's source tree for this kernel, NVIDIA's build uses another kernel's tree. */
	if (!forecast->kernel->has_ofed_tree && dkms_package_of(node, "ib_core"))
		fix_dkms_build(f, node, forecast->kernel, "ib_core");
	fix_dkms_build(f, node, forecast->kernel, forecast->module);
}

static void fix_not_installed(struct finding *f, const struct node *node,
			      const struct load_forecast *forecast)
{
	const struct dkms_package *package = dkms_package_of(node, forecast->module);

	fix_stale_dkms(f, node, is_nvidias(forecast) ? "nvidia" : forecast->module);
	if (package && text_is(package->failed_for, forecast->kernel->release))
		finding_evidence(f,
				 "DKMS failed to build the module: see "
				 "/var/lib/dkms/%s/%s/build/make.log",
				 package->name, package->version);
	if (package)
		rebuild(f, node, forecast, "Build the module for this kernel");
	else if (text_is(forecast->module, "gdr"))
		f->advice =
			"Install the gdr-dkms package, or run make install in gdr's source tree.";
	else if (!is_nvidias(forecast))
		f->advice = "Check the module's name. If it is right, install the module for this "
			    "kernel, and run depmod.";
	else
		f->advice = "Install the NVIDIA driver's kernel modules for this kernel. They "
			    "include nvidia-peermem in R470 and later.";
}

static bool has_nvidia_gpu(const struct node *node)
{
	list_each(gpu, &node->gpus)
		if (gpu_uses_peer_module(gpu, "nvidia_peermem"))
			return true;
	return false;
}

static void fix_no_api(struct finding *f, const struct node *node,
		       const struct load_forecast *forecast)
{
	if (forecast->needs_restart) {
		f->advice = "The old RDMA core is still running, or is loaded from the initramfs. "
			    "Rebuild the initramfs, then reboot:";
		fix_initramfs(f, node, forecast->kernel->release);
	} else if (dkms_package_of(node, "ib_core")) {
		f->advice =
			fmt("OFED has the peer-memory API, but is not built for this kernel. Build "
			    "OFED, then %s, and reboot:",
			    is_nvidias(forecast) ? "the NVIDIA modules" : forecast->module);
		fix_dkms_build(f, node, forecast->kernel, "ib_core");
		fix_dkms_build(f, node, forecast->kernel, forecast->module);
	} else if (!is_nvidias(forecast) || !has_nvidia_gpu(node)) {
		f->advice = "Install an RDMA stack that has the peer-memory API, such as "
			    "DOCA-OFED, and rebuild the client against it. Or use dma-buf.";
	} else {
		f->advice = "Rebuilding nvidia-peermem alone will not help. Use dma-buf, which "
			    "needs NVIDIA's open kernel modules and a kernel whose NIC driver "
			    "supports it. Or install DOCA-OFED, and then "
			    "rebuild the NVIDIA modules.";
	}
}

/* Returns whether the module can then be loaded without a reboot. */
static bool fix_line(struct finding *f, const struct node *node, const struct modprobe_line *line)
{
	if (line->line) {
		f->advice = "Unless that line is intentional, correct it or comment it out:";
		finding_command(f, "sed -i '%ds/^/#/' %s", (int)line->line, line->file);
	} else {
		f->advice = fmt("Remove %s from the kernel command line, and reboot.", line->value);
	}
	return line->line;
}

/* gdr.ko is loaded by hand. Other modules must load at boot, where no option can be given. */
static void fix_unsupported(struct finding *f, const struct node *node,
			    const struct load_forecast *forecast)
{
	const char *name = modprobe_name(forecast);

	f->caveat = "An unsupported module taints the kernel, which can limit SUSE's support.";
	if (text_is(name, "gdr")) {
		f->advice = "Load it as an unsupported module:";
		finding_command(f, "modprobe --allow-unsupported-modules gdr");
		return;
	}
	finding_command(f, "echo %s > /etc/modprobe.d/allow-%s.conf",
			fmt("install %s /sbin/modprobe --ignore-install "
			    "--allow-unsupported-modules %s",
			    name, name),
			name);
	if (is_running(node, forecast))
		fix_modprobe(f, node, name);
	f->advice = is_running(node, forecast) ?
			    "Allow this one module, and load it now and at every boot:" :
			    "Allow this one module:";
}

/* Returns whether modprobe is the next step. */
static bool fix_cause(struct finding *f, const struct node *node,
		      const struct load_forecast *forecast)
{
	switch (forecast->cause) {
	case LOAD_UNKNOWN:
		f->advice = node_in_container(node) ?
				    fmt("Run gdrctl peermem why%s on the host.",
					is_nvidias(forecast) ?
						"" :
						fmt(" %s", modprobe_name(forecast))) :
				    "Try to load the module, and read any error from modprobe:";
		return !node_in_container(node);
	case LOAD_POSSIBLE:
		fix_modprobe(f, node, modprobe_name(forecast));
		if (forecast->file && forecast->file->contents.err == EBADMSG)
			f->caveat = "If modprobe cannot read the file either, it is damaged: "
				    "reinstall the package that it came from.";
		return false;
	case LOAD_NOT_INSTALLED:
		fix_not_installed(f, node, forecast);
		return dkms_package_of(node, forecast->module);
	case LOAD_NO_API:
		fix_no_api(f, node, forecast);
		return false;
	case LOAD_BLACKLISTED:
	case LOAD_BAD_PARAMETER:
		if (forecast->line)
			return fix_line(f, node, forecast->line);
		if (!is_running(node, forecast)) {
			f->advice = "Remove the module from module_blacklist in the boot loader's "
				    "settings.";
			return false;
		}
		f->advice = "Load the module at boot, before kernel.modules_disabled is set. Run "
			    "this, then reboot:";
		finding_command(f, "echo %s > /etc/modules-load.d/%s.conf", modprobe_name(forecast),
				modprobe_name(forecast));
		return false;
	case LOAD_UNSIGNED:
		if (forecast->file && known(forecast->file->contents) && !forecast->file->signer)
			fix_dkms_build(f, node, forecast->kernel, forecast->module);
		fix_signing_key(f, node);
		return false;
	case LOAD_UNSUPPORTED:
		fix_unsupported(f, node, forecast);
		return false;
	case LOAD_OTHER_STACK:
		if (forecast->needs_restart) {
			f->advice =
				"The module matches the installed ib_core, but another is still "
				"loaded. Rebuild the initramfs, then reboot:";
			fix_initramfs(f, node, forecast->kernel->release);
			return false;
		}
		rebuild(f, node, forecast, "Rebuild the module against this kernel's ib_core");
		return true;
	case LOAD_CONFLICT:
		f->advice = "Either module works. To switch to nvidia-peermem, stop all jobs, "
			    "remove the nv_peer_mem package, and run:";
		finding_command(f, "modprobe -r nv_peer_mem");
		return true;
	case LOAD_DRIVER_MISMATCH:
		if (forecast->needs_restart) {
			f->advice =
				"The driver was upgraded while the old one stayed loaded. Reboot.";
			return false;
		}
		rebuild(f, node, forecast,
			"Build all of the driver's modules from the same version");
		return true;
	case LOAD_OTHER_KERNEL:
		rebuild(f, node, forecast, "Rebuild the module for this kernel");
		return true;
	case LOAD_INIT_FAILED:
		if (is_nvidias(forecast))
			break;
		f->advice = "The module's own code refused to start. Look for its reason in the "
			    "kernel log:";
		finding_command(f, "dmesg | tail");
		return false;
	case LOAD_SYMBOL_VERSION:
		if (known(node->host.ofed_default))
			finding_evidence(f, "/usr/src/ofa_kernel/default points to %s",
					 node->host.ofed_default.text);
		break;
	case LOAD_STUB:
	case LOAD_UNKNOWN_SYMBOL:
		break;
	case LOAD_LOADED:
	case NR_LOAD_CAUSES:
		return false;
	}
	rebuild(f, node, forecast,
		"Loading the module again will not help. Rebuild it against this kernel's "
		"current modules");
	return true;
}

void explain_load(struct finding *f, const struct load_forecast *forecast)
{
	list_each(line, &forecast->evidence)
		finding_evidence(f, "%s", line);
	if (forecast->err)
		finding_evidence(f, "modprobe will fail with: %s", strerror(forecast->err));
}

/* Drivers before R470 have no nvidia-peermem, and use nv_peer_mem instead. */
static bool older_client_would_do(const struct node *node, const struct load_forecast *forecast,
				  struct load_forecast *older)
{
	if (forecast->cause != LOAD_NOT_INSTALLED || !is_running(node, forecast) ||
	    !text_is(forecast->module, "nvidia_peermem"))
		return false;
	*older = load_predict(node, forecast->kernel, "nv_peer_mem");
	return older->cause == LOAD_POSSIBLE || older->cause == LOAD_BLACKLISTED ||
	       older->cause == LOAD_UNSUPPORTED;
}

void fix_load(struct finding *f, const struct node *node, const struct load_forecast *forecast)
{
	struct load_forecast older;

	explain_load(f, forecast);
	if (older_client_would_do(node, forecast, &older)) {
		forecast = &older;
		explain_load(f, forecast);
	}
	if (fix_cause(f, node, forecast) && is_running(node, forecast))
		finding_command(f, "modprobe %s", modprobe_name(forecast));
}
