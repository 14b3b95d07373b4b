/* SPDX-License-Identifier: GPL-2.0 */
/* How each kind of text in a snapshot is redacted. */
#ifndef MODEL_SNAPSHOT_REDACT_H
#define MODEL_SNAPSHOT_REDACT_H

#include "model/snapshot/pseudonyms.h"
#include "model/snapshot/snapshot.h"

struct redaction {
	struct redactor *redactor;
	struct pseudonyms pseudonyms;
};

/* When done, call pseudonyms_free() on the result's pseudonyms. */
struct redaction redaction_start(struct redactor *redactor, const struct node *node);
/* @flags are those of the text's field. */
const char *redact_field(struct redaction *redaction, unsigned int flags, const char *text);

#endif
