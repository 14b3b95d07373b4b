/* SPDX-License-Identifier: GPL-2.0 */
/* A value with its state: known, or the reason why it is not. */
#ifndef MODEL_FACT_H
#define MODEL_FACT_H

#include <stdbool.h>
#include <stdint.h>

enum fact_state {
	FACT_UNSUPPORTED, /* not available on this system; the state of a zeroed fact */
	FACT_KNOWN,
	FACT_ABSENT, /* we looked, and it is not there */
	FACT_DENIED,
	FACT_FAILED,
};

struct fact {
	enum fact_state state;
	int err; /* for FACT_FAILED */
	int64_t num;
	const char *text; /* NULL unless known */
};

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

struct fact fact_num(int64_t num);
struct fact fact_text(const char *text);
/* From the -errno of a failed read. */
struct fact fact_error(int ret);

#define FACT_IS_ABSENT ((struct fact){ .state = FACT_ABSENT })

static inline bool known(struct fact fact)
{
	return fact.state == FACT_KNOWN;
}

static inline bool absent(struct fact fact)
{
	return fact.state == FACT_ABSENT;
}

/* Neither known nor known to be absent. */
static inline bool unread(struct fact fact)
{
	return !known(fact) && !absent(fact);
}

static inline bool fact_is(struct fact fact, int64_t num)
{
	return known(fact) && fact.num == num;
}

static inline bool fact_above(struct fact fact, int64_t num)
{
	return known(fact) && fact.num > num;
}

static inline bool fact_has(struct fact fact, int64_t bits)
{
	return known(fact) && (fact.num & bits);
}

/* Whether @version is known, and earlier than @other. */
bool version_below(struct fact version, const char *other);

/* Why a fact is not known: "permission denied". */
const char *fact_why(struct fact fact);
/* The whole message for a file that the user gave; @ret is -errno. */
const char *why_unreadable(const char *path, int ret);
const char *answer_name(enum answer answer);

#endif
