// SPDX-License-Identifier: GPL-2.0
#include "parse/sysfs.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "util/units.h"

#define IORESOURCE_MEM 0x200

static struct fact number_in(struct fact file, int base)
{
	int64_t value;

	if (!known(file))
		return file;
	return number_parse(file.text, base, &value) ? fact_num(value) : fact_error(-EBADMSG);
}

struct fact parse_number(struct fact file)
{
	return number_in(file, 0);
}

struct fact parse_hex(struct fact file)
{
	return number_in(file, 16);
}

struct fact parse_word(struct fact file)
{
	const char *at = file.text;

	if (!known(file))
		return file;
	while (isalnum((unsigned char)*at) || *at == '_' || *at == '-')
		at++;
	return *at || at == file.text ? fact_error(-EBADMSG) : file;
}

struct fact parse_numbered(struct fact file)
{
	if (!known(file))
		return file;
	if (!strchr(file.text, ':'))
		return fact_error(-EBADMSG);
	return parse_number(fact_text(text_copy(file.text, strcspn(file.text, ":"))));
}

struct fact parse_thousandths(struct fact file, const char *unit)
{
	double value;
	char *end;

	if (!known(file))
		return file;
	value = strtod(file.text, &end);
	if (end == file.text || *end != ' ' || !text_starts(end + 1, unit) ||
	    !(value >= 0 && value * 1000 <= RATE_MAX))
		return fact_error(-EBADMSG);
	return fact_num(llround(value * 1000));
}

struct fact parse_field(struct fact file, const char *key, char separator)
{
	if (!known(file))
		return file;
	for (const char *line = file.text; *line; line += strspn(line, "\n")) {
		const char *end = strchrnul(line, '\n');

		if (text_starts(line, key)) {
			const char *rest = line + strlen(key);

			rest += strspn(rest, " \t");
			if (*rest == separator)
				return fact_text(text_trim(text_copy(rest + 1, end - rest - 1)));
		}
		line = end;
	}
	return FACT_IS_ABSENT;
}

struct fact parse_os_release(struct fact file, const char *key)
{
	struct fact value = parse_field(file, key, '=');

	if (known(value) && strlen(value.text) >= 2 && strchr("\"'", value.text[0]))
		value.text = text_copy(value.text + 1, strlen(value.text) - 2);
	return value;
}

struct fact parse_total(struct fact file)
{
	strings words = text_split(known(file) ? strstr(file.text, "TOTAL_ERR") : NULL, " \n");

	if (words.len < 2)
		return known(file) ? fact_error(-EBADMSG) : file;
	return parse_number(fact_text(words.at[1]));
}

/* Returns the BAR's size, and puts its address in @start. */
static struct fact bar_bytes_in(const char *line, uint64_t *start)
{
	strings words = text_split(line, " ");
	uint64_t value[3];
	char *end;

	if (words.len != 3)
		return fact_error(-EBADMSG);
	for (size_t i = 0; i < 3; i++) {
		value[i] = strtoull(words.at[i], &end, 16);
		if (*end)
			return fact_error(-EBADMSG);
	}
	*start = value[0];
	if (!(value[2] & IORESOURCE_MEM) || value[1] <= value[0])
		return FACT_IS_ABSENT;
	return fact_num((int64_t)MIN(value[1] - value[0], (uint64_t)INT64_MAX - 1) + 1);
}

int parse_bar_at(struct fact file, uint64_t address)
{
	strings lines = text_split(file.text, "\n");

	for (size_t i = 0; i < MIN(lines.len, 6); i++) {
		uint64_t start = 0;
		struct fact bytes = bar_bytes_in(lines.at[i], &start);

		if (known(bytes) && address - start < (uint64_t)bytes.num)
			return (int)i;
	}
	return -1;
}

void parse_resource(struct fact file, struct fact bar_bytes[6])
{
	strings lines = text_split(file.text, "\n");

	for (size_t i = 0; i < 6; i++) {
		if (i < lines.len)
			bar_bytes[i] = bar_bytes_in(lines.at[i], &(uint64_t){ 0 });
		else
			bar_bytes[i] = known(file) ? fact_error(-EBADMSG) : file;
	}
}

static struct fact limit_bytes(const char *word)
{
	return text_is(word, "unlimited") ? fact_num(MEMLOCK_UNLIMITED) :
					    parse_number(fact_text(word));
}

void parse_memlock(struct fact limits, struct process *process)
{
	const char *line = known(limits) ? strstr(limits.text, "Max locked memory") : NULL;
	strings words = text_split(line, " \t\n");

	if (words.len < 5) {
		process->memlock_bytes = known(limits) ? fact_error(-EBADMSG) : limits;
		process->memlock_hard_bytes = process->memlock_bytes;
		return;
	}
	process->memlock_bytes = limit_bytes(words.at[3]);
	process->memlock_hard_bytes = limit_bytes(words.at[4]);
}

/* The open and proprietary modules print the version at different positions, so match its form. */
struct gpu_driver parse_nvidia_version(struct fact file)
{
	struct fact line = parse_field(file, "NVRM version", ':');
	strings words = text_split(line.text, " \t");
	struct fact problem = known(file) ? fact_error(-EBADMSG) : file;

	list_each(word, &words)
		if (strchr(word, '.') && !word[strspn(word, "0123456789.")])
			return (struct gpu_driver){
				.version = fact_text(word),
				.open = fact_num(text_has(line.text, "Open Kernel Module")),
			};
	return (struct gpu_driver){ .version = problem, .open = problem };
}
