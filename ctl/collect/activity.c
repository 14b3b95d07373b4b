// SPDX-License-Identifier: GPL-2.0
#include "collect/activity.h"

#include <poll.h>

#include "collect/sources.h"

#define WATCH_MS 100
/* 100 Mb/s for WATCH_MS: far more than a subnet manager or a monitor sends. */
#define BUSY_BYTES 1250000

static int64_t sum_counters(const struct rdma_port *port, const char *first, const char *second,
			    int64_t unit)
{
	const struct fs live = FS_LIVE;
	struct fact a = read_number(&live, port->dir, first),
		    b = read_number(&live, port->dir, second);

	return known(a) && known(b) ? (int64_t)(((uint64_t)a.num + b.num) * unit & INT64_MAX) : -1;
}

int64_t port_traffic_bytes(const struct rdma_port *port)
{
	int64_t bytes = sum_counters(port, "counters/port_xmit_data", "counters/port_rcv_data", 4);

	/* rxe counts only packets. */
	return bytes >= 0 ?
		       bytes :
		       sum_counters(port, "hw_counters/sent_pkts", "hw_counters/rcvd_pkts", 1024);
}

const bool *ports_busy(const rdma_ports *ports)
{
	int64_t *before = pool_alloc(ports->len * sizeof(*before));
	bool *busy = pool_alloc(ports->len * sizeof(*busy));

	if (!ports->len)
		return NULL;
	for (size_t i = 0; i < ports->len; i++)
		before[i] = port_traffic_bytes(ports->at[i]);
	poll(NULL, 0, WATCH_MS);
	for (size_t i = 0; i < ports->len; i++)
		busy[i] = before[i] >= 0 &&
			  port_traffic_bytes(ports->at[i]) - before[i] > BUSY_BYTES;
	return busy;
}
