// SPDX-License-Identifier: GPL-2.0
#include "collect/jobs/listing.h"

#include <errno.h>
#include <unistd.h>

#include "collect/jobs/process.h"
#include "sys/gdrdev.h"
#include "sys/netlink.h"

/* A dump stops at a queue pair that is being destroyed, whose driver cannot answer. */
#define DUMP_TRIES 3
/* A longer region is an on-demand one over the whole address space, and has no size. */
#define REGION_BYTES_MAX ((uint64_t)1 << 47)

/* A thread that has made a resource, or a process. */
struct owner {
	int id;
	struct owner *process; /* for a process, itself */
	struct rdma_job *job; /* of a process, if that is selected */
	memory_ranges regions;
	bool has_addresses;
};

struct collection {
	const struct node *node;
	struct job_selection selection;
	struct job_listing *listing;
	int module; /* /dev/gdr, or -errno */
	LIST(struct owner) owners;
	struct owner *last_owner;
};

struct device_resources {
	const struct rdma_dev *dev;
	uint32_t index;
	rdma_resources lists[NR_RESOURCE_KINDS];
};

static struct owner *find_owner(struct collection *c, int id)
{
	if (c->last_owner && c->last_owner->id == id)
		return c->last_owner;
	list_each(owner, &c->owners)
		if (owner->id == id)
			return c->last_owner = owner;
	return NULL;
}

static struct owner *add_owner(struct collection *c, int id, struct owner *process)
{
	struct owner *owner = pool_new(struct owner);

	*owner = (struct owner){ id, process ? process : owner };
	list_add(&c->owners, owner);
	if (!process && process_descends_from(id, c->selection.pid)) {
		owner->job = pool_new(struct rdma_job);
		owner->job->pid = id;
		list_add(&c->listing->jobs, owner->job);
	}
	return owner;
}

static struct owner *process_of(struct collection *c, int thread)
{
	struct owner *owner = find_owner(c, thread);
	int pid;

	if (owner)
		return owner->process;
	pid = process_of_thread(thread);
	owner = find_owner(c, pid);
	if (!owner)
		owner = add_owner(c, pid, NULL);
	if (pid != thread)
		add_owner(c, thread, owner);
	return owner;
}

static int compare_id(const void *id, const void *item)
{
	int64_t one = *(const int64_t *)id, other = (*(struct rdma_resource *const *)item)->id;

	return (one > other) - (one < other);
}

static struct rdma_resource *parent_of(const struct device_resources *device,
				       enum resource_kind kind,
				       const struct rdma_resource *resource)
{
	const rdma_resources *parents =
		&device->lists[kind == RESOURCE_PD ? RESOURCE_CONTEXT : RESOURCE_PD];
	struct rdma_resource **found = parents->len ?
					       bsearch(&resource->parent, parents->at, parents->len,
						       sizeof(void *), compare_id) :
					       NULL;

	return found ? *found : NULL;
}

/*
 * Netlink names no owner once the thread that made a resource has ended. Such a resource gets the
 * owner of another in its protection domain or context.
 */
static void share_owners(const struct device_resources *device)
{
	for (enum resource_kind kind = RESOURCE_QP; kind > RESOURCE_CONTEXT; kind--) {
		list_each(resource, &device->lists[kind]) {
			struct rdma_resource *parent = parent_of(device, kind, resource);

			if (parent && !parent->thread)
				parent->thread = resource->thread;
		}
	}
	for (enum resource_kind kind = RESOURCE_PD; kind < NR_RESOURCE_KINDS; kind++) {
		list_each(resource, &device->lists[kind]) {
			const struct rdma_resource *parent = parent_of(device, kind, resource);

			if (parent && !resource->thread)
				resource->thread = parent->thread;
		}
	}
}

static void read_resources(struct collection *c, struct device_resources *device,
			   enum resource_kind kind)
{
	int ret = -EAGAIN;

	for (int tries = 0; ret && tries < DUMP_TRIES; tries++)
		ret = netlink_resources(device->index, kind, &device->lists[kind]);
	/* Contexts are listed since Linux 5.13. */
	if (ret && kind != RESOURCE_CONTEXT) {
		c->listing->complete = fact_error(ret);
		c->listing->unread_device = device->dev->name;
	}
}

/* A queue pair has no port until it is initialised. It then counts for the first. */
static struct job_port *port_of(struct rdma_job *job, const struct rdma_dev *dev, uint32_t number)
{
	const struct rdma_port *port = dev->ports.at[0];

	list_each(other, &dev->ports)
		if (other->number == (int)number)
			port = other;
	list_each(entry, &job->ports)
		if (entry->port == port)
			return entry;
	list_add(&job->ports, pool_new(struct job_port));
	job->ports.at[job->ports.len - 1]->port = port;
	return job->ports.at[job->ports.len - 1];
}

/* Returns the regions' addresses, with 0 where one is unknown. */
static uint64_t *read_addresses(struct collection *c, const struct device_resources *device)
{
	const rdma_resources *regions = &device->lists[RESOURCE_REGION];
	uint64_t *addresses = pool_alloc(regions->len * sizeof(*addresses));

	for (size_t i = 0; i < regions->len && known(c->listing->addresses); i++) {
		struct rdma_resource *region = regions->at[i];
		struct gdr_region_args args = { .index = device->index, .id = region->id };

		if (gdrdev_query(c->module, GDR_IOC_REGION, &args))
			continue;
		region->thread = (int)args.pid;
		region->bytes = args.bytes;
		addresses[i] = region->on_demand ? 0 : args.address;
	}
	return addresses;
}

static void take_region(struct owner *process, const struct rdma_resource *region, uint64_t address)
{
	struct memory_range *range = pool_new(struct memory_range);

	range->start = address;
	range->end = address + (region->bytes < REGION_BYTES_MAX ? region->bytes : 0);
	process->has_addresses |= !!address;
	list_add(&process->regions, range);
}

/* Returns the resource's process if that is selected. */
static struct owner *selected_owner(struct collection *c, const struct rdma_resource *resource)
{
	struct owner *process = resource->thread ? process_of(c, resource->thread) : NULL;

	return process && process->job ? process : NULL;
}

/* Adds the device's users to the listing. Returns whether it may have queue pairs of theirs. */
static bool add_users(struct collection *c, const struct device_resources *device)
{
	bool used = false;

	for (enum resource_kind kind = 0; kind < RESOURCE_QP; kind++)
		list_each(resource, &device->lists[kind])
			used |= selected_owner(c, resource) || !resource->thread;
	return used;
}

static void read_device(struct collection *c, struct device_resources *device)
{
	const rdma_resources *regions = &device->lists[RESOURCE_REGION];
	const uint64_t *addresses;
	struct owner *process;

	for (enum resource_kind kind = 0; kind < RESOURCE_QP; kind++)
		read_resources(c, device, kind);
	addresses = read_addresses(c, device);
	if (add_users(c, device) && !c->selection.totals_only)
		read_resources(c, device, RESOURCE_QP);
	share_owners(device);
	list_each(qp, &device->lists[RESOURCE_QP]) {
		c->listing->nr_ownerless += !qp->thread;
		process = selected_owner(c, qp);
		if (process)
			port_of(process->job, device->dev, qp->port)
				->qps[MIN(qp->state, QP_OTHER)]++;
	}
	for (size_t i = 0; i < regions->len; i++) {
		c->listing->nr_ownerless += !regions->at[i]->thread;
		process = selected_owner(c, regions->at[i]);
		if (process)
			take_region(process, regions->at[i], addresses[i]);
	}
}

static void read_devices(struct collection *c)
{
	struct job_listing *listing = c->listing;

	list_each(dev, &c->node->rdma) {
		/* A device whose driver hangs has no ports in the model. */
		int64_t index = dev->ports.len ? netlink_device_index(dev->name) : -ETIMEDOUT;
		int64_t qps = index < 0 ? index : netlink_count_qps(index);

		if (index < 0) {
			listing->complete = (struct fact){ FACT_FAILED, .err = (int)-index };
			listing->unread_device = dev->name;
		} else {
			read_device(c, &(struct device_resources){ dev, index });
		}
		if (known(listing->all_qps))
			listing->all_qps = qps < 0 ? fact_error((int)qps) :
						     fact_num(listing->all_qps.num + qps);
	}
}

/* Asks about a device that cannot exist. The module checks the caller's rights first. */
static struct fact probe_module(int module)
{
	struct gdr_region_args args = { .index = UINT32_MAX };
	int ret = module < 0 ? module : gdrdev_query(module, GDR_IOC_REGION, &args);

	if (ret == -ENOTTY)
		return (struct fact){ FACT_UNSUPPORTED };
	return module >= 0 && ret == -ENODEV ? fact_num(1) : fact_error(ret);
}

static int compare_pids(const void *a, const void *b)
{
	return (*(struct rdma_job *const *)a)->pid - (*(struct rdma_job *const *)b)->pid;
}

static void find_jobs_without_rdma(struct collection *c)
{
	rdma_jobs spanning = processes_spanning_nodes(c->node, c->selection.pid);

	list_each(job, &spanning)
		if (!find_owner(c, job->pid))
			list_add(&c->listing->without_rdma, job);
}

struct job_listing *collect_jobs(const struct node *node, struct job_selection selection)
{
	struct job_listing *listing = pool_new(struct job_listing);
	struct collection c = { node, selection, listing };

	if (!node->live)
		return listing;
	listing->complete = listing->all_qps = unread(node->rdma_list) ? node->rdma_list :
									 fact_num(0);
	c.module = gdrdev_open();
	listing->addresses = probe_module(c.module);
	read_devices(&c);
	if (c.module >= 0)
		close(c.module);
	list_each(process, &c.owners) {
		memory_ranges maps = process->has_addresses ? process_maps(process->id) :
							      (memory_ranges){ 0 };

		if (!process->job)
			continue;
		job_count_regions(process->job, &maps, &process->regions);
		if (!selection.totals_only)
			process_describe(node, process->job);
	}
	list_sort(&listing->jobs, compare_pids);
	if (!selection.totals_only && known(listing->complete))
		find_jobs_without_rdma(&c);
	return listing;
}
