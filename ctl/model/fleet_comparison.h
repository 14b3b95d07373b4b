/* SPDX-License-Identifier: GPL-2.0 */
/* How the nodes of a fleet differ. */
#ifndef MODEL_FLEET_COMPARISON_H
#define MODEL_FLEET_COMPARISON_H

#include "model/finding.h"

/* Nodes whose value differs from the most common one. */
struct difference {
	strings hosts, subjects; /* "mlx5_2" */
	const char *attribute; /* "link_width" */
	const char *value, *usual; /* as they read after the subject: "at x8" */
	size_t nr_usual;
	strings usual_hosts; /* set only in a tie, where neither value is the outlier */
	bool only_two; /* no node has a third value */
	bool conflict; /* traffic between such nodes breaks */
};

/* A failure or a warning, and the nodes that have it. */
struct fleet_finding {
	const char *id, *summary;
	enum severity severity;
	enum scope scope;
	strings hosts;
};

typedef LIST(struct fleet_finding) fleet_findings;

/* Nodes that are equal in every compared property, or were left out for the same reason. */
struct node_group {
	strings hosts;
	const char *reason;
	strings finding_ids; /* the findings that any of these nodes has */
};

typedef LIST(struct node_group) node_groups;

struct fleet_comparison {
	size_t nr_nodes; /* that were compared */
	node_groups groups; /* the largest first */
	LIST(struct difference) differences; /* conflicts first, then the rarest */
	fleet_findings findings; /* worst first */
	node_groups silent, broken;
};

#endif
