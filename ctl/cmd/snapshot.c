// SPDX-License-Identifier: GPL-2.0
#include "cmd/output.h"
#include "cmd/prove.h"
#include "cmd/replay.h"
#include "collect/identity.h"
#include "collect/pci_names.h"
#include "model/disguise.h"
#include "util/units.h"

static const char *output;
static bool with_tests, redacted, force;

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "write there, whole or not at all, instead of to standard output",
	  .text = &output },
	{ "test", .help = "also run verified transfers, and measure bandwidth and latency",
	  .flag = &with_tests },
	{ "force", .help = "with --test, use GPUs and ports that jobs are using too",
	  .flag = &force },
	{ "redact", .help = "replace host names, addresses, serials and home directories",
	  .flag = &redacted },
	{ 0 },
};

static void add_results(struct snapshot *snapshot, struct evidence *evidence)
{
	results list = prove_and_measure(evidence, force);

	snapshot->tested = true;
	list_each(result, &list) {
		struct saved_result *saved = pool_new(struct saved_result);

		*saved = (struct saved_result){ *result,
						result->route ? result->route->gpu->pci : NULL };
		list_add(&snapshot->results, saved);
	}
}

static struct snapshot *take(struct evidence *evidence, const struct fs *fs)
{
	struct snapshot *snapshot = pool_new(struct snapshot);

	if (evidence->snapshot) {
		*snapshot = *evidence->snapshot;
		return snapshot;
	}
	snapshot->taken = date_text();
	snapshot->taken_by = "gdrctl " GDR_VERSION;
	snapshot->node = *evidence->node;
	snapshot->node.nccl.settings = (nccl_settings){ 0 };
	list_each(setting, &evidence->node->nccl.settings)
		if (!variable_is_secret(setting->name))
			list_add(&snapshot->node.nccl.settings, setting);
	snapshot->names = collect_pci_names(fs, evidence->node);
	snapshot->silences = evidence->silences;
	if (with_tests)
		add_results(snapshot, evidence);
	return snapshot;
}

static int run(const strings *operands)
{
	struct redactor *redactor = NULL;
	struct snapshot *snapshot;
	struct evidence evidence;
	struct fs fs = FS_LIVE;

	if (output && operands->len)
		die(EXIT_USAGE, "name the file once: with -o, or after the command");
	output = operands->len ? operands->at[0] : output;
	output_check(output);
	check_test_options(with_tests, force);
	common.module_files = common.with_storage = common.all_kernels = true;
	evidence = gather_evidence();
	if (!evidence.snapshot)
		fs = open_sysroot();
	snapshot = take(&evidence, &fs);
	if (redacted && !snapshot->redacted)
		redactor = collect_identity(evidence.snapshot ? NULL : &fs, evidence.node);
	snapshot->redacted |= redacted;
	fs_close(&fs);
	return snapshot_write(output, snapshot_to_json(snapshot, redactor)) ? EXIT_FINE :
									      EXIT_USAGE;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.operands = "[FILE]",
	.summary = "save this node's facts, to replay with --from or to compare with diff",
	.description = "Writes everything that the passive commands read as one JSON object. It "
		       "judges nothing, so it exits with 0 whenever it could write.",
	.example = "sudo gdrctl snapshot --test -o before.json",
	.options = { options, job_options, report_options, passive_options },
	.max_operands = 1,
	.run = run,
};
