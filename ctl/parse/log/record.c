// SPDX-License-Identifier: GPL-2.0
#include "parse/log/record.h"

#include <ctype.h>
#include <stdio.h>

#include "parse/log/detail.h"
#include "parse/log/origin.h"
#include "util/hostlist.h"

#define NAME_BYTES_MAX 256
#define LABELS_MAX 131072
#define TEXTS_MAX 8192
#define LIST_MAX 64
/* 2^64 divided by the golden ratio */
#define HASH_FACTOR 0x9e3779b97f4a7c15
/* Each catch-all row tells this many different messages apart. */
#define MESSAGES_PER_ROW_MAX 8
#define KEY_BYTES 48

/* A job has been working if so much time, or so much of its own output, comes before an error. */
#define A_WHILE_S 600
#define A_WHILE_LINES 50

struct label {
	const char *name;
	struct log_host *host; /* NULL once it has been seen with two */
};

static struct name_set name_set_for(size_t most)
{
	return (struct name_set){ pool_alloc(2 * most * sizeof(void *)), 2 * most };
}

/* The slot that has the name, or else the empty one where it belongs. */
static const char ***find_slot(const struct name_set *set, const char *text, size_t len)
{
	uint64_t hash = 0;
	size_t at;

	for (size_t i = 0; i < len; i++)
		hash = (hash + (unsigned char)text[i]) * HASH_FACTOR;
	for (at = (hash >> 32) % set->nr_slots; set->slots[at]; at = (at + 1) % set->nr_slots)
		if (!strncmp(*set->slots[at], text, len) && !(*set->slots[at])[len])
			break;
	return &set->slots[at];
}

static void *find_name(const struct name_set *set, const char *text, size_t len)
{
	return *find_slot(set, text, len);
}

static void *add_name(struct name_set *set, size_t bytes, const char *text, size_t len)
{
	const char **named = pool_alloc(bytes);

	*named = text_copy(text, len);
	*find_slot(set, text, len) = named;
	set->len++;
	return named;
}

void record_start(struct log_record *record, struct job_log *log)
{
	*record = (struct log_record){ log, .other_lines_at_setup = SIZE_MAX,
				       .hosts = name_set_for(HOSTS_MAX),
				       .labels = name_set_for(LABELS_MAX),
				       .texts = name_set_for(TEXTS_MAX) };
	list_add(&log->hosts, pool_new(struct log_host));
}

void record_finish(struct log_record *record)
{
	list_each(event, &record->log->events) {
		event->detail.err = line_errno(event->text);
		line_detail(event->text, &event->detail);
		line_detail(event->more, &event->detail);
	}
}

/* NULL if the name cannot be told. */
static struct log_host *host_named(struct log_record *record, struct log_capture name, bool glued)
{
	const char *dot = isalpha((unsigned char)*name.text) && !glued ?
				  memchr(name.text, '.', name.len) :
				  NULL;
	struct log_host *host = NULL;

	/* NCCL leaves the domain out, and other programs may not. */
	name.len = dot ? (size_t)(dot - name.text) : name.len;
	for (size_t skip = 0; !host && skip < (glued ? name.len : 1); skip++)
		host = find_name(&record->hosts, name.text + skip, name.len - skip);
	if (host || glued || name.len >= NAME_BYTES_MAX)
		return host;
	record->too_many_hosts |= record->log->hosts.len > HOSTS_MAX;
	if (record->too_many_hosts)
		return NULL;
	host = add_name(&record->hosts, sizeof(*host), name.text, name.len);
	host->started = line_time(record->line);
	list_add(&record->log->hosts, host);
	return host;
}

bool record_label(struct log_record *record, const char *text, size_t len)
{
	struct label *label = find_name(&record->labels, text, len);

	if (label && label->host != record->host) {
		label->host = NULL;
	} else if (!label && record->labels.len < LABELS_MAX) {
		label = add_name(&record->labels, sizeof(*label), text, len);
		label->host = record->host;

		return true;
	}
	return false;
}

void record_line(struct log_record *record, const char *line, bool glued)
{
	struct log_capture name = line_host(line), label = line_label(line);
	const struct label *known_label;

	record->line = line;
	record->host = NULL;
	if (name.text) {
		/* A progress bar ends in "it/s", with no newline. */
		glued |= name.text > line && name.text[-1] == '/';
		record->host = host_named(record, name, glued);
		if (record->host && label.len && label.text + label.len < name.text)
			record_label(record, label.text, label.len);
	} else if (label.len) {
		known_label = find_name(&record->labels, label.text, label.len);
		record->host = known_label	    ? known_label->host :
			       label_is_host(label) ? host_named(record, label, false) :
						      NULL;
	}
	if (!record->host)
		record->host = record->log->hosts.at[0];
}

const char *record_text(struct log_record *record, const char *text, size_t len)
{
	const char **shared;

	len = MIN(len, NAME_BYTES_MAX - 1);
	shared = find_name(&record->texts, text, len);
	if (!shared && record->texts.len < TEXTS_MAX)
		shared = add_name(&record->texts, sizeof(*shared), text, len);
	return shared ? *shared : NULL;
}

void record_once(struct log_record *record, strings *list, const char *text, size_t len)
{
	const char *shared = list->len < LIST_MAX ? record_text(record, text, len) : NULL;

	list_each(other, list)
		if (other == shared)
			return;
	if (shared)
		list_add(list, shared);
}

void record_version(struct log_record *record, const char *name, const char *text)
{
	char version[64];
	int len = (int)MIN(strspn(text, "0123456789."), 16);

	if (!len)
		return;
	snprintf(version, sizeof(version), "%s %.*s", name, len - (text[len - 1] == '.'), text);
	record_once(record, &record->log->versions, version, strlen(version));
	if (!log_version(&record->host->versions, name))
		record_once(record, &record->host->versions, version, strlen(version));
}

/* The message without its numbers, which differ from rank to rank. */
static void make_key(struct log_capture message, char key[KEY_BYTES])
{
	size_t len = 0;
	bool in_number = false;

	for (size_t i = 0; i < message.len && len < KEY_BYTES - 1; i++) {
		unsigned char c = message.text[i];

		in_number = isdigit(c) || (in_number && isalnum(c));
		if (!in_number && isalpha(c))
			key[len++] = (char)c;
	}
	key[len] = '\0';
}

/* Returns the event's number, or -1 if there is no room for it. */
static int find_event(struct job_log *log, const struct job_signature *signature, const char *key)
{
	struct log_event *event;
	size_t messages = 0;

	for (size_t i = 0; i < log->events.len; i++)
		if (log->events.at[i]->signature == signature &&
		    (text_is(log->events.at[i]->key, key) || ++messages == MESSAGES_PER_ROW_MAX))
			return (int)i;
	if (log->events.len == LOG_EVENTS_MAX)
		return -1;
	event = pool_new(struct log_event);
	*event = (struct log_event){ signature, .key = fmt("%s", key) };
	list_add(&log->events, event);
	return (int)log->events.len - 1;
}

/* Whether an earlier error on the line's host explains it. A line without a host may be any host's.
 */
static bool follows_on_host(const struct log_record *record, const struct log_event *event)
{
	enum log_weight earlier = record->host->name ? record->host->worst : record->worst_in_file;

	return log_event_is_error(event) && !event->signature->logged_late &&
	       earlier >= (log_event_is_network(event) ? LOG_REMOTE : LOG_FOLLOWS);
}

static bool is_better_example(const struct log_event *seen, const struct log_event *event)
{
	if (seen->came_first != event->came_first)
		return seen->came_first;
	if (!seen->host->name != !event->host->name)
		return seen->host->name;
	return log_event_order(seen, event) < 0;
}

/* An event may get many examples in turn, so each reuses the memory of the last. */
static void describe_event(struct log_record *record, struct log_event *event)
{
	const struct log_time *started = &record->host->started;

	if (!event->text)
		event->text = pool_alloc(LOG_LINE_MAX);
	snprintf(event->text, LOG_LINE_MAX, "%s", record->line);
	event->more[0] = '\0';
	event->detail = NO_DETAIL;
	event->detail.ran_a_while = (started->kind && started->kind == event->time.kind &&
				     event->time.seconds - started->seconds >= A_WHILE_S) ||
				    (record->other_lines_at_setup != SIZE_MAX &&
				     record->other_lines - record->other_lines_at_setup >=
					     A_WHILE_LINES);
	record->continued = event;
}

void record_event(struct log_record *record, const struct job_signature *signature,
		  struct log_capture message)
{
	struct log_host *host = record->host;
	struct log_event *event, seen;
	char key[KEY_BYTES] = "";
	bool new_on_host;
	int number;

	if (signature->weight == LOG_UNKNOWN || text_is(signature->finding, UNEXPLAINED))
		make_key(message, key);
	number = find_event(record->log, signature, key);
	if (number < 0)
		return;
	event = record->log->events.at[number];
	new_on_host = !(host->events[number / 64] >> number % 64 & 1);
	host->events[number / 64] |= (uint64_t)1 << number % 64;
	if (new_on_host && host->name)
		list_add(&event->hosts, host);
	if (new_on_host || !host->name) {
		seen = *event;
		seen.program = record->program;
		seen.file = record->file;
		seen.line = record->line_number;
		seen.time = line_time(record->line);
		seen.host = host;
		seen.came_first = !follows_on_host(record, event);
		if (!event->count || is_better_example(&seen, event)) {
			*event = seen;
			describe_event(record, event);
		}
	}
	event->count++;
	if (log_event_is_network(event)) {
		host->worst = MAX(host->worst, signature->weight);
		record->worst_in_file = MAX(record->worst_in_file, signature->weight);
	}
}
