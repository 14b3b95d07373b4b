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

/* The file that -o names if it has anything in it, and otherwise the system's. */
static struct nccl_file *reread(const struct node *node, const char *output)
{
	struct nccl_file *file = pool_new(struct nccl_file);
	struct fs fs = open_job_root();
	struct stat st;

	*file = (struct nccl_file){ output, "" };
	if (is_output(&fs, NCCL_SYSTEM_FILE))
		file->path = NCCL_SYSTEM_FILE;
	else if (is_output(&fs, node->nccl.user_file))
		file->path = node->nccl.user_file;
	if (output && !file_is_stream(output) &&
	    (file->path != output || !guard_output_was_read())) {
		guard_release();
		file->text = read_whole(&FS_LIVE, output);
	}
	file->is_output = *file->text;
	if (!file->is_output) {
		file->path = NCCL_SYSTEM_FILE;
		file->text = read_whole(&fs, file->path);
		/* A copy is as private as its source. */
		if (!fs_stat(&fs, file->path, &st))
			umask(umask(0) | (~st.st_mode & (S_IRWXG | S_IRWXO)));
	}
	nccl_conf_parse(file->text, strlen(file->text), file->path, nccl_version(&node->nccl),
			&file->settings);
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

static int save(const char *output, const char *old, const strings *lines)
{
	const char *backup = NULL, *text = lines->len ? fmt("%s\n", strings_join(lines, "\n")) : "";
	int ret;

	if (*old && text_is(old, text)) {
		complain("%s needs no change", output);
		return EXIT_FINE;
	}
	ret = *old ? file_back_up(output, old, &backup) : 0;
	if (ret)
		die(EXIT_USAGE, "cannot save a backup beside %s: %s; nothing was changed", output,
		    strerror(-ret));
	if (!output_write(output, text))
		return EXIT_USAGE;
	complain("wrote %s%s", output, backup ? fmt("; its old contents are in %s", backup) : "");
	return EXIT_FINE;
}

int suggest_nccl_conf(const char *output)
{
	struct nccl_suggestion suggestion;
	const struct nccl_file *file;
	struct evidence evidence;
	json_t *report;

	output = text_is(output, "-") ? NULL : output;
	if (output && common.from)
		die(EXIT_USAGE,
		    "a snapshot does not hold all of nccl.conf; use -o on the node itself");
	if (output && common.json)
		die(EXIT_USAGE, "-o and --json exclude each other");
	output_check(output);
	evidence = gather_evidence();
	file = common.from ? NULL : reread(evidence.node, output);
	suggestion = nccl_suggest(&evidence, file);
	list_each(note, &suggestion.notes)
		complain("%s", note);
	if (file && output)
		return save(output, file->is_output ? file->text : "", &suggestion.lines);
	if (!common.json) {
		print_lines(&suggestion.lines);
		if (file && isatty(STDOUT_FILENO))
			complain("to save this, with a backup, add -o " NCCL_SYSTEM_FILE);
		return EXIT_FINE;
	}
	report = json_report();
	json_object_set_new(report, "nccl_conf", json_strings(&suggestion.lines));
	json_print(report);
	return EXIT_FINE;
}
