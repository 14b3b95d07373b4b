// SPDX-License-Identifier: GPL-2.0
#include "analysis/libs/nccl_syntax.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool takes_text(const char *name)
{
	static const char *const endings[] = {
		"_HCA",	   "_IFNAME", "_FILE",	 "_LEVEL",  "_PLUGIN", "_NET",	  "_DEBUG",
		"_SUBSYS", "_ALGO",   "_PROTO",	 "_FAMILY", "_RANGE",  "_ID",	  "_MERGE",
		"_MODE",   "_PATH",   "_FORMAT", "_ADDR",   "_POLICY", "_LEVELS",
	};

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (text_ends(name, endings[i]))
			return true;
	return false;
}

static const char *name_mistake(const struct setting *setting)
{
	const char *name = text_trim(setting->name);

	if (text_starts(name, "export ") || text_starts(name, "export\t"))
		return "the file is not a shell script: \"export\" becomes part of the name, so "
		       "the line has no effect";
	if (text_starts(name, "\xef\xbb\xbfNCCL_"))
		return "the file starts with a byte-order mark, which becomes part of the name, so "
		       "the line has no effect";
	if (text_starts(name, "NCCL_") && !text_is(name, setting->name))
		return "a space becomes part of the name, so the line has no effect";
	if (!strncasecmp(name, "NCCL_", 5) && strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
		return "names must be in upper case, so the line has no effect";
	return NULL;
}

static const char *value_mistake(const struct setting *setting)
{
	const char *value = setting->value, *word = text_trim(value);

	if (*word == '"' || *word == '\'')
		return takes_text(setting->name) ? "the quotes become part of the value" :
						   "NCCL reads a quoted number as 0";
	if (!takes_text(setting->name))
		return !strcasecmp(word, "true") || !strcasecmp(word, "yes") ||
				       !strcasecmp(word, "on") ?
			       "NCCL reads a word as 0; write 1 instead" :
			       NULL;
	if (text_ends(value, "\r"))
		return "the file has Windows line endings, and this NCCL version keeps the "
		       "carriage return in the value";
	if (!text_is(value, word) ||
	    (strpbrk(value, " \t") && (strchr(value, '#') || text_ends(setting->name, "_HCA"))))
		return "spaces and trailing comments become part of the value";
	if (text_is(setting->name, "NCCL_NET_GDR_LEVEL") && *value &&
	    !isdigit((unsigned char)*value) &&
	    !text_has(" LOC NVL NVB C2C PIX PXB P2C PXN PHB SYS ", fmt(" %s ", value)))
		return "NCCL ignores this value: it is not a valid level (levels are in upper "
		       "case)";
	return NULL;
}

const char *nccl_spelling_mistake(const struct setting *setting)
{
	return name_mistake(setting) ? name_mistake(setting) : value_mistake(setting);
}

const char *nccl_line_mistake(const struct node *node, const struct setting *setting)
{
	const char *mistake = setting->origin ? name_mistake(setting) : NULL;

	if (mistake || !text_starts(setting->name, "NCCL_"))
		return mistake;
	list_each(first, &node->nccl.settings) {
		if (first == setting)
			return value_mistake(setting);
		/* Overriding a file from another file or from the environment is no mistake. */
		if (text_is(first->name, setting->name))
			return text_is(first->origin, setting->origin) &&
					       !text_is(first->value, setting->value) ?
				       fmt("this line is ignored, because line %d sets it first",
					   first->line) :
				       NULL;
	}
	return NULL;
}
