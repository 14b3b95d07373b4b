// SPDX-License-Identifier: GPL-2.0
#include "rules/job/cause_tests.h"

#include <errno.h>
#include <strings.h>

#include "analysis/platform.h"
#include "analysis/routes.h"
#include "util/units.h"

/* Of a GID's 128 bits, where no node gives the real length. */
#define USUAL_IPV4_PREFIX 120
#define USUAL_IPV6_PREFIX 64

bool judge(struct suspect *suspect, enum likelihood likelihood, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	suspect->likelihood = likelihood;
	suspect->reason = vfmt(format, args);
	va_end(args);
	return true;
}

const char *end_name(const struct job_end *end)
{
	if (end->name)
		return end->name;
	return end->facts && known(end->facts->node->system.hostname) ?
		       end->facts->node->system.hostname.text :
		       "the node";
}

static const char *port_at(const struct job_end *end)
{
	return fmt("%s on %s", end->port->name, end_name(end));
}

static bool is_set(const struct in6_addr *gid)
{
	return !IN6_IS_ADDR_UNSPECIFIED(gid);
}

static bool nccl_older_than(const struct scene *scene, const char *version)
{
	const char *own = log_version(&scene->log->versions, "NCCL");

	return own && text_is(scene->program->name, "NCCL") && strverscmp(own, version) < 0;
}

bool test_roce(const struct scene *scene, struct suspect *suspect)
{
	return scene_is_roce(scene) != ANSWER_NO;
}

/* The index that the job uses on every host; -1 if the library chooses one. */
static int64_t fixed_gid_index(const struct scene *scene)
{
	const char *setting = scene_setting(scene, "NCCL_IB_GID_INDEX");
	int64_t index = -1;

	if (setting)
		number_parse(setting, 0, &index);
	return index < 0 && nccl_older_than(scene, "2.21") ? 0 : index;
}

/* False if the port's table does not settle it. */
static bool judge_gid_slot(const struct job_end *end, int64_t index, struct suspect *suspect)
{
	const struct gid *gid, *best;
	const char *better;

	if (index < 0 || !end->port || !known(end->port->gid_table))
		return false;
	gid = port_gid(end->port, index);
	best = port_best_gid(end->port);
	better = best && best != gid ? fmt("; index %d is %s, %s", best->index,
					   gid_type_name(best->type), ip_text(&best->raw)) :
				       "";
	if (!gid)
		return judge(suspect, CONFIRMED, "index %d of %s is empty%s", (int)index,
			     port_at(end), better);
	if (gid->type == GID_ROCE_V1 || IN6_IS_ADDR_LINKLOCAL(&gid->raw))
		return judge(suspect, LIKELY, "index %d of %s is %s, which no router forwards%s",
			     (int)index, port_at(end),
			     gid->type == GID_ROCE_V1 ? "RoCE v1" : "link-local", better);
	return false;
}

static bool judge_gid_pair(const struct scene *scene, int64_t index, struct suspect *suspect)
{
	const struct gid *own = scene->here.port ? port_gid(scene->here.port, index) : NULL;
	const struct gid *other = scene->peer.port ? port_gid(scene->peer.port, index) : NULL;

	return own && other &&
	       (own->type != other->type || ip_is_v4(&own->raw) != ip_is_v4(&other->raw)) &&
	       judge(suspect, CONFIRMED, "index %d is %s, %s on %s, but %s, %s on %s", (int)index,
		     gid_type_name(own->type), ip_text(&own->raw), end_name(&scene->here),
		     gid_type_name(other->type), ip_text(&other->raw), end_name(&scene->peer));
}

bool test_gid(const struct scene *scene, struct suspect *suspect)
{
	const struct log_detail *detail = &scene->detail;
	int64_t fixed = fixed_gid_index(scene),
		index = detail->gid_index >= 0 ? detail->gid_index : fixed;
	const struct in6_addr *link_local = IN6_IS_ADDR_LINKLOCAL(&detail->gid) ? &detail->gid :
										  &detail->peer_gid;

	if (!test_roce(scene, suspect))
		return false;
	if (judge_gid_pair(scene, fixed, suspect) || judge_gid_slot(&scene->here, index, suspect) ||
	    judge_gid_slot(&scene->peer, fixed, suspect))
		return true;
	if (is_set(&detail->gid) && is_set(&detail->peer_gid) &&
	    ip_is_v4(&detail->gid) != ip_is_v4(&detail->peer_gid))
		return judge(suspect, CONFIRMED, "only one of the GIDs %s and %s is IPv4",
			     ip_text(&detail->gid), ip_text(&detail->peer_gid));
	if (IN6_IS_ADDR_LINKLOCAL(link_local))
		return judge(suspect, LIKELY, "the GID %s is link-local, which no router forwards",
			     ip_text(link_local));
	if (scene->here.port && port_gid(scene->here.port, index))
		return judge(suspect, scene->peer.port ? RULED_OUT : UNLIKELY,
			     "index %d of %s is a routable RoCE v2 GID", (int)index,
			     port_at(&scene->here));
	if (fixed >= 0 && !scene_setting(scene, "NCCL_IB_GID_INDEX") &&
	    scene_is_roce(scene) == ANSWER_YES && !is_set(&detail->gid))
		return judge(suspect, LIKELY,
			     "NCCL before 2.21 takes index 0 by default, which is usually RoCE v1");
	if (scene_setting(scene, "NCCL_IB_GID_INDEX") &&
	    (fixed < 3 || detail->err == ENODEV || detail->err == ENODATA || detail->err == EINVAL))
		return judge(suspect, LIKELY, "NCCL_IB_GID_INDEX is set to %d", (int)fixed);
	if (is_set(&detail->gid) && fixed < 0)
		judge(suspect, UNLIKELY, "%s is a routable address", ip_text(&detail->gid));
	return true;
}

static struct in6_addr address_of(const struct job_end *end, const struct in6_addr *logged)
{
	const struct gid *best = end->port ? port_best_gid(end->port) : NULL;

	return is_set(logged) || !best ? *logged : best->raw;
}

/* 0 if the node does not say. */
static int prefix_bits(const struct job_end *end, const struct in6_addr *address)
{
	if (end->port && end->port->netdev)
		list_each(own, &end->port->netdev->addresses)
			if (IN6_ARE_ADDR_EQUAL(&own->ip, address))
				return own->prefix_bits;
	return 0;
}

bool test_rails(const struct scene *scene, struct suspect *suspect)
{
	struct in6_addr own = address_of(&scene->here, &scene->detail.gid),
			other = address_of(&scene->peer, &scene->detail.peer_gid);
	const char *device = scene->detail.device, *peer_device = scene->detail.peer_device;
	int bits = prefix_bits(&scene->here, &own);

	if (!is_set(&own) || !is_set(&other) || IN6_IS_ADDR_LINKLOCAL(&own) ||
	    IN6_IS_ADDR_LINKLOCAL(&other)) {
		if (device && peer_device && !text_is(device, peer_device))
			judge(suspect, LIKELY, "%s was paired with the peer's %s", device,
			      peer_device);
		return true;
	}
	if (ip_same_prefix(&own, &other,
			   bits		  ? bits :
			   ip_is_v4(&own) ? USUAL_IPV4_PREFIX :
					    USUAL_IPV6_PREFIX))
		return judge(suspect, bits ? RULED_OUT : UNLIKELY, "%s and %s %s in one subnet",
			     ip_text(&own), ip_text(&other), bits ? "are" : "seem to be");
	suspect->commands = (strings){ 0 };
	list_add(&suspect->commands, shell_line("ping -c 3 -I %s %s",
						scene->here.port && scene->here.port->netdev ?
							scene->here.port->netdev->name :
							ip_text(&own),
						ip_text(&other)));
	return judge(suspect, LIKELY, "%s and %s %s in different subnets", ip_text(&own),
		     ip_text(&other), bits ? "are" : "seem to be");
}

bool test_wrong_nic(const struct scene *scene, struct suspect *suspect)
{
	const struct job_end *ends[] = { &scene->here, &scene->peer };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (ends[i]->port && ends[i]->port->role != PORT_ROLE_RAIL)
			return judge(suspect, LIKELY, "%s has the role %s", port_at(ends[i]),
				     port_role_name(ends[i]->port->role));
	return !scene->here.port || judge(suspect, scene->peer.port ? RULED_OUT : UNLIKELY,
					  "%s is a rail", port_at(&scene->here));
}

bool test_mixed_links(const struct scene *scene, struct suspect *suspect)
{
	const struct rdma_port *own = scene->here.port, *other = scene->peer.port;
	const strings *ports = &scene->log->ports;

	if (own && other && known(own->link_layer) && known(other->link_layer) &&
	    own->link_layer.num != other->link_layer.num)
		return judge(suspect, CONFIRMED, "%s is %s, but %s is %s", port_at(&scene->here),
			     port_link_name(own), port_at(&scene->peer), port_link_name(other));
	if (ports_have_link(ports, "/IB") && ports_have_link(ports, "/RoCE"))
		return judge(suspect, LIKELY, "the job has %s", strings_brief(ports, 12));
	return !ports->len || judge(suspect, RULED_OUT, "all ports in the log are of one kind");
}

bool test_mtus(const struct scene *scene, struct suspect *suspect)
{
	const struct rdma_port *own = scene->here.port, *other = scene->peer.port;

	if (!own || !other || !known(own->mtu_bytes) || !known(other->mtu_bytes))
		return true;
	if (own->mtu_bytes.num == other->mtu_bytes.num)
		return judge(suspect, RULED_OUT, "both ports have an MTU of %d",
			     (int)own->mtu_bytes.num);
	return judge(suspect, CONFIRMED, "%s has an MTU of %d, and %s has %d",
		     port_at(&scene->here), (int)own->mtu_bytes.num, port_at(&scene->peer),
		     (int)other->mtu_bytes.num);
}

bool test_partition(const struct scene *scene, struct suspect *suspect)
{
	const char *setting = scene_setting(scene, "NCCL_IB_PKEY");
	const struct pkey *own, *other;
	int64_t index = 0;

	if (scene_is_roce(scene) == ANSWER_YES)
		return false;
	if (setting)
		number_parse(setting, 0, &index);
	own = scene->here.port ? port_pkey(scene->here.port, index) : NULL;
	other = scene->peer.port ? port_pkey(scene->peer.port, index) : NULL;
	if (!own || !other)
		return true;
	return judge(suspect,
		     partitions_can_talk(&(struct partitions){ { own->value } },
					 &(struct partitions){ { other->value } }) ?
			     RULED_OUT :
			     CONFIRMED,
		     "the P_Key at index %d is 0x%04x on %s, and 0x%04x on %s", (int)index,
		     own->value, end_name(&scene->here), other->value, end_name(&scene->peer));
}

bool test_link(const struct scene *scene, struct suspect *suspect)
{
	const struct job_end *ends[] = { &scene->here, &scene->peer };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		const struct rdma_port *port = ends[i]->port;

		if (port && known(port->state) && !port_active(port))
			return judge(suspect, CONFIRMED, "%s is %s", port_at(ends[i]),
				     port_state_name(port->state));
		if (port && fact_above(port->link_downed, 0))
			judge(suspect, POSSIBLE,
			      "%s has lost its link %s since its counters were cleared",
			      port_at(ends[i]), text_count(port->link_downed.num, "time"));
	}
	return true;
}

bool test_plugin(const struct scene *scene, struct suspect *suspect)
{
	const char *network = scene->here.host->network;

	return (text_starts(network, "IBext") || text_starts(network, "NCCL RDMA Plugin")) &&
	       text_is(scene_setting(scene, "NCCL_IB_DISABLE"), "1") &&
	       judge(suspect, CONFIRMED,
		     "NCCL_IB_DISABLE is 1, and the job still used the network %s", network);
}

bool test_nvshmem_version(const struct scene *scene, struct suspect *suspect)
{
	const char *version = log_version(&scene->log->versions, "NVSHMEM");

	if (version)
		judge(suspect, strverscmp(version, "3.5.19") < 0 ? LIKELY : RULED_OUT,
		      "the log is from NVSHMEM %s", version);
	return test_roce(scene, suspect);
}

bool test_peer_died(const struct scene *scene, struct suspect *suspect)
{
	const struct log_host *silent = NULL;
	size_t nr_silent = 0;

	list_each(host, &scene->log->hosts) {
		if (host->name && !host->worst) {
			silent = host;
			nr_silent++;
		}
	}
	/* Of two hosts, it is usual that only the sender logs an error. */
	if (nr_silent == 1 && scene->log->hosts.len > 3)
		judge(suspect, LIKELY,
		      "%s is the only one of %zu hosts that logged no network error", silent->name,
		      scene->log->hosts.len - 1);
	return true;
}

bool test_gpudirect_in_use(const struct scene *scene, struct suspect *suspect)
{
	const struct log_host *host = scene->here.host;

	return !host || host->channels.gdrdma || !host->channels.rdma_receives ||
	       judge(suspect, UNLIKELY, "%s did not use GPUDirect", end_name(&scene->here));
}

bool test_guest(const struct scene *scene, struct suspect *suspect)
{
	return !scene->here.facts || !known(scene->here.facts->node->system.guest) ||
	       node_is_guest(scene->here.facts->node);
}

/* A route on which peermem has this state, preferably through the error's port; or NULL. */
static const struct route *route_with_peermem(const struct job_node *facts, enum answer usable)
{
	if (facts)
		list_each(route, &facts->routes)
			if (route_in_use(route) && route->peermem.usable == usable)
				return route;
	return NULL;
}

bool test_peermem(const struct scene *scene, struct suspect *suspect)
{
	const struct route *without = route_with_peermem(scene->here.facts, ANSWER_NO),
			   *with = route_with_peermem(scene->here.facts, ANSWER_YES);

	if (without)
		return judge(suspect, scene->detail.err == EFAULT ? CONFIRMED : LIKELY,
			     "on %s, %s; dma-buf %s there", end_name(&scene->here),
			     without->peermem.why,
			     without->dmabuf.usable == ANSWER_YES ? "works" :
			     without->dmabuf.usable == ANSWER_NO  ? "does not work either" :
								    "may work");
	return !with ||
	       judge(suspect, RULED_OUT, "on %s, %s", end_name(&scene->here), with->peermem.why);
}

bool test_gpudirect_off(const struct scene *scene, struct suspect *suspect)
{
	const char *level = scene_setting(scene, "NCCL_NET_GDR_LEVEL");

	return !level ||
	       judge(suspect,
		     text_is(level, "0") || !strcasecmp(level, "LOC") ? CONFIRMED : POSSIBLE,
		     "NCCL_NET_GDR_LEVEL is %s", level);
}

bool test_rccl_detection(const struct scene *scene, struct suspect *suspect)
{
	const struct route *with = route_with_peermem(scene->here.facts, ANSWER_YES);

	if (!log_version(&scene->log->versions, "RCCL"))
		return false;
	return !with ||
	       judge(suspect, LIKELY, "on %s, %s", end_name(&scene->here), with->peermem.why);
}

bool test_rdma_off(const struct scene *scene, struct suspect *suspect)
{
	const char *disable = scene_setting(scene, "NCCL_IB_DISABLE"),
		   *network = scene_setting(scene, "NCCL_NET");

	list_each(event, &scene->log->events)
		if (text_has(event->text, "NET/OFI"))
			disable = NULL; /* it does not apply to that plugin */
	if (disable && !text_is(disable, "0"))
		return judge(suspect, CONFIRMED, "NCCL_IB_DISABLE is %s", disable);
	if (network && !strcasecmp(network, "Socket"))
		return judge(suspect, CONFIRMED, "NCCL_NET is %s", network);
	return judge(suspect, UNLIKELY, "the log shows no such setting");
}

bool test_device_list(const struct scene *scene, struct suspect *suspect)
{
	const char *list = scene_setting(scene, "NCCL_IB_HCA");

	return !list || judge(suspect, POSSIBLE, "NCCL_IB_HCA is %s", list);
}

bool test_interface(const struct scene *scene, struct suspect *suspect)
{
	list_each(host, &scene->log->hosts)
		if (text_matches(host->interface,
				 "lo docker* veth* virbr* br-* usb* cni* flannel* tailscale*") ||
		    text_matches(host->address, "fe80:* 169.254.*"))
			return judge(suspect, LIKELY, "%s chose %s, with the address %s",
				     host->name ? host->name : "NCCL",
				     host->interface ? host->interface : "an interface",
				     host->address);
	if (text_matches(scene->detail.peer, "fe80:* 169.254.* 127.* 172.17.0.1 192.168.122.1"))
		judge(suspect, LIKELY,
		      "the peer's address %s means something only on its own host or link",
		      scene->detail.peer);
	return true;
}

bool test_mixed_transports(const struct scene *scene, struct suspect *suspect)
{
	const struct log_host *kinds[2] = { NULL };

	list_each(host, &scene->log->hosts)
		if (host->name && log_host_network(host))
			kinds[log_host_on_sockets(host)] = host;
	if (kinds[0] && kinds[1])
		return judge(suspect, CONFIRMED, "%s used sockets, and %s used %s", kinds[1]->name,
			     kinds[0]->name, log_host_network(kinds[0]));
	return true;
}
