// SPDX-License-Identifier: GPL-2.0
#include "cmd/replay.h"

#include <errno.h>
#include <stdio.h>

#include "analysis/routes.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "util/units.h"

/* It may be a pipe, as from ssh, so its size is not known beforehand. */
struct snapshot *snapshot_open(const char *path)
{
	const char *name = text_is(path, "-") ? "standard input" : path, *problem;
	FILE *file = text_is(path, "-") ? stdin : fopen(path, "re");
	struct snapshot *snapshot = NULL;
	size_t len;
	char *data;

	if (!file)
		die(EXIT_USAGE, "%s", why_unreadable(name, -errno));
	data = must_malloc(SNAPSHOT_BYTES_MAX + 1);
	len = fread(data, 1, SNAPSHOT_BYTES_MAX + 1, file);
	if (ferror(file))
		die(EXIT_USAGE, "%s", why_unreadable(name, -errno));
	if (len > SNAPSHOT_BYTES_MAX)
		problem = fmt("is over %s, which no snapshot is", size_text(SNAPSHOT_BYTES_MAX));
	else
		problem = snapshot_parse(data, len, &snapshot);
	free(data);
	fclose(file);
	if (problem)
		die(EXIT_USAGE, "%s %s", name, problem);
	return snapshot;
}

bool snapshot_write(const char *path, json_t *json)
{
	struct draft draft;

	json_dumpf(json, draft_open(&draft),
		   JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
	fputc('\n', draft.file);
	json_decref(json);
	return output_write(path, draft_close(&draft));
}

struct evidence snapshot_evidence(const struct snapshot *snapshot)
{
	return (struct evidence){ .node = &snapshot->node,
				  .routes = routes_find(&snapshot->node),
				  .silences = snapshot->silences,
				  .snapshot = snapshot };
}

results snapshot_results(const struct snapshot *snapshot, const routes *gpus)
{
	results list = { 0 };

	list_each(saved, &snapshot->results) {
		list_each(route, gpus)
			if (route->gpu->pci == saved->gpu)
				saved->result.route = route;
		list_add(&list, &saved->result);
	}
	return list;
}
