// SPDX-License-Identifier: GPL-2.0
#include "parse/lines.h"

const char *lines_split(const char *data, size_t len, const char *file, strings *lines)
{
	*lines = (strings){ 0 };
	if (strlen(data) != len)
		return fmt("%s has NUL bytes; save it as UTF-8, not UTF-16", file);
	if (text_starts(data, "\xef\xbb\xbf"))
		data += 3;
	while (*data) {
		list_add(lines, text_copy(data, strcspn(data, "#\r\n")));
		data += strcspn(data, "\r\n");
		data += text_starts(data, "\r\n") ? 2 : !!*data;
	}
	return NULL;
}
