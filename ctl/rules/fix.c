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

enum scope userspace_scope(const struct node *node)
{
	return node_in_container(node) ? SCOPE_PROCESS : SCOPE_NODE;
}
