// SPDX-License-Identifier: GPL-2.0
#include "model/json_text.h"

#include "util/text.h"

json_t *json_text(const char *text)
{
	json_t *string;

	if (!text)
		return json_null();
	string = json_string(text);
	return string ? string : json_string(text_safe(text));
}
