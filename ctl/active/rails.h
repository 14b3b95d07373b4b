/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the user's options and this node's facts into the rails of a run. */
#ifndef ACTIVE_RAILS_H
#define ACTIVE_RAILS_H

#include "rules/evidence.h"
#include "xfer/session/session.h"

struct rail_options {
	const struct evidence *evidence;
	rdma_ports ports; /* as named; empty leaves the choice to us */
	bool all; /* every active port, when none is named */
	bool force;
	int64_t port_number; /* 0 for any */
	int64_t gid_index; /* -1 to choose */
	struct buffer_spec memory; /* for GPU memory without an address, each NIC's nearest */
};

/* The hook's data is a struct rail_options. */
int choose_rails(void *data, struct run *run, const struct channel *channel,
		 struct rail_setup *setups);

#endif
