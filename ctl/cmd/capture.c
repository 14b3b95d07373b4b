// SPDX-License-Identifier: GPL-2.0
#include "cmd/capture.h"

#include "cmd/common.h"
#include "collect/identity.h"
#include "collect/pci_names.h"
#include "rules/silences.h"
#include "util/units.h"

struct snapshot *snapshot_take(const struct evidence *evidence)
{
	struct snapshot *snapshot = pool_new(struct snapshot);
	struct fs fs;

	if (evidence->snapshot) {
		*snapshot = *evidence->snapshot;
		return snapshot;
	}
	fs = open_sysroot();
	snapshot->taken = date_text();
	snapshot->taken_by = "gdrctl " GDR_VERSION;
	snapshot->node = *evidence->node;
	snapshot->names = collect_pci_names(&fs, evidence->node);
	snapshot->silences = evidence->silences;
	fs_close(&fs);
	return snapshot;
}

void snapshot_add_results(struct snapshot *snapshot, const results *list)
{
	snapshot->tested = true;
	list_each(result, list) {
		struct saved_result *saved = pool_new(struct saved_result);

		*saved = (struct saved_result){ *result,
						result->route ? result->route->gpu->pci : NULL };
		list_add(&snapshot->results, saved);
	}
}

struct redactor *redactor_for(const struct evidence *evidence)
{
	struct fs fs = open_sysroot();
	struct redactor *redactor = collect_identity(evidence->snapshot ? NULL : &fs,
						     evidence->node);

	fs_close(&fs);
	/* What is nothing like an id could be anything. */
	list_each(silence, &evidence->silences)
		strings_add_once(rule_resembling(silence->id) ? &redactor->public_texts :
								&redactor->others,
				 silence->id);
	return redactor;
}

struct snapshot *snapshot_redacted(const struct snapshot *snapshot, struct redactor *redactor)
{
	struct snapshot *redacted;
	const char *problem = snapshot_redact(snapshot, redactor, &redacted);

	if (problem)
		die(EXIT_USAGE, "cannot redact this node: its redacted snapshot %s", problem);
	return redacted;
}
