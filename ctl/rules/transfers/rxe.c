// SPDX-License-Identifier: GPL-2.0
/* Common Soft-RoCE problems. */
#include <errno.h>

#include "analysis/modules/origin.h"
#include "rules/rule.h"

static void check_namespace(struct rule_context *ctx)
{
	const struct rxe_attempt *attempt = ctx->evidence->rxe;
	const char *subject = attempt && !attempt->err && !attempt->no_address ? attempt->netdev :
										 NULL;
	struct finding *f;

	list_each(port, &ctx->node->ports)
		if (!attempt && port_active(port) && text_is(port->dev->driver.text, "rdma_rxe") &&
		    node_software_only(ctx->node))
			subject = port->dev->name;
	/* `gdrctl dmabuf` sends no packets, so the namespace does not matter to it. */
	if (!subject || ctx->evidence->mappings.len || !absent(ctx->node->process.roce_socket))
		return;
	f = report(ctx, SEV_FAIL, subject);
	finding_evidence(f, "the link comes up, but nothing in this network namespace listens on "
			    "UDP port 4791: this rxe device sends and receives in the host's "
			    "namespace only");
	f->advice = "Add the device on the host, and use the host's network (docker's --network "
		    "host). Or add it in this namespace, on a kernel whose rxe supports "
		    "namespaces, such as 7.3. Otherwise programs in this namespace time out, or "
		    "report \"No RDMA devices were detected\".";
}

static void check_address(struct rule_context *ctx)
{
	const struct rxe_attempt *attempt = ctx->evidence->rxe;
	struct finding *f;

	if (!attempt || !attempt->no_address)
		return;
	f = report(ctx, SEV_FAIL, attempt->netdev);
	finding_evidence(f, "%s is %s; RoCE derives its GIDs from the interface's addresses",
			 attempt->netdev, attempt->down ? "down" : "without an IP address");
	f->advice = "Give the interface an address and bring it up. A reboot undoes both:";
	finding_command(f, "ip address add ADDRESS/PREFIX dev %s", attempt->netdev);
	finding_command(f, "ip link set %s up", attempt->netdev);
}

static void explain_missing_driver(const struct node *node, struct finding *f, struct fact file)
{
	if (node_module(node, "mlx_compat") ||
	    module_is_out_of_tree(&(struct module_file){ .path = file })) {
		finding_evidence(f,
				 "OFED is installed, and replaces rdma_rxe with an empty module");
		f->advice = "Soft-RoCE needs the kernel's own RDMA stack: remove OFED, or use "
			    "another machine.";
	} else if (absent(file)) {
		finding_evidence(f, "kernel %s has no rdma_rxe module", node->system.release.text);
		f->advice = "Boot a kernel with CONFIG_RDMA_RXE. Debian's cloud kernels lack it; "
			    "Ubuntu has it in linux-modules-extra.";
	} else {
		f->advice =
			fmt("The rdma_rxe module may have failed to load. To see why, run this%s:",
			    node_in_container(node) ? " on the host" : "");
		finding_command(f, "modprobe rdma_rxe");
	}
}

static void check_refused(struct rule_context *ctx)
{
	const struct rxe_attempt *attempt = ctx->evidence->rxe;
	struct finding *f;

	if (!attempt || !attempt->err)
		return;
	f = report(ctx, SEV_FAIL, attempt->netdev);
	finding_evidence(f, "the kernel returned %s", errno_text(attempt->err));
	if (attempt->err == EPERM) {
		f->scope = SCOPE_PROCESS;
		if (attempt->vlan)
			f->advice = "rxe cannot be added to a VLAN interface. Add it to the parent "
				    "interface, whose GIDs then include the VLAN's addresses.";
		else
			f->advice = "This needs CAP_NET_ADMIN on the host: run it as root, outside "
				    "any user namespace.";
	} else if (attempt->err == EEXIST || attempt->err == ENFILE) {
		f->advice = "The interface already has an rxe device, or the device name is in "
			    "use, perhaps in another network namespace.";
	} else {
		explain_missing_driver(ctx->node, f, attempt->module_file);
	}
}

const struct rule rxe_rules[] = {
	{
		.id = "rxe.namespace",
		.summary = "Soft-RoCE cannot carry traffic in this network namespace",
		.scope = SCOPE_PROCESS,
		.affects = AFFECTS_RDMA,
		.check = check_namespace,
		.method = "An rxe device is up, and no socket of this network namespace listens on "
			  "UDP port 4791.",
		.ignorable = "When the device is only for the host.",
	},
	{
		.id = "rxe.no-address",
		.summary = "the interface cannot carry Soft-RoCE yet",
		.check = check_address,
		.method = "The interface is down, or has only link-local addresses.",
		.ignorable = "Never; no device was added.",
	},
	{
		.id = "rxe.refused",
		.summary = "the kernel refused to add a Soft-RoCE device",
		.check = check_refused,
		.method = "The kernel returned an error. gdrctl finds the cause from the errno and "
			  "from the rdma_rxe entry in modules.dep.",
		.ignorable = "Never; no device was added.",
	},
	{ 0 },
};
