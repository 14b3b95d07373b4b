// SPDX-License-Identifier: GPL-2.0
#include "util/redact.h"

#include <ctype.h>
#include <regex.h>

#define HEX "[0-9a-f]"
#define OCTET "(25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
#define IPV4 OCTET "(\\." OCTET "){3}"
#define GROUP HEX "{1,4}"
#define GROUPS "(" GROUP "(:" GROUP ")*)"
#define START "(^|[^0-9a-z])"

/*
 * Each pattern's second group is replaced. Where matches overlap, the later pattern gives the kind.
 */
static const struct identifier_form {
	const char *kind, *pattern;
	bool numbered;
} forms[] = {
	{ "guid", START "(" HEX "{4}(:" HEX "{4}){3})", true },
	/* Also the names that udev makes of a MAC or a GUID: enx0c42a1000001. */
	{ "guid", "(^|[^0-9a-z]|x)(" HEX "{12,})", true },
	{ "address", "(^|[^0-9.]|[^0-9]\\.)(" IPV4 ")", true },
	/* As in a cloud's host names: ip-192-0-2-1. */
	{ "address", "([a-z]-)(" OCTET "(-" OCTET "){3})", true },
	{ "address", START "(" GROUP "(:" GROUP "){7}|" GROUP "(:" GROUP "){5}:" IPV4 ")", true },
	{ "address", START "(" GROUPS "::" GROUPS "?|::" GROUPS "|::ffff:" IPV4 ")", true },
	{ "address", START "(" HEX "{2}([:-]" HEX "{2}){5,})", true },
	{ "serial", "(^|[^0-9a-f])(" HEX "{8}(-" HEX "{4}){3}-" HEX "{12})", true },
	{ "serial", "(serial[ _]number[:= ]+|serial ?[:=] *)([0-9a-z_-]+)" },
	{ "lid", "(\\b[ds]?lids?[:= ]+|_lid[:= ]+|\\blid is )(0x" HEX "+|[0-9]+)" },
	{ "path", "(^|[^]0-9a-z])(/[^[:space:]'\"`:,;()]+)" },
};

/* For each byte of a text, the form of identifier that covers it, or NULL. */
typedef const struct identifier_form **marks;

static void mark(marks covered, size_t from, size_t to, const struct identifier_form *form)
{
	while (from < to)
		covered[from++] = form;
}

static void mark_form(marks covered, const char *text, size_t index)
{
	static regex_t compiled[ARRAY_SIZE(forms)];
	static bool ready[ARRAY_SIZE(forms)];
	regmatch_t match[3];

	/*
	 * regcomp() fails only for lack of memory, and continuing would publish what must be
	 * hidden.
	 */
	if (!ready[index] &&
	    regcomp(&compiled[index], forms[index].pattern, REG_EXTENDED | REG_ICASE))
		out_of_memory();
	ready[index] = true;
	for (size_t at = 0;
	     !regexec(&compiled[index], text + at, ARRAY_SIZE(match), match, at ? REG_NOTBOL : 0);
	     at += match[2].rm_eo)
		mark(covered, at + match[2].rm_so, at + match[2].rm_eo, &forms[index]);
}

static bool in_word(char c)
{
	return isalnum((unsigned char)c);
}

static void mark_words(marks covered, const char *text, const strings *words,
		       const struct identifier_form *form)
{
	list_each(word, words) {
		size_t len = strlen(word);

		for (const char *at = text; len && (at = strcasestr(at, word)); at++)
			if ((at == text || !in_word(at[-1]) || !in_word(*word)) &&
			    !in_word(at[len]))
				mark(covered, at - text, at - text + len, form);
	}
}

struct replacement {
	const char *original, *shown;
};

static const char *pseudonym(struct redactor *redactor, const struct identifier_form *form,
			     const char *value)
{
	size_t *count = text_is(form->kind, "guid")    ? &redactor->nr_guids :
			text_is(form->kind, "address") ? &redactor->nr_addresses :
							 &redactor->nr_serials;
	struct replacement *entry;
	size_t slot = 0;

	if (!form->numbered)
		return fmt("[%s]", form->kind);
	for (const char *at = value; *at; at++)
		slot = (slot * 31 + (unsigned char)*at) % ARRAY_SIZE(redactor->seen);
	list_each(seen, &redactor->seen[slot])
		if (text_is(seen->original, value))
			return seen->shown;
	entry = pool_new(struct replacement);
	*entry = (struct replacement){ value, fmt("[%s-%zu]", form->kind, ++*count) };
	list_add(&redactor->seen[slot], entry);
	return entry->shown;
}

const char *redact(struct redactor *redactor, const char *text)
{
	static const struct identifier_form host = { "host" }, other = { "hidden" },
					    serial = { "serial" };
	strings pieces = { 0 };
	marks covered;

	if (!redactor || !text)
		return text;
	/* Everything is found in the original, so that no replacement hides another match. */
	covered = pool_alloc((strlen(text) + 1) * sizeof(void *));
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (redactor->paths || !text_is(forms[i].kind, "path"))
			mark_form(covered, text, i);
	mark_words(covered, text, &redactor->versions, NULL);
	mark_words(covered, text, &redactor->serials, &serial);
	mark_words(covered, text, &redactor->hosts, &host);
	mark_words(covered, text, &redactor->others, &other);

	for (size_t from = 0, to = 0; text[from]; from = to) {
		const char *piece;

		while (text[to] && !covered[to] == !covered[from])
			to++;
		piece = text_copy(text + from, to - from);
		list_add(&pieces,
			 covered[from] ? pseudonym(redactor, covered[from], piece) : piece);
	}
	return strings_join(&pieces, "");
}
