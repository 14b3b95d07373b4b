/* SPDX-License-Identifier: GPL-2.0 */
/* One rail of a fleet test: pairs that were measured, and what follows for each port. */
#ifndef MODEL_SURVEY_H
#define MODEL_SURVEY_H

#include "model/finding.h"

enum standing {
	STANDING_ABSENT, /* the node has no such port, or stopped answering */
	STANDING_UNDECIDED,
	STANDING_GOOD,
	STANDING_FABRIC, /* fast with its neighbours and slow with others, as behind a bad uplink */
	STANDING_BAD,
};

struct trial {
	size_t a, b; /* nodes */
	int round;
	double gbps; /* of the slower direction; 0 if it failed */
	const char *failure; /* NULL if the data arrived and was right */
	bool cancelled; /* a node did not answer, so it says nothing about the ports */
};

typedef LIST(struct trial) trials;

struct survey_port {
	enum standing standing;
	const char *name; /* NULL if the node has none on this rail */
	trials trials;
};

struct survey {
	const char *name;
	size_t nr_nodes;
	struct survey_port *ports;
	int slow_percent; /* of the typical rate */
	double typical_gbps, ceiling_gbps; /* 0 if not known */
	int rounds;
	trials trials;
};

struct fleet_node {
	const char *host;
	const char *trouble; /* why it took no part, or stopped; NULL if it did not */
	strings ports; /* those that it offered */
	strings busy; /* those that it left to a job */
	strings down; /* those that are meant for use, and cannot be used */
	bool software;
};

struct fleet_run {
	size_t nr_nodes;
	struct fleet_node *nodes;
	LIST(struct survey) rails;
	size_t nr_joined; /* besides the leader */
};

struct outlier {
	const char *kind; /* "bad", "fabric", "dead", ... */
	enum severity severity;
	strings hosts; /* none for a whole rail */
	const char *port; /* NULL for a whole node */
	const char *text;
};

typedef LIST(struct outlier) outliers;

const char *standing_name(enum standing standing);
size_t trial_partner(const struct trial *trial, size_t node);
bool trial_slow(const struct survey *survey, const struct trial *trial);
/* The median of a port's rates; 0 if it has none. */
double survey_port_gbps(const struct survey_port *port);
/* Of @count values, which it sorts. */
double median(double *values, size_t count);
/* Whether the whole rail is far below what its ports could do. */
bool survey_uniformly_slow(const struct survey *survey);
/* Whether the node lacks a port that most have, and has not said why. */
bool fleet_port_missing(const struct fleet_run *run, const struct survey *rail, size_t node);

#endif
