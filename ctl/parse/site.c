// SPDX-License-Identifier: GPL-2.0
#include "parse/site.h"

#include "parse/lines.h"

const char *silences_parse(const char *data, size_t len, const char *file, silences *list)
{
	strings lines;
	const char *problem = lines_split(data, len, file, &lines);

	for (size_t i = 0; i < lines.len; i++) {
		strings words = text_split(lines.at[i], " \t,;");
		struct silence *silence = pool_new(struct silence);

		if (!words.len)
			continue;
		*silence = (struct silence){ words.at[0],
					     { words.at + 1, words.len - 1 },
					     fmt("%s:%zu", file, i + 1) };
		list_add(list, silence);
	}
	return problem;
}
