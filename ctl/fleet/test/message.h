/* SPDX-License-Identifier: GPL-2.0 */
/* What the leader of a fleet test and its members say to each other. */
#ifndef FLEET_TEST_MESSAGE_H
#define FLEET_TEST_MESSAGE_H

#include "model/run.h"
#include "xfer/channel/channel.h"

#define FLEET_NAME_BYTES 72
/* How long the rest of a first message may take, while other callers wait. */
#define FLEET_GREETING_NS (2 * NS_PER_S)

enum fleet_type { FLEET_JOIN = 1, FLEET_ORDER, FLEET_REPORT, FLEET_MEET, FLEET_WAIT, FLEET_END };

enum offer_state { OFFER_READY, OFFER_BUSY, OFFER_DOWN };

struct fleet_offer {
	char name[FLEET_NAME_BYTES];
	int64_t state; /* enum offer_state */
};

/* Every message has the first three. */
struct fleet_message {
	int64_t type;
	int64_t test; /* tells this test's nodes from those of another */
	int64_t node; /* the sender; in an order, the partner */

	int64_t nr_offers, software; /* FLEET_JOIN */
	struct fleet_offer offers[RAILS_MAX];

	int64_t serial; /* of the round: FLEET_ORDER, FLEET_REPORT and FLEET_MEET */
	int64_t serve; /* FLEET_ORDER */
	char port[FLEET_NAME_BYTES];

	int64_t kbps, ceiling_mbps; /* FLEET_REPORT */
	char failure[400]; /* and in FLEET_JOIN, why there is no offer */
};

int fleet_send(struct channel *channel, struct fleet_message *message, struct fault *fault);
/* Fails on a message of another test. */
int fleet_receive(struct channel *channel, int64_t test, struct fleet_message *message,
		  struct fault *fault);

#endif
