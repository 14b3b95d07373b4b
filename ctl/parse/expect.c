// SPDX-License-Identifier: GPL-2.0
#include "parse/expect.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "model/pci.h"
#include "parse/lines.h"
#include "util/units.h"

#define VERSION_CHARS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_+~"
#define COUNT_MAX 4096
#define LANES_MAX 32
#define GBPS_MAX 100000
#define MISTAKES_MAX 16

/* In Gb/s unless it says otherwise: 400, 400G, 400Gbps, 400Gbit/s, 400GbE, 400000Mb/s, 1.6T. */
static bool parse_gbps(const char *text, int64_t *mbps)
{
	size_t digits = strspn(text, "0123456789.");
	const char *unit = text_lower(text + digits);
	char *end;
	double gbps = strtod(text_copy(text, digits), &end);

	gbps *= *unit == 'm' ? 0.001 : *unit == 't' ? 1000 : 1;
	/* With a capital B these would be bytes. */
	if (!digits || *end || gbps > GBPS_MAX || text_matches(text + digits, "?B ?B/* ?Bps"))
		return false;
	*mbps = llround(gbps * 1000);
	return *mbps && (!*unit || text_matches(unit, "[mgt] [mgt]b [mgt]b/s [mgt]b/sec [mgt]bps "
						      "[mgt]be [mgt]bit [mgt]bits [mgt]bit/s "
						      "[mgt]bits/s [mgt]bit/sec [mgt]bits/sec"));
}

static bool parse_level(enum expect_key key, const char *text, int64_t *level)
{
	if (key == EXPECT_PORTS)
		return parse_gbps(text, level);
	if (key != EXPECT_DISTANCES)
		return (*text == 'x' || *text == 'X') && number_parse(text + 1, 10, level) &&
		       *level > 0 && *level <= LANES_MAX &&
		       (!(*level & (*level - 1)) || *level == 12);
	for (*level = 0; *level > -DISTANCE_UNKNOWN; (*level)--)
		if (!strcasecmp(text, distance_name((enum distance) - *level)))
			return true;
	return false;
}

/* Returns NULL if the value is valid, or else a description of the expected form. */
static const char *parse_value(struct expectation *e, const char *value)
{
	static const char *const examples[] = {
		"8",	    "8",	"8 at 400 Gb/s",
		"8 at x16", "8 at x16", "8 at PIX (or PXB, PHB, NODE, SYS)"
	};
	strings words = text_split(value, " \t");
	bool valid;

	if (e->key == EXPECT_MIN_GBPS)
		return parse_gbps(strings_join(&words, ""), &e->level) ? NULL :
									 "a rate such as 350";
	if (e->key >= EXPECT_KERNEL) {
		e->versions = text_split(value, ", \t\"'");
		list_each(version, &e->versions)
			if (!isdigit((unsigned char)*version) ||
			    version[strspn(version, VERSION_CHARS)])
				e->versions.len = 0;
		return e->versions.len ? NULL : "exact versions separated by commas";
	}
	if (e->key >= EXPECT_PEERMEM) {
		e->count = !strcasecmp(value, "yes");
		return e->count || !strcasecmp(value, "no") ? NULL : "yes or no";
	}
	valid = words.len && number_parse(words.at[0], 10, &e->count) && e->count >= 0 &&
		e->count <= COUNT_MAX;
	if (e->key < EXPECT_PORTS || (e->key == EXPECT_PORTS && words.len == 1))
		valid &= words.len == 1;
	else
		valid = valid && words.len > 2 && !strcasecmp(words.at[1], "at") &&
			parse_level(e->key,
				    strings_join(&(strings){ words.at + 2, words.len - 2 }, ""),
				    &e->level);
	return valid ? NULL : fmt("a value such as %s", examples[e->key]);
}

static const char *parse_key(const char *name, enum expect_key *key)
{
	strings names = { 0 };

	for (*key = 0; *key < NR_EXPECT_KEYS; (*key)++) {
		if (!strcasecmp(name, expect_key_name(*key)))
			return NULL;
		list_add(&names, expect_key_name(*key));
	}
	return fmt("unknown key '%.40s'; the keys are %s", name, strings_join(&names, ", "));
}

/* If two lines set the same thing, the weaker one applies, so that no healthy node is drained. */
static void keep_weaker(struct expectation *kept, const struct expectation *other)
{
	kept->count = MIN(kept->count, other->count);
	kept->level = MIN(kept->level, other->level);
	list_each(version, &other->versions)
		strings_add_once(&kept->versions, version);
}

static const char *parse_line(const char *line, const expectations *earlier, struct expectation *e)
{
	const char *equals = strchr(line, '='), *problem, *value;

	if (!equals)
		return fmt("'%.60s' is not of the form key = value", line);
	problem = parse_key(text_trim(text_copy(line, equals - line)), &e->key);
	if (problem)
		return problem;
	value = text_unquote(text_trim(equals + 1));
	problem = parse_value(e, value);
	if (problem)
		return fmt("%s takes %s, not '%.60s'", expect_key_name(e->key), problem, value);
	list_each(other, earlier) {
		if (other->key != e->key || (other->level != e->level && e->key != EXPECT_MIN_GBPS))
			continue;
		keep_weaker(other, e);
		return fmt("%s is also set at %s; remove one. Until then, meeting either line is "
			   "enough",
			   expect_key_name(e->key), other->origin);
	}
	return NULL;
}

strings expectations_parse(const char *data, size_t len, const char *file, expectations *list)
{
	strings lines, mistakes = { 0 };
	const char *problem = lines_split(data, len, file, &lines);

	if (problem)
		list_add(&mistakes, problem);
	for (size_t i = 0; i < lines.len; i++) {
		const char *line = text_trim(lines.at[i]);
		struct expectation *e = pool_new(struct expectation);

		if (!*line)
			continue;
		e->origin = fmt("%s:%zu", file, i + 1);
		problem = parse_line(line, list, e);
		if (!problem)
			list_add(list, e);
		else if (mistakes.len < MISTAKES_MAX)
			list_add(&mistakes, fmt("%s: %s", e->origin, problem));
	}
	if (!list->len && !mistakes.len)
		list_add(&mistakes,
			 fmt("%s contains no expectations; generate them with gdrctl check --learn",
			     file));
	return mistakes;
}
