// SPDX-License-Identifier: GPL-2.0
/* Which ports of different nodes are on one rail. */
#include "fleet/test/pairing.h"

/* The node whose list of ports is the commonest; of equally common ones, the longest. */
static const struct fleet_node *usual_node(const struct fleet_run *run)
{
	const struct fleet_node *best = NULL;
	strings lists = { 0 };
	const char *usual = "";
	size_t most = 0;

	for (size_t i = 0; i < run->nr_nodes; i++)
		if (run->nodes[i].ports.len)
			list_add(&lists, strings_join(&run->nodes[i].ports, " "));
	strings_sort(&lists);
	for (size_t first = 0, end = 0; first < lists.len; first = end) {
		while (end < lists.len && text_is(lists.at[end], lists.at[first]))
			end++;
		if (end - first > most ||
		    (end - first == most && strlen(lists.at[first]) > strlen(usual))) {
			most = end - first;
			usual = lists.at[first];
		}
	}
	for (size_t i = 0; most && !best && i < run->nr_nodes; i++)
		if (text_is(strings_join(&run->nodes[i].ports, " "), usual))
			best = &run->nodes[i];
	return best;
}

/*
 * Assigns a node's ports to rails by name. If it has the usual number of ports under other names,
 * those are assigned in order.
 */
static void place_ports(struct fleet_run *run, size_t index, const strings *names)
{
	const struct fleet_node *node = &run->nodes[index];
	size_t spare = 0;

	list_each(rail, &run->rails) {
		struct tested_port *port = &rail->ports[index];

		while (spare < node->ports.len && strings_have(names, node->ports.at[spare]))
			spare++;
		if (strings_have(&node->ports, rail->name))
			port->name = rail->name;
		else if (node->ports.len == names->len && spare < node->ports.len)
			port->name = node->ports.at[spare++];
		port->rating = port->name ? RATING_UNDECIDED : RATING_ABSENT;
	}
}

void fleet_find_rails(struct fleet_run *run)
{
	const struct fleet_node *usual = usual_node(run);

	if (!usual)
		return;
	list_each(name, &usual->ports) {
		struct rail_test *rail = pool_new(struct rail_test);

		*rail = (struct rail_test){ name, run->nr_nodes,
					    pool_alloc(run->nr_nodes * sizeof(*rail->ports)) };
		list_add(&run->rails, rail);
	}
	for (size_t i = 0; i < run->nr_nodes; i++)
		place_ports(run, i, &usual->ports);
}
