// SPDX-License-Identifier: GPL-2.0
#include "analysis/expect.h"

#include "analysis/distance.h"
#include "analysis/routes.h"

#define LEARNT_SHARE 0.85

static void add(readings *list, const char *subject, struct fact value)
{
	struct reading *reading = pool_new(struct reading);

	*reading = (struct reading){ subject, value };
	list_add(list, reading);
}

/* Virtual functions come and go with guests and pods. */
static bool counts(const struct rdma_dev *dev)
{
	return !rdma_dev_folded(dev);
}

static void read_nic(readings *list, const struct rdma_dev *dev, enum expect_key key)
{
	if (key == EXPECT_NICS)
		add(list, dev->name, fact_num(0));
	else if (key == EXPECT_NIC_LINKS && !dev->software && dev->pci)
		add(list, dev->name, dev->pci->config.width);
	else if (key == EXPECT_FIRMWARE && !dev->software)
		add(list, dev->name, dev->firmware);
	if (key != EXPECT_PORTS)
		return;
	if (!known(dev->port_list))
		add(list, dev->name, dev->port_list);
	list_each(port, &dev->ports)
		if (!known(port->state) || port->state.num >= PORT_INIT)
			add(list, port->name, known(port->state) ? port->rate_mbps : port->state);
}

/* Whatever the state of its ports. */
static struct fact nearest_nic(const struct node *node, const struct gpu *gpu)
{
	enum distance best = DISTANCE_UNKNOWN;

	list_each(dev, &node->rdma)
		if (counts(dev) && rdma_position(dev))
			best = MIN(best,
				   pci_distance(gpu->pci, dev->data_direct ? dev->data_direct :
									     rdma_position(dev)));
	return best == DISTANCE_UNKNOWN ? (struct fact){ 0 } : fact_num(-(int64_t)best);
}

static void read_way(readings *list, const struct route *route, const struct way *way)
{
	struct fact value = { way->usable == ANSWER_UNKNOWN ? FACT_UNSUPPORTED : FACT_KNOWN,
			      .num = way->usable == ANSWER_YES, .text = way->why };

	/* A job's own devices, and a missing NIC, are other matters. */
	if (route->fitness != GPU_NOT_GIVEN && way->obstacle != OBSTACLE_NO_NIC)
		add(list, route->gpu->pci->bdf, value);
}

static void read_gpu(readings *list, const struct node *node, const struct route *route,
		     enum expect_key key)
{
	const struct pci_dev *dev = route->gpu->pci;

	if (key == EXPECT_GPUS)
		add(list, dev->bdf, fact_num(0));
	else if (key == EXPECT_GPU_LINKS)
		add(list, dev->bdf, dev->config.width);
	else if (key == EXPECT_DISTANCES)
		add(list, dev->bdf, nearest_nic(node, route->gpu));
	else if (key == EXPECT_PEERMEM || key == EXPECT_DMABUF)
		read_way(list, route, key == EXPECT_PEERMEM ? &route->peermem : &route->dmabuf);
}

readings expect_read(const struct node *node, const routes *gpus, enum expect_key key)
{
	readings list = { 0 };

	list_each(route, gpus)
		read_gpu(&list, node, route, key);
	list_each(dev, &node->rdma)
		if (counts(dev))
			read_nic(&list, dev, key);
	if (key == EXPECT_KERNEL)
		add(&list, "kernel", node->system.release);
	else if (key == EXPECT_GPU_DRIVER)
		add(&list, "nvidia", node->nvidia.version);
	return list;
}

static struct expectation *entry(expectations *list, enum expect_key key, int64_t level)
{
	struct expectation *e;

	list_each(other, list)
		if (other->key == key && other->level == level)
			return other;
	e = pool_new(struct expectation);
	*e = (struct expectation){ key, .level = level };
	list_add(list, e);
	return e;
}

static void learn_key(expectations *list, enum expect_key key, const readings *seen)
{
	bool all = seen->len;

	if (key <= EXPECT_NICS)
		entry(list, key, 0);
	list_each(reading, seen) {
		all &= fact_is(reading->value, 1);
		if (key >= EXPECT_KERNEL && reading->value.text && *reading->value.text)
			strings_add_once(&entry(list, key, 0)->versions, reading->value.text);
		else if (key <= EXPECT_PORTS || (key <= EXPECT_DISTANCES && known(reading->value) &&
						 (key == EXPECT_DISTANCES || reading->value.num)))
			entry(list, key, reading->value.num)->count++;
	}
	if (all && (key == EXPECT_PEERMEM || key == EXPECT_DMABUF))
		entry(list, key, 0)->count = 1;
}

expectations expect_learn(const struct node *node, const routes *gpus, const judgements *speeds)
{
	expectations list = { 0 };
	double slowest = 0;

	for (enum expect_key key = 0; key < EXPECT_MIN_GBPS; key++) {
		readings seen = expect_read(node, gpus, key);

		learn_key(&list, key, &seen);
	}
	list_each(speed, speeds)
		slowest = slowest > 0 ? MIN(slowest, speed->gbps) : speed->gbps;
	if (slowest > 0)
		entry(&list, EXPECT_MIN_GBPS, MAX((int64_t)(slowest * LEARNT_SHARE * 1000), 1));
	return list;
}
