// SPDX-License-Identifier: GPL-2.0
/* Pieces of advice that several rules give. */
#include "rules/rule.h"

void fix_install(struct finding *f, const struct node *node, const char *debian, const char *redhat,
		 const char *suse)
{
	switch (node_distro(node)) {
	case DISTRO_DEBIAN:
		finding_command(f, "apt-get install %s", debian);
		break;
	case DISTRO_REDHAT:
		finding_command(f, "dnf install %s", redhat);
		break;
	case DISTRO_SUSE:
		finding_command(f, "zypper install %s", suse);
		break;
	case DISTRO_OTHER:
		f->caveat = fmt("Debian's packages are called: %s.", debian);
		break;
	}
}

void fix_modprobe(struct finding *f, const struct node *node, const char *module)
{
	f->advice = fmt("Load it%s; the second command makes that survive a reboot:",
			node_in_container(node) ? " on the host" : "");
	finding_command(f, "modprobe %s", module);
	finding_command(f, "echo %s > /etc/modules-load.d/%s.conf", module, module);
}

void fix_kernel_parameter(struct finding *f, const struct node *node, const char *parameter)
{
	f->advice = fmt("Boot the %s with %s:", node_in_container(node) ? "host" : "node",
			parameter);
	/* In a container the distribution that we see is the image's. */
	if (node_in_container(node) || node_distro(node) == DISTRO_OTHER) {
		f->advice = fmt("Add %s to the host's kernel command line.", parameter);
	} else if (node_distro(node) == DISTRO_REDHAT) {
		finding_command(f, "grubby --update-kernel=ALL --args=%s", parameter);
	} else {
		finding_command(f, "sed -i 's/^GRUB_CMDLINE_LINUX=\"/&%s /' /etc/default/grub",
				parameter);
		finding_command(f, node_distro(node) == DISTRO_DEBIAN ? "update-grub" :
									"update-bootloader");
	}
}

bool fix_module_loading(struct finding *f, const struct node *node, const char *module)
{
	const struct host *host = &node->host;

	list_each(dir, &host->stale_dkms) {
		if (!text_starts(dir, fmt("/var/lib/dkms/%s", module)))
			continue;
		finding_evidence(f,
				 "%s has no source/dkms.conf, so DKMS stops before it builds for a "
				 "new kernel",
				 dir);
		f->advice = "Remove what the old version left, and build for this kernel. That "
			    "lasts:";
		finding_command(f, "rm -r %s", text_shell(dir));
	}
	if (f->commands.len) {
		finding_command(f, "dkms autoinstall -k %s",
				text_shell(known(node->system.release) ? node->system.release.text :
									 "RELEASE"));
		return true;
	}
	if (!host->signatures_enforced || (known(host->log_read) && !host->log[LOG_UNSIGNED].len))
		return false;
	finding_evidence(f, "the kernel loads only signed modules%s",
			 host->log[LOG_UNSIGNED].len ? ", and has rejected one" : "");
	f->advice = "If modprobe says \"Key was rejected\", use the distribution's signed modules, "
		    "or enrol DKMS's key and "
		    "confirm it at the next boot. That lasts, and trusts every module that DKMS "
		    "builds:";
	finding_command(f, "mokutil --import %s",
			text_has(node->system.os_family.text, "ubuntu") ? "/var/lib/shim-signed/"
									  "mok/MOK.der" :
									  "/var/lib/dkms/mok.pub");
	return true;
}

enum scope userspace_scope(const struct node *node)
{
	return node_in_container(node) ? SCOPE_PROCESS : SCOPE_NODE;
}
