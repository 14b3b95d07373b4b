// SPDX-License-Identifier: GPL-2.0
#include "cmd/output.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/options.h"
#include "sys/overwrite.h"
#include "sys/replace.h"

FILE *memory_stream_open(struct memory_stream *stream)
{
	stream->file = must(open_memstream(&stream->text, &stream->len));
	return stream->file;
}

const char *memory_stream_close(struct memory_stream *stream)
{
	const char *text;

	if (ferror(stream->file) || fclose(stream->file))
		out_of_memory();
	text = text_copy(stream->text, stream->len);
	free(stream->text);
	return text;
}

static const char *write_error_text(const char *path, int err)
{
	const char *next = err == ENOSPC || err == EDQUOT ? "free some space, or " :
			   err == ENOENT		  ? "create its directory, or " :
							    "";

	return fmt("cannot write %s: %s; %schoose another file", path, strerror(err), next);
}

bool output_is_file(const char *path)
{
	return path && !text_is(path, "-") && !file_is_stream(path);
}

void output_check(const char *path)
{
	struct stat st;

	if (!path || text_is(path, "-"))
		return;
	if (!stat(path, &st)) {
		if (S_ISDIR(st.st_mode))
			die(EXIT_USAGE, "%s", write_error_text(path, EISDIR));
	} else if (access(dirname(fmt("%s", path)), W_OK)) {
		die(EXIT_USAGE, "%s", write_error_text(path, errno));
	}
	overwrite_watch(path);
}

bool output_write(const char *path, const char *text)
{
	int ret;

	if (!path || text_is(path, "-")) {
		fputs(text, stdout);
		return true;
	}
	if (overwrite_output_was_read()) {
		print_warning("will not overwrite %s, which is an input of this command; choose "
			      "another "
			      "output file",
			      path);
		return false;
	}
	ret = file_replace(path, text);
	if (ret)
		print_warning("%s", write_error_text(path, -ret));
	return !ret;
}
