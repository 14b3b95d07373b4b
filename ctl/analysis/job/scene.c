// SPDX-License-Identifier: GPL-2.0
#include "analysis/job/scene.h"

#include <arpa/inet.h>

bool log_names_node(const struct job_log *log, const struct node *node)
{
	list_each(host, &log->hosts)
		if (host_names_match(host->name, node->system.hostname.text))
			return true;
	return false;
}

/* Link-local GIDs count too, since they are made from a port's own hardware address. */
static const struct rdma_port *port_with_gid(const struct node *node,
					     const struct in6_addr *address)
{
	list_each(port, &node->ports)
		list_each(gid, &port->gids)
			if (!IN6_IS_ADDR_UNSPECIFIED(address) &&
			    IN6_ARE_ADDR_EQUAL(&gid->raw, address))
				return port;
	return NULL;
}

static const struct log_host *peer_host(const struct job_log *log, const struct log_host *own,
					const char *peer)
{
	list_each(host, &log->hosts)
		if (peer && host != own && host->name &&
		    (text_is(host->address, peer) || host_names_match(host->name, peer)))
			return host;
	return NULL;
}

static bool is_peer(const struct node *node, const struct log_host *host,
		    const struct log_detail *detail)
{
	const char *name = node->system.hostname.text;
	struct in6_addr address = { 0 };

	if (detail->peer)
		inet_pton(AF_INET6,
			  strchr(detail->peer, ':') ? detail->peer : fmt("::ffff:%s", detail->peer),
			  &address);
	return host_names_match(host ? host->name : detail->peer, name) ||
	       port_with_gid(node, &detail->peer_gid) || port_with_gid(node, &address);
}

bool log_concerns_node(const struct job_log *log, const struct node *node)
{
	const char *name = node->system.hostname.text;

	list_each(event, &log->events)
		if (host_names_match(event->host->name, name) ||
		    port_with_gid(node, &event->detail.gid) ||
		    (log_event_is_error(event) &&
		     is_peer(node, peer_host(log, event->host, event->detail.peer),
			     &event->detail)))
			return true;
	/* Only the first host of each kind is examined. */
	for (int sockets = 0; sockets <= 1; sockets++) {
		list_each(host, &log->hosts) {
			if (!host->name || log_host_gpudirect(host) != ANSWER_NO ||
			    log_host_on_sockets(host) != sockets)
				continue;
			if (host_names_match(host->name, name))
				return true;
			break;
		}
	}
	return false;
}

static const struct job_node *node_of(const struct job_log *log, const job_nodes *nodes,
				      const struct log_host *host, const struct log_detail *detail)
{
	/* In a log of one host, the other lines are that host's too. */
	const char *name = !host->name && log->hosts.len == 2 ? log->hosts.at[1]->name : host->name;

	list_each(facts, nodes)
		if (host_names_match(name, facts->node->system.hostname.text) ||
		    port_with_gid(facts->node, &detail->gid))
			return facts;
	list_each(facts, nodes)
		if ((facts->is_default || (!host->name && facts->for_unnamed)) &&
		    !port_with_gid(facts->node, &detail->peer_gid))
			return facts;
	return NULL;
}

static const struct rdma_port *find_port(const struct job_node *facts, const char *device,
					 int number, const struct in6_addr *gid)
{
	const struct rdma_port *found = facts ? port_with_gid(facts->node, gid) : NULL;
	const struct rdma_dev *dev = facts && device ? node_rdma(facts->node, device) : NULL;

	if (dev && (!found || found->dev != dev))
		list_each(port, &dev->ports)
			if (number < 0 || port->number == number)
				return port;
	return found;
}

static const struct log_program *program_of(const struct job_log *log,
					    const struct log_event *event)
{
	static const struct log_program unknown = { "the program" };
	const struct log_program *only = NULL;

	if (event && event->program)
		return event->program;
	list_each(program, &log->programs) {
		if (!event && text_is(program->name, "NCCL"))
			return program;
		if (program->gid_setting)
			only = only ? &unknown : program;
	}
	return only ? only : &unknown;
}

bool ports_have_link(const strings *ports, const char *link)
{
	list_each(port, ports)
		if (text_has(port, link))
			return true;
	return false;
}

static enum answer logged_as_roce(const struct scene *scene)
{
	strings ports = { 0 };

	if (scene->here.host)
		list_each(port, &scene->here.host->ports)
			if (!scene->detail.device ||
			    text_starts(port, fmt("%s:", scene->detail.device)))
				list_add(&ports, port);
	if (ports_have_link(&ports, "/RoCE") != ports_have_link(&ports, "/IB"))
		return ports_have_link(&ports, "/RoCE") ? ANSWER_YES : ANSWER_NO;
	return scene->detail.is_roce;
}

enum answer scene_is_roce(const struct scene *scene)
{
	if (scene->here.port && known(scene->here.port->link_layer))
		return fact_is(scene->here.port->link_layer, LINK_ETHERNET) ? ANSWER_YES :
									      ANSWER_NO;
	return logged_as_roce(scene);
}

static bool is_about_nic(const struct log_event *event)
{
	return event->signature->weight >= LOG_REMOTE && log_event_is_network(event) &&
	       !event->signature->kernel &&
	       !text_matches(event->signature->finding, "job.tcp job.no-device job.setting");
}

struct scene scene_find(const struct job_log *log, const job_nodes *nodes,
			const struct log_host *host, const struct log_event *event)
{
	struct scene scene = { log, program_of(log, event), event ? event->detail : NO_DETAIL };
	bool on_nic = event && is_about_nic(event);
	struct log_detail *detail = &scene.detail;
	struct job_end *here = &scene.here, *peer = &scene.peer;

	if (on_nic && !detail->device && host->ports.len == 1)
		detail->device = text_copy(host->ports.at[0], strcspn(host->ports.at[0], ":"));
	*here = (struct job_end){ host, host->name, node_of(log, nodes, host, detail) };
	here->port = find_port(here->facts, detail->device, detail->port, &detail->gid);
	if (on_nic && !detail->device && !here->port && here->facts &&
	    here->facts->node->ports.len == 1)
		here->port = here->facts->node->ports.at[0];
	/* A port of the other kind cannot be the one in the log, whatever its name. */
	if (here->port && known(here->port->link_layer) &&
	    logged_as_roce(&scene) ==
		    (fact_is(here->port->link_layer, LINK_ETHERNET) ? ANSWER_NO : ANSWER_YES))
		here->port = NULL;
	if (here->port && !detail->device)
		detail->device = here->port->dev->name;
	peer->host = peer_host(log, host, detail->peer);
	list_each(facts, nodes)
		if (!peer->facts && facts != here->facts &&
		    is_peer(facts->node, peer->host, detail))
			peer->facts = facts;
	peer->name = peer->host	 ? peer->host->name :
		     peer->facts ? peer->facts->node->system.hostname.text :
				   NULL;
	peer->port = find_port(peer->facts, detail->peer_device, -1, &detail->peer_gid);
	/* Rails have the same names on all nodes. */
	if (!peer->port)
		peer->port = find_port(peer->facts, detail->device, detail->port, &in6addr_any);
	return scene;
}

const char *scene_setting(const struct scene *scene, const char *name)
{
	const struct job_node *facts = scene->here.facts;
	const struct setting *setting = facts && !facts->other_process ?
						nccl_get(&facts->node->nccl, name) :
						NULL;
	const struct log_host *host = scene->here.host;
	const char *value =
		log_setting(host && host->name ? &host->settings : &scene->log->settings, name);

	if (!text_is(scene->program->name, "NCCL"))
		return NULL;
	return value ? value : setting ? setting->value : NULL;
}
