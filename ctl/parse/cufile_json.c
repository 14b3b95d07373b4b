// SPDX-License-Identifier: GPL-2.0
/* Parses cufile.json. cuFile reads it with an old JsonCpp, whose quirks are reproduced here. */
#include <ctype.h>
#include <jansson.h>

#include "parse/storage.h"

#define KEY_DEPTH_MAX 6

static size_t line_of(const char *text, const char *at)
{
	size_t line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

/*
 * Blanks the control characters in a string, because JsonCpp accepts any byte there. Returns the
 * closing quote.
 */
static char *sanitize_string(char *at)
{
	for (at++; *at && *at != '"'; at++) {
		if (*at == '\\' && at[1])
			at++;
		else if ((unsigned char)*at < ' ')
			*at = ' ';
	}
	return *at ? at : at - 1;
}

/* Blanks the comment that starts at @at, and returns its last byte; NULL if none starts there. */
static char *blank_comment(char *at)
{
	char *end = NULL;

	if (text_starts(at, "//"))
		end = at + strcspn(at, "\r\n");
	else if (text_starts(at, "/*") && (end = strstr(at + 2, "*/")))
		end += 2;
	for (; end && at < end; at++)
		*at = *at == '\n' ? '\n' : ' ';
	return end ? end - 1 : NULL;
}

/* Turns the text into standard JSON on the same lines. Returns an error if cuFile rejects it. */
static const char *make_standard_json(char *text)
{
	bool commented = false;
	char last = '\0', *end;

	for (char *at = text; *at; at++) {
		if (isspace((unsigned char)*at))
			continue;
		end = blank_comment(at);
		if (end) {
			commented = true;
			at = end;
			continue;
		}
		if (commented && (*at == ':' || (*at == ']' && last == '[')))
			return fmt("line %zu: cuFile does not accept a comment %s",
				   line_of(text, at),
				   *at == ':' ? "before a colon" : "inside an empty list");
		if (last == ',' && (*at == '}' || *at == ']'))
			return fmt("line %zu: there is an extra comma before this '%c'",
				   line_of(text, at), *at);
		if (*at == '0' && isdigit((unsigned char)at[1]) && last && strchr(":,[", last)) {
			*at = ' ';
			continue;
		}
		if (*at == '"')
			at = sanitize_string(at);
		last = *at;
		commented = false;
	}
	return NULL;
}

static json_t *load(const char *data, size_t len, size_t flags, const char **error)
{
	char *text = text_copy(data, len);
	json_error_t why;
	json_t *root;

	if (text_starts(text, "\xef\xbb\xbf"))
		*error = "line 1: the file starts with a byte order mark";
	else if (text_starts(text, "\xff\xfe") || text_starts(text, "\xfe\xff"))
		*error = "line 1: the file is saved as UTF-16";
	else
		*error = make_standard_json(text);
	if (*error)
		return NULL;
	flags |= JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY;
	root = json_loads(text, flags, &why);
	if (!root && json_error_code(&why) == json_error_invalid_utf8) {
		for (char *at = text; *at; at++)
			*at = isascii(*at) ? *at : '?';
		root = json_loads(text, flags, &why);
	}
	if (!root)
		*error = fmt("line %d: %s", why.line, why.text);
	return root;
}

static const char *scalar_text(const json_t *value)
{
	if (json_is_string(value))
		return fmt("%s", json_string_value(value));
	if (json_is_number(value))
		return fmt("%.15g", json_number_value(value));
	return json_is_boolean(value) ? json_is_true(value) ? "true" : "false" : "...";
}

static void add_setting(struct cufile_config *config, const char *key, json_t *value,
			const char *origin)
{
	struct setting *setting = pool_new(struct setting);
	json_t *item;
	size_t i;

	*setting = (struct setting){ key, scalar_text(value), origin, .type = "object" };
	if (json_is_boolean(value))
		setting->type = "boolean";
	else if (json_is_number(value))
		setting->type = "number";
	else if (json_is_string(value))
		setting->type = "string";
	json_array_foreach(value, i, item) list_add(&setting->items, scalar_text(item));
	if (json_is_array(value)) {
		setting->type = "list";
		setting->value = cufile_list_text(&setting->items);
	}
	list_add(&config->settings, setting);
}

static void flatten(struct cufile_config *config, json_t *object, const char *prefix, int depth,
		    const char *origin)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
	{
		const char *key = fmt("%s%.256s", prefix, name);

		if (json_is_object(value) && depth < KEY_DEPTH_MAX)
			flatten(config, value, fmt("%s.", key), depth + 1, origin);
		else if (!json_is_null(value))
			add_setting(config, key, value, origin);
	}
}

void cufile_parse(const char *data, size_t len, const char *origin, struct cufile_config *config)
{
	json_t *root = load(data, len, JSON_DECODE_INT_AS_REAL, &config->error);

	flatten(config, root, "", 0, origin);
	json_decref(root);
}

const char *cufile_forbid_compat(const char *data, size_t len, const char **error)
{
	json_t *root = load(data, len, 0, error), *changes;
	const char *text;
	char *dump;

	if (!root)
		return NULL;
	if (!json_is_object(root)) {
		json_decref(root);
		root = json_object();
	}
	changes = json_pack("{s{sb sb} s{si}}", "properties", "allow_compat_mode", false,
			    "force_compat_mode", false, "profile", "cufile_stats", 3);
	json_object_update_recursive(root, changes);
	dump = json_dumps(root, JSON_INDENT(1));
	text = fmt("%s\n", dump ? dump : "");
	free(dump);
	json_decref(changes);
	json_decref(root);
	return text;
}
