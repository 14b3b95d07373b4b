// SPDX-License-Identifier: GPL-2.0
#include "cmd/nccl_suggest.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "cmd/common.h"
#include "cmd/output.h"
#include "parse/nccl.h"
#include "render/json.h"
#include "rules/nccl_suggest.h"
#include "sys/guard.h"
#include "sys/replace.h"

/* "" for a file that is not there. */
static const char *read_whole(const struct fs *fs, const char *path)
{
	size_t len;
	char *data;
	int ret = fs_read(fs, path, &data, &len);

	if (ret == -ENOENT)
		return "";
	if (ret)
		die(EXIT_USAGE, "%s", why_unreadable(path, ret));
	if (strlen(data) != len)
		die(EXIT_USAGE, "%s has NUL bytes; save it as UTF-8, not UTF-16", path);
	return data;
}

static bool is_output(const struct fs *fs, const char *path)
{
	struct stat st;

	return path && !fs_stat(fs, path, &st) && guard_is_output(&st);
}

/* The user's own file if that is what -o names, and otherwise the system's. */
static struct nccl_file *reread(const struct node *node)
{
	struct nccl_file *file = pool_new(struct nccl_file);
	struct fs fs = open_job_root();

	file->path = is_output(&fs, node->nccl.user_file) ? node->nccl.user_file : NCCL_SYSTEM_FILE;
	file->text = read_whole(&fs, file->path);
	nccl_conf_parse(file->text, strlen(file->text), file->path, nccl_version(&node->nccl),
			&file->settings);
	if (is_output(&fs, file->path))
		guard_release();
	fs_close(&fs);
	return file;
}

static bool has_controls(const char *line)
{
	for (; *line; line++)
		if (iscntrl((unsigned char)*line) && *line != '\t' && !text_is(line, "\r"))
			return true;
	return false;
}

/* A pipe may lead to a terminal, or to a file in which every byte counts. */
static void print_lines(const strings *lines)
{
	list_each(line, lines)
		puts(isatty(STDOUT_FILENO) || has_controls(line) ? text_safe(line) : line);
}

static int save(const char *output, const char *text)
{
	const char *backup = NULL, *old = "";
	int ret = 0;

	if (!guard_output_was_read() && !file_is_stream(output)) {
		guard_release();
		old = read_whole(&FS_LIVE, output);
	}
	if (*old && !text_is(old, text))
		ret = file_back_up(output, old, &backup);
	if (ret)
		die(EXIT_USAGE, "cannot save a backup beside %s: %s; nothing was changed", output,
		    strerror(-ret));
	if (!text_is(old, text) && !output_write(output, text))
		return EXIT_USAGE;
	if (backup)
		complain("wrote %s; what it held is in %s", output, backup);
	else if (text_is(old, text))
		complain("%s is right already", output);
	return EXIT_FINE;
}

int suggest_nccl_conf(const char *output)
{
	bool to_file = output && !text_is(output, "-");
	struct evidence evidence;
	strings lines;

	if (to_file && common.from)
		die(EXIT_USAGE,
		    "a snapshot does not hold all of nccl.conf; use -o on the node itself");
	output_check(output);
	evidence = gather_evidence();
	lines = nccl_suggest(evidence.node, &evidence.routes,
			     common.from ? NULL : reread(evidence.node));
	if (to_file && save(output, fmt("%s\n", strings_join(&lines, "\n"))))
		return EXIT_USAGE;
	if (common.json) {
		json_t *report = json_report();

		json_object_set_new(report, "nccl_conf", json_strings(&lines));
		json_print(report);
	} else if (!to_file) {
		print_lines(&lines);
	}
	return EXIT_FINE;
}
