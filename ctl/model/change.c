// SPDX-License-Identifier: GPL-2.0
#include "model/change.h"

const char *change_text(const struct change *change)
{
	return fmt("%s%s%s %s -> %s", change->title ? change->title : "", change->title ? ": " : "",
		   change->what, change->before, change->after);
}
