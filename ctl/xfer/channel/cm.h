/* SPDX-License-Identifier: GPL-2.0 */
/* Connecting our own queue pairs through rdma_cm. Each connection has its own event channel. */
#ifndef XFER_CHANNEL_CM_H
#define XFER_CHANNEL_CM_H

#include "sys/rdmacm.h"
#include "xfer/channel/address.h"
#include "xfer/qp_set.h"

struct cm {
	const struct rdmacm_lib *lib;
	struct rdma_event_channel *events;
	struct rdma_cm_id *id;
	struct rdma_conn_param asked; /* the parameters that the other end requested */
	bool connected;
	int64_t timeout_ns;
};

/* After a failure, and on a zeroed struct, cm_close() is still safe. */
void cm_close(struct cm *cm);

/* Finds the device and the route that lead to @to. @from may be NULL. */
int cm_resolve(struct cm *cm, const struct sockaddr_storage *from,
	       const struct sockaddr_storage *to, int tos, int64_t timeout_ns, struct fault *fault);
/* -ECONNREFUSED if nothing listens there. */
int cm_connect(struct cm *cm, struct qp_set *qp_set, int qp, struct fault *fault);

int cm_listen(struct cm *listener, const struct sockaddr_storage *at, int64_t timeout_ns,
	      struct fault *fault);
/* Waits, within the time limit, for the next request to connect. */
int cm_take_request(struct cm *listener, struct cm *cm, struct fault *fault);
int cm_accept(struct cm *cm, struct qp_set *qp_set, int qp, struct fault *fault);

/* Whether the other end has disconnected; does not wait. */
bool cm_hung_up(struct cm *cm);
const char *cm_device(const struct cm *cm);

#endif
