// SPDX-License-Identifier: GPL-2.0
/* `gdrctl rxe`: the one command that changes the node. */
#include <poll.h>

#include "active/test.h"
#include "cmd/common.h"
#include "collect/collect.h"
#include "collect/interfaces.h"
#include "render/json/json.h"
#include "render/text.h"
#include "sys/netlink.h"

/* GIDs and the device node come a moment after the device. */
#define SETTLE_POLLS 30
#define POLL_INTERVAL_MS 100
#define CHECK_BYTES 65536
#define CHECK_TIMEOUT_S 10

static const char *wanted_name;

static const struct option_spec options[] = {
	{ "name", .value_name = "NAME",
	  .help = "name of the new device (default: the first free rxeN)", .text = &wanted_name },
	{ "json", .help = "print one JSON object", .common = COMMON_JSON },
	{ 0 },
};

static const struct interface *choose_interface(const char *name)
{
	interfaces all = collect_interfaces();
	const struct interface *only = NULL;
	strings candidates = { 0 };

	list_each(interface, &all) {
		if (name ? text_is(interface->name, name) :
			   interface->ethernet && interface->has_default_route)
			return interface;
		if (interface->ethernet && (name || interface->has_address)) {
			list_add(&candidates, interface->name);
			only = interface;
		}
	}
	if (!name && candidates.len == 1)
		return only;
	die(EXIT_USAGE, "%s; %s",
	    name ? fmt("there is no interface '%s'", name) : "specify a network interface",
	    candidates.len ? fmt("choose from %s", strings_brief(&candidates, 16)) :
			     "no Ethernet interface has an address");
}

static bool is_rxe(const struct rdma_port *port)
{
	return text_is(port->dev->driver.text, "rdma_rxe");
}

/* Finds a Soft-RoCE port by its device's name or its interface's name. */
static const struct rdma_port *find_rxe(const struct node *node, const char *name)
{
	list_each(port, &node->ports)
		if (is_rxe(port) && (text_is(port->dev->name, name) ||
				     (port->netdev && text_is(port->netdev->name, name))))
			return port;
	return NULL;
}

static const char *free_name(const struct node *node)
{
	for (int n = 0;; n++)
		if (!node_rdma(node, fmt("rxe%d", n)))
			return fmt("rxe%d", n);
}

static void check_traffic(const struct invocation *cli, struct evidence *evidence, const char *name)
{
	const struct test_options check = { .bytes = CHECK_BYTES,
					    .timeout_s = CHECK_TIMEOUT_S,
					    .force = true };
	const struct rdma_port *port = NULL;
	rdma_ports only = { 0 };
	test_paths paths;

	for (int polls = 0; polls < SETTLE_POLLS; polls++) {
		*evidence = gather_evidence(cli, (struct needs){ .host_memory_only = true });
		port = find_rxe(evidence->node, name);
		if (absent(evidence->node->process.roce_socket))
			return;
		if (port && !port_unusable(evidence->node, port) && port_has_address(port))
			break;
		poll(NULL, 0, POLL_INTERVAL_MS);
	}
	if (!port)
		return;
	list_add(&only, port);
	paths = plan_tests(evidence->node, &(routes){ 0 }, &only);
	evidence->results = test_paths_run(evidence, &paths, &check);
}

static int report_attempt(const struct invocation *cli, struct evidence *evidence,
			  struct rxe_attempt *attempt, bool added)
{
	struct diagnosis *diagnosis;

	evidence->rxe = attempt;
	diagnosis = diagnose_transfers(evidence);
	attempt->kept = !diagnosis_count(diagnosis, SEV_FAIL) ||
			(!added && !attempt->err && !attempt->no_address);
	if (added && !attempt->kept && netlink_del_link(attempt->device))
		attempt->kept = true;
	attempt->added = added;
	if (cli->json) {
		json_t *report = json_report();

		json_add_rxe(report, attempt, &evidence->results);
		json_add_findings(report, diagnosis);
		json_print(report);
	} else {
		print_findings(stderr, diagnosis, true);
		print_rxe(attempt, &evidence->results);
	}
	if (diagnosis_count(diagnosis, SEV_FAIL))
		return EXIT_FAILED;
	return results_verify_rdma(&evidence->results) ? EXIT_FINE : EXIT_UNDECIDED;
}

static int add(const struct invocation *cli, const char *netdev)
{
	const struct interface *interface = choose_interface(netdev);
	struct evidence evidence = gather_evidence(cli, (struct needs){ .host_memory_only = true });
	const struct rdma_port *existing = find_rxe(evidence.node, interface->name);
	const struct fs live = FS_LIVE;
	struct rxe_attempt attempt = {
		.netdev = interface->name,
		.device = existing    ? existing->dev->name :
			  wanted_name ? wanted_name :
					free_name(evidence.node),
		.no_address = !interface->has_address || !interface->up,
		.down = !interface->up,
		.vlan = interface->vlan,
		.module_file = collect_module_file(&live, evidence.node, "rdma_rxe"),
	};

	if (!*attempt.device || strlen(attempt.device) > 63 || strpbrk(attempt.device, "/% "))
		die(EXIT_USAGE,
		    "a device name must have 1 to 63 characters, and no '/', '%%' or space");
	if (!attempt.no_address && !existing)
		attempt.err = -netlink_add_rxe(attempt.device, attempt.netdev);
	if (attempt.no_address || attempt.err)
		return report_attempt(cli, &evidence, &attempt, false);
	check_traffic(cli, &evidence, attempt.device);
	return report_attempt(cli, &evidence, &attempt, !existing);
}

static int del(const struct invocation *cli, const char *name)
{
	const struct node *node =
		gather_evidence(cli, (struct needs){ .host_memory_only = true }).node;
	strings all = { 0 };
	int ret;

	list_each(port, &node->ports)
		if (is_rxe(port))
			list_add(&all, port->dev->name);
	if (name ? !find_rxe(node, name) : all.len != 1)
		die(EXIT_USAGE, "%s; this node has %s",
		    name ? fmt("'%s' is not a Soft-RoCE device", name) :
			   "specify which Soft-RoCE device to remove",
		    all.len ? strings_brief(&all, 16) : "none");
	name = name ? find_rxe(node, name)->dev->name : all.at[0];
	ret = netlink_del_link(name);
	if (ret)
		die(EXIT_FAILED, "cannot remove %s: %s", name, strerror(-ret));
	if (cli->json) {
		json_t *report = json_report();

		json_object_set_new(report, "removed", json_text(name));
		json_print(report);
	} else {
		printf("Removed %s.\n", text_safe(name));
	}
	return EXIT_FINE;
}

static int run(const struct invocation *cli)
{
	const char *name = cli->operands.len > 1 ? cli->operands.at[1] : NULL;

	if (cli->operands.len && text_is(cli->operands.at[0], "add"))
		return add(cli, name);
	if (cli->operands.len && text_is(cli->operands.at[0], "del"))
		return del(cli, name);
	die(EXIT_USAGE, "rxe takes add or del; see gdrctl rxe --help");
}

const struct command rxe_command = {
	.name = "rxe",
	.operands = "add [NETDEV] | del [DEVICE|NETDEV]",
	.summary = "add or remove a software RDMA (Soft-RoCE) device",
	.description = "Adds a Soft-RoCE device on an Ethernet interface, by default the one with "
		       "the default route, and tests it with a transfer. If the test fails, the "
		       "new device is removed. The device does not survive a reboot.",
	.example = "sudo gdrctl rxe add eth0",
	.options = { options },
	.max_operands = 2,
	.run = run,
};
