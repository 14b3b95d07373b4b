// SPDX-License-Identifier: GPL-2.0
#include "analysis/endpoints.h"

#include <stdio.h>

bool endpoints_in_different_subnets(const struct endpoint *a, const struct endpoint *b)
{
	int64_t bits = a->prefix_bits && b->prefix_bits ? MIN(a->prefix_bits, b->prefix_bits) :
							  a->prefix_bits + b->prefix_bits;

	return bits && !IN6_IS_ADDR_UNSPECIFIED(&a->gid) && !IN6_IS_ADDR_UNSPECIFIED(&b->gid) &&
	       !ip_same_prefix(&a->gid, &b->gid, (int)bits);
}

static int prefix_bits(const struct rdma_port *port, const struct gid *gid)
{
	if (port->netdev)
		list_each(address, &port->netdev->addresses)
			if (IN6_ARE_ADDR_EQUAL(&address->ip, &gid->raw))
				return address->prefix_bits;
	return 0;
}

void endpoint_describe(struct endpoint *end, const struct rdma_port *port, const struct gid *gid)
{
	*end = (struct endpoint){
		.port = port->number,
		.link_layer = port->link_layer.num,
		.software = port->dev->software,
		.gid_index = gid ? gid->index : -1,
	};
	snprintf(end->device, sizeof(end->device), "%s", port->dev->name);
	if (gid) {
		end->gid_type = gid->type;
		end->gid = gid->raw;
		end->prefix_bits = prefix_bits(port, gid);
	}
}

static int gid_match_score(const struct rdma_port *port, const struct gid *gid,
			   const struct endpoint *remote)
{
	struct endpoint own;

	endpoint_describe(&own, port, gid);
	return 8 * (ip_is_v4(&gid->raw) == ip_is_v4(&remote->gid)) +
	       4 * (gid->type == remote->gid_type) +
	       2 * (ip_is_link_local(&gid->raw) == ip_is_link_local(&remote->gid)) +
	       !endpoints_in_different_subnets(&own, remote);
}

const struct gid *gid_to_reach(const struct rdma_port *port, const struct endpoint *remote,
			       const struct in6_addr *own_ip)
{
	const struct gid *best = port_best_gid(port);

	if (fact_is(port->link_layer, LINK_INFINIBAND))
		return NULL;
	list_each(gid, &port->gids) {
		if (remote && remote->gid_type >= GID_ROCE_V1 ?
			    gid_match_score(port, gid, remote) >
				    gid_match_score(port, best, remote) :
			    gid->type == GID_ROCE_V2 && IN6_ARE_ADDR_EQUAL(&gid->raw, own_ip))
			best = gid;
	}
	return best;
}

static int port_match_score(const struct rdma_port *port, const struct endpoint *remote,
			    const rdma_ports *taken)
{
	const struct gid *gid = gid_to_reach(port, remote, &in6addr_any);
	int score = 2 + text_is(port->dev->name, remote->device);

	list_each(other, taken)
		if (other == port)
			score &= ~2;
	if (!fact_is(port->link_layer, remote->link_layer))
		return score;
	return score + 4 * (1 + (gid ? gid_match_score(port, gid, remote) : 0));
}

const struct rdma_port *port_to_reach(const rdma_ports *candidates, const struct endpoint *remote,
				      const rdma_ports *taken)
{
	const struct rdma_port *best = candidates->at[0];

	list_each(port, candidates)
		if (*remote->device &&
		    port_match_score(port, remote, taken) > port_match_score(best, remote, taken))
			best = port;
	return best;
}

const char *endpoint_address_text(const struct endpoint *end)
{
	const char *ip = ip_text(&end->gid);
	const char *pkey = partition_key_text(partitions_pkey(&end->partitions));

	if (*end->provider && end->link_layer != LINK_ETHERNET)
		return fmt("%s (libfabric's provider %s)", endpoint_name(end), end->provider);
	if (pkey || IN6_IS_ADDR_UNSPECIFIED(&end->gid))
		return fmt("%s (LID %d%s%s)", endpoint_name(end), (int)end->lid,
			   pkey ? ", P_Key " : "", pkey ? pkey : "");
	if (end->prefix_bits)
		ip = fmt("%s/%d", ip, (int)end->prefix_bits - (ip_is_v4(&end->gid) ? 96 : 0));
	if (end->gid_index < 0)
		return fmt("%s (%s)", endpoint_name(end), ip);
	return fmt("%s GID %d (%s, %s)", endpoint_name(end), (int)end->gid_index,
		   gid_type_name(end->gid_type), ip);
}

static const char *why_incompatible(const struct endpoint *own, const struct endpoint *peer)
{
	if (provider_is_tcp(own->provider))
		return NULL;
	if (own->link_layer && peer->link_layer && own->link_layer != peer->link_layer)
		return "one end is InfiniBand and the other Ethernet";
	if (own->link_layer != LINK_ETHERNET)
		return NULL;
	if (IN6_IS_ADDR_UNSPECIFIED(&peer->gid))
		return "RoCE needs a GID, and the peer did not send one";
	if (own->gid_type && peer->gid_type && own->gid_type != peer->gid_type)
		return "the two GIDs use different RoCE versions";
	if (ip_is_v4(&own->gid) != ip_is_v4(&peer->gid))
		return "one GID is IPv4 and the other IPv6";
	return NULL;
}

static int check_providers(struct run *run)
{
	for (int i = 0; i < run->nr_rails; i++) {
		const char *own = run->local[i].provider, *peer = run->remote[i].provider;

		if (text_is(own, peer))
			continue;
		run->failed_rail = i;
		if (!*peer)
			return fault_of_peer(&run->fault, 0,
					     "the peer's gdrctl is too old to use libfabric");
		return fault_of_peer(&run->fault, 0,
				     "libfabric's provider is %s here and %s at the peer; set the "
				     "same FI_PROVIDER on both",
				     own, peer);
	}
	return 0;
}

int endpoints_check(struct run *run)
{
	if (check_providers(run))
		return -1;
	for (int i = 0; !run->spec.use_cm && i < run->nr_rails; i++) {
		const char *why = why_incompatible(&run->local[i], &run->remote[i]);
		int ret;

		if (!why)
			continue;
		ret = fault_set(&run->fault, STEP_CONNECT, 0, "%s", why);
		run->fault.kind = FAULT_GID;
		run->failed_rail = i;
		return ret;
	}
	return 0;
}
