/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fleet test. The first host that responds is the leader. It tells every member, itself included,
 * which partner to measure with, and collects the rates. The data goes directly between the
 * members, as in gdrctl bw.
 */
#ifndef FLEET_TEST_FLEET_H
#define FLEET_TEST_FLEET_H

#include "fleet/test/message.h"
#include "model/fleet_test.h"
#include "xfer/session/session.h"

/* Only so many hosts, from the start of the list, are tried as the leader. */
#define LEADERS_TRIED 4

struct fleet {
	strings hosts;
	size_t self;
	int64_t test; /* the same on every node of one test */
	int tcp_port, slow_percent; /* 0 to choose by the kind of port */
	int64_t timeout_ns, duration_ms;
	struct listener listener;
	struct fleet_message join; /* this node's FLEET_JOIN message, which lists its ports */
	/* Runs one transfer on the named port, as server or client according to @run->server. */
	void (*transfer)(void *data, const char *port, struct run *run, struct channel *channel);
	void *data;
	void (*progress)(const struct rail_test *rail); /* may be NULL */
};

/* How long a member may take to carry out one order. */
int64_t fleet_round_ns(const struct fleet *fleet);
/*
 * Joins the first earlier host in the list that responds. -ENOENT if none does: this host then
 * leads.
 */
int fleet_join(struct fleet *fleet, struct channel *leader, struct fault *fault);
/* Carries out orders until the leader ends the test. */
int fleet_follow(struct fleet *fleet, struct channel *leader, struct fault *fault);
int fleet_lead(struct fleet *fleet, struct fleet_run *run, struct fault *fault);

#endif
