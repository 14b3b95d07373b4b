// SPDX-License-Identifier: GPL-2.0
#include "parse/site.h"

const char *silences_parse(const char *data, size_t len, const char *file, silences *list)
{
	int number = 1;

	if (strlen(data) != len)
		return fmt("%s has NUL bytes; save it as UTF-8, not UTF-16", file);
	if (text_starts(data, "\xef\xbb\xbf"))
		data += 3;
	for (; *data; number++) {
		size_t line_len = strcspn(data, "\r\n");
		strings words = text_split(text_copy(data, MIN(line_len, strcspn(data, "#"))), " \t"
											       ","
											       ";");

		data += line_len;
		data += text_starts(data, "\r\n") ? 2 : !!*data;
		if (words.len) {
			struct silence *silence = pool_new(struct silence);

			*silence = (struct silence){ words.at[0],
						     { words.at + 1, words.len - 1 },
						     fmt("%s:%d", file, number) };
			list_add(list, silence);
		}
	}
	return NULL;
}
