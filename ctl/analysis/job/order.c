// SPDX-License-Identifier: GPL-2.0
#include "analysis/job/order.h"

/* A job that runs on for longer than this after an error has survived it. */
#define SURVIVED_S 900
#define SURVIVED_LINES 2000

bool log_event_supports(const struct log_event *hint, const log_causes causes)
{
	if (log_event_is_error(hint) && !hint->signature->kernel)
		return false;
	for (size_t i = 0; i < CAUSES_MAX && causes[i]; i++)
		if (causes[i] == hint->signature->causes[0])
			return true;
	return false;
}

/* A kernel message that tells why a library's call failed is evidence, and no error of its own. */
static bool stands_alone(const struct job_log *log, const struct log_event *event)
{
	list_each(other, &log->events)
		if (log_event_is_error(other) && !other->signature->kernel &&
		    log_event_supports(event, other->signature->causes))
			return false;
	return log_event_is_error(event);
}

static bool was_survived(const struct log_event *earlier, const struct log_event *later)
{
	if (earlier->time.kind && earlier->time.kind == later->time.kind)
		return later->time.seconds - earlier->time.seconds > SURVIVED_S;
	return earlier->file == later->file && later->line > earlier->line + SURVIVED_LINES;
}

static bool explains(const struct log_event *cause, const struct log_event *event)
{
	enum log_weight weight = cause->signature->weight, other = event->signature->weight;
	int order = cause->signature->logged_late ? -1 :
		    event->signature->logged_late ? 1 :
						    log_event_order(cause, event);

	if (!cause->came_first || cause == event)
		return false;
	if (!event->came_first)
		return order <= 0 && log_event_is_network(cause);
	/* Programs log and survive many problems that have nothing to do with the network. */
	if (!log_event_is_network(cause) && other != LOG_VAGUE && was_survived(cause, event))
		return false;
	if (other > LOG_VAGUE && !log_event_is_network(event) && weight >= LOG_UNKNOWN &&
	    log_event_is_network(cause))
		return order < 0;
	/* Ranks' output is buffered, so a consequence may be printed before its cause. */
	return weight > other && (order <= 0 || other <= LOG_FOLLOWS);
}

static bool goes_before(const struct log_event *a, const struct log_event *b)
{
	if (a->signature->weight != b->signature->weight)
		return a->signature->weight > b->signature->weight;
	return log_event_order(a, b) < 0;
}

static const struct log_event *first_cause(const log_events *errors, const struct log_event *event)
{
	for (size_t steps = 0; steps < errors->len; steps++) {
		const struct log_event *best = NULL;

		list_each(cause, errors)
			if (explains(cause, event) && (!best || goes_before(cause, best)))
				best = cause;
		if (!best)
			break;
		event = best;
	}
	return event;
}

/* Insertion keeps the order of reading among errors whose order the logs do not show. */
static struct first_error *entry_for(first_errors *firsts, const struct log_event *event)
{
	struct first_error *first;
	size_t at = firsts->len;

	list_each(other, firsts)
		if (other->event == event)
			return other;
	first = pool_new(struct first_error);
	first->event = event;
	list_add(firsts, first);
	for (; at && goes_before(event, firsts->at[at - 1]->event); at--)
		firsts->at[at] = firsts->at[at - 1];
	return firsts->at[at] = first;
}

first_errors log_first_errors(const struct job_log *log)
{
	first_errors firsts = { 0 };
	log_events errors = { 0 };

	list_each(event, &log->events)
		if (stands_alone(log, event))
			list_add(&errors, event);
	list_each(event, &errors) {
		struct first_error *first = entry_for(&firsts, first_cause(&errors, event));

		if (first->event != event)
			list_add(&first->followers, event);
	}
	return firsts;
}
