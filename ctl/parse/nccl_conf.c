// SPDX-License-Identifier: GPL-2.0
/*
 * nccl.conf is not a shell script: a line is split at its first "=", and nothing is trimmed or
 * unquoted.
 */
#include "model/limits.h"
#include "parse/nccl.h"

#define FIELD_MAX 1023

void nccl_conf_parse(const char *data, size_t len, const char *file, int64_t version,
		     setting_list *settings)
{
	const size_t before = settings->len;
	int number = 0;

	for (const char *line = data, *next;
	     line < data + len && !limit_exceeded(LIMIT_SETTINGS, settings->len - before);
	     line = next) {
		const char *end = memchr(line, '\n', data + len - line), *equals;
		struct setting *setting;

		next = end ? end + 1 : data + len;
		end = end ? end : data + len;
		number++;
		if (version >= NCCL_VERSION(2, 30, 0) && end > line && end[-1] == '\r')
			end--;
		equals = memchr(line, '=', strnlen(line, end - line));
		if (!equals || equals == line ||
		    (*line == '#' && version >= NCCL_VERSION(2, 26, 0)))
			continue;
		setting = pool_new(struct setting);
		*setting = (struct setting){
			.name = text_copy(line, MIN(equals - line, FIELD_MAX)),
			.value = text_copy(equals + 1, MIN(end - equals - 1, FIELD_MAX)),
			.origin = file,
			.line = number,
		};
		list_add(settings, setting);
	}
}
