/* SPDX-License-Identifier: GPL-2.0 */
/* A node's facts, saved. docs/snapshots.md describes the format. */
#ifndef MODEL_SNAPSHOT_H
#define MODEL_SNAPSHOT_H

#include <jansson.h>

#include "model/report.h"

#define SNAPSHOT_FORMAT "gdr-snapshot"
#define SNAPSHOT_VERSION 1
#define SNAPSHOT_BYTES_MAX ((size_t)64 << 20)

/* A result without its route, which analysis makes anew. */
struct saved_result {
	struct result result;
	const struct pci_dev *gpu; /* NULL for host memory */
};

struct snapshot {
	const char *taken, *taken_by;
	bool redacted, tested;
	struct node node;
	pci_names names;
	silences silences; /* those of the node's site file */
	LIST(struct saved_result) results;
};

/* With a @redactor, names and addresses are replaced so that the findings stay the same. */
json_t *snapshot_to_json(const struct snapshot *snapshot, struct redactor *redactor);
/* Each gives NULL, or what is wrong, to follow the file's name. @snapshot is in the pool. */
const char *snapshot_from_json(const json_t *json, struct snapshot **snapshot);
const char *snapshot_parse(const char *data, size_t len, struct snapshot **snapshot);

#endif
