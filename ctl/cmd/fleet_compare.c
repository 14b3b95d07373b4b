// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <malloc.h>

#include "cmd/cluster.h"
#include "fleet/compare/inventory.h"
#include "render/fleet/comparison.h"
#include "render/json/json.h"

static const char *hosts_option;

static const struct option_spec options[] = {
	{ "hosts", 'w', "LIST", "the nodes that should be there, as n[01-64] or @FILE",
	  .text = &hosts_option },
	{ "verbose", 'v', .help = "show every difference, not only the first hundred",
	  .flag = &common.verbose },
	{ "strict", .help = "exit with 1 on any difference or warning", .flag = &common.strict },
	{ "json", .help = "print one JSON object", .flag = &common.json },
	{ 0 },
};

static void note_broken(struct inventory *inventory, const char *trouble)
{
	inventory_take(&(struct reply){ .trouble = trouble, .broken = true }, inventory);
}

static void read_file(struct inventory *inventory, const char *path)
{
	bool piped = text_is(path, "-");
	FILE *file = stream_open(path);
	int ret = file ? 0 : -errno;

	inventory->file = piped ? "stdin" : path;
	if (file)
		ret = replies_read(file, inventory_take, inventory);
	if (file && !piped)
		fclose(file);
	if (ret)
		note_broken(inventory, fmt("it cannot be read: %s", strerror(-ret)));
}

/* As latest.json is, if it leads to another of the folder's files. */
static bool is_alias(const char *path, const char *folder)
{
	char target[PATH_MAX], top[PATH_MAX];
	struct stat st;

	return !lstat(path, &st) && S_ISLNK(st.st_mode) && realpath(path, target) &&
	       realpath(folder, top) && text_starts(target, fmt("%s/", top)) &&
	       !text_has(target + strlen(top), "/.");
}

/* Links are followed. What is hidden, such as .git or an editor's copy, is passed over. */
static void read_folder(struct inventory *inventory, const char *path)
{
	FTS *tree = must(fts_open((char *[]){ fmt("%s", path), NULL }, FTS_LOGICAL, NULL));

	for (FTSENT *at; (at = fts_read(tree));) {
		inventory->file = fmt("%s", at->fts_path);
		if (at->fts_level && (*at->fts_name == '.' || is_alias(inventory->file, path)))
			fts_set(tree, at, FTS_SKIP);
		else if (at->fts_info == FTS_DEFAULT)
			note_broken(inventory, "it is not a regular file");
		else if (at->fts_info != FTS_D && at->fts_info != FTS_DP && at->fts_info != FTS_DC)
			read_file(inventory, inventory->file);
	}
	fts_close(tree);
}

static void read_operand(struct inventory *inventory, const char *path)
{
	struct stat st = { 0 };

	if (!text_is(path, "-") && stat(path, &st))
		die(EXIT_USAGE, "%s", why_unreadable(path, -errno));
	if (S_ISDIR(st.st_mode))
		read_folder(inventory, path);
	else
		read_file(inventory, path);
}

static int run(const strings *operands)
{
	strings expected = hosts_option ? hosts_from_option(hosts_option) : (strings){ 0 };
	struct fleet_comparison comparison = { 0 };
	struct inventory inventory = { 0 };

	if (!operands->len)
		die(EXIT_USAGE,
		    "fleet compare needs snapshots: files, a directory, or - for standard input");
#ifdef M_TRIM_THRESHOLD
	/* Or the memory of each snapshot goes back to the kernel, to be faulted in for the next. */
	mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
	list_each(path, operands)
		read_operand(&inventory, path);
	inventory_conclude(&inventory, &expected, &comparison);
	if (common.json) {
		json_t *report = json_report();

		json_add_fleet_comparison(report, &comparison);
		json_print(report);
	} else {
		print_fleet_comparison(&comparison, common.verbose);
	}
	if (!comparison.nr_nodes)
		die(EXIT_USAGE, "there is no snapshot in the input; gdrctl snapshot makes one");
	if (comparison.differences.len && (common.strict || comparison.differences.at[0]->conflict))
		return EXIT_FAILED;
	if (comparison.findings.len &&
	    (common.strict || comparison.findings.at[0]->severity == SEV_FAIL))
		return EXIT_FAILED;
	list_each(f, &comparison.findings)
		if (f->severity == SEV_UNKNOWN)
			return EXIT_UNDECIDED;
	return comparison.silent.len || comparison.broken.len ? EXIT_UNDECIDED : EXIT_FINE;
}

const struct command fleet_compare_command = {
	.name = "fleet compare",
	.operands = "FILE|DIR|-...",
	.summary = "which nodes differ from the rest, from their snapshots",
	.description = "Groups snapshots, and shows how the minority differ, and every failure and "
		       "warning with its nodes. An MTU, GID type "
		       "or NCCL setting that differs is a conflict. It reads files, a directory, "
		       "or the prefixed output of pdsh, clush and srun -l, and lists nodes that "
		       "sent nothing or a broken file.",
	.example = "clush -a gdrctl snapshot 2>&1 | gdrctl fleet compare -",
	.options = { options },
	.max_operands = SIZE_MAX,
	.run = run,
};
