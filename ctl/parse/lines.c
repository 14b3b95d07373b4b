// SPDX-License-Identifier: GPL-2.0
#include "parse/lines.h"

#define EDITED_FILE_MAX ((size_t)1 << 20)

const char *lines_split(const char *data, size_t len, const char *file, strings *lines)
{
	*lines = (strings){ 0 };
	if (len > EDITED_FILE_MAX)
		return fmt("%s is larger than 1 MiB, which exceeds the limits in gdrctl(1)", file);
	if (strlen(data) != len)
		return fmt("%s has NUL bytes; save it as UTF-8, not UTF-16", file);
	if (text_starts(data, "\xef\xbb\xbf"))
		data += 3;
	while (*data) {
		char *line = text_copy(data, strcspn(data, "#\r\n"));

		/* A line that was pasted from a web page may have no-break spaces. */
		for (char *at = line; (at = strstr(at, "\xc2\xa0"));)
			at[0] = at[1] = ' ';
		list_add(lines, line);
		data += strcspn(data, "\r\n");
		data += text_starts(data, "\r\n") ? 2 : !!*data;
	}
	return NULL;
}
