// SPDX-License-Identifier: GPL-2.0
#include "parse/storage.h"

#include "parse/sysfs.h"
#include "util/units.h"

/* The kernel writes blanks and backslashes as three octal digits. */
static const char *unescape(const char *text)
{
	char *plain = fmt("%s", text), *to = plain;

	for (; *text; text++) {
		bool escaped = *text == '\\' && strspn(text + 1, "01234567") >= 3;

		*to++ = escaped ? (char)strtol(text_copy(text + 1, 3), NULL, 8) : *text;
		text += escaped ? 3 : 0;
	}
	*to = '\0';
	return plain;
}

struct mount *parse_mount(const char *line, const char **device)
{
	const char *dash = strstr(line, " - ");
	struct mount *mount = pool_new(struct mount);
	strings own = text_split(dash ? text_copy(line, dash - line) : "", " ");
	strings super = text_split(dash ? dash + 3 : "", " \r");

	if (own.len < 6 || super.len < 2 || !number_parse(own.at[0], 10, &mount->id) ||
	    !number_parse(own.at[1], 10, &mount->parent_id))
		return NULL;
	*device = own.at[2];
	mount->path = unescape(own.at[4]);
	mount->type = super.at[0];
	/* The source may be empty. */
	mount->source = super.len > 2 ? unescape(super.at[1]) : "";
	mount->options = fmt("%s,%s", own.at[5], super.at[super.len > 2 ? 2 : 1]);
	return mount;
}

static struct fact counter(struct fact file, const char *label)
{
	const char *at = known(file) ? strstr(file.text, label) : NULL;

	if (!at)
		return known(file) ? FACT_IS_ABSENT : file;
	at += strlen(label);
	return parse_number(fact_text(text_copy(at, strspn(at, "0123456789"))));
}

struct nvfs_counters parse_nvfs_stats(struct fact file)
{
	return (struct nvfs_counters){ counter(file, " readMiB="), counter(file, " writeMiB="),
				       counter(file, "Active Process: ") };
}
