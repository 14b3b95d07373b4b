// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <malloc.h>

#include "cmd/cluster.h"
#include "fleet/roll.h"
#include "render/fleet_comparison.h"
#include "render/json.h"

static const char *hosts_option;

static const struct option_spec options[] = {
	{ "hosts", 'w', "LIST", "the nodes that should be there, as n[01-64] or @FILE",
	  .text = &hosts_option },
	{ "verbose", 'v', .help = "show every difference, not only the first hundred",
	  .flag = &common.verbose },
	{ "strict", .help = "exit with 1 on any difference", .flag = &common.strict },
	{ "json", .help = "print one JSON object", .flag = &common.json },
	{ 0 },
};

static void read_file(struct roll *roll, const char *path)
{
	bool piped = text_is(path, "-");
	FILE *file = piped ? stdin : fopen(path, "re");
	int ret = file ? 0 : -errno;

	roll->file = piped ? "stdin" : path;
	if (file)
		ret = replies_read(file, roll_take, roll);
	if (file && !piped)
		fclose(file);
	if (ret)
		roll_take(&(struct reply){ .trouble = fmt("it cannot be read: %s", strerror(-ret)),
					   .broken = true },
			  roll);
}

static void read_operand(struct roll *roll, const char *path)
{
	struct stat st = { 0 };
	strings names;
	int ret;

	if (!text_is(path, "-") && stat(path, &st))
		die(EXIT_USAGE, "%s", why_unreadable(path, -errno));
	if (!S_ISDIR(st.st_mode)) {
		read_file(roll, path);
		return;
	}
	ret = fs_list(&FS_LIVE, path, &names);
	if (ret)
		die(EXIT_USAGE, "%s", why_unreadable(path, ret));
	list_each(name, &names) {
		const char *file = fmt("%s/%s", path, name);

		if (*name != '.' && (stat(file, &st) || S_ISREG(st.st_mode)))
			read_file(roll, file);
	}
}

static int run(const strings *operands)
{
	strings expected = hosts_option ? hosts_from_option(hosts_option) : (strings){ 0 };
	struct fleet_comparison comparison = { 0 };
	struct roll roll = { 0 };

	if (!operands->len)
		die(EXIT_USAGE,
		    "fleet compare needs snapshots: files, a directory, or - for standard input");
#ifdef M_TRIM_THRESHOLD
	/* Or the memory of each snapshot goes back to the kernel, to be faulted in for the next. */
	mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
	list_each(path, operands)
		read_operand(&roll, path);
	roll_conclude(&roll, &expected, &comparison);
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
	return comparison.silent.len || comparison.broken.len ? EXIT_UNDECIDED : EXIT_FINE;
}

const struct command fleet_compare_command = {
	.name = "fleet compare",
	.operands = "FILE|DIR|-...",
	.summary = "which nodes differ from the rest, from their snapshots",
	.description = "Groups snapshots, and shows only how the minority differ. An MTU, GID type "
		       "or NCCL setting that differs is a conflict. It reads files, a directory, "
		       "or the prefixed output of pdsh, clush and srun -l, and lists nodes that "
		       "sent nothing or a broken file.",
	.example = "clush -a gdrctl snapshot 2>&1 | gdrctl fleet compare -",
	.options = { options },
	.max_operands = SIZE_MAX,
	.run = run,
};
