/* SPDX-License-Identifier: GPL-2.0 */
/* What redaction makes of each kind of text in a snapshot. */
#ifndef MODEL_SNAPSHOT_REDACT_H
#define MODEL_SNAPSHOT_REDACT_H

#include "model/snapshot/pseudonyms.h"
#include "model/snapshot/snapshot.h"

struct redaction {
	struct redactor *redactor;
	struct pseudonyms pseudonyms;
};

/* End it with pseudonyms_free(). */
struct redaction redaction_start(struct redactor *redactor, const struct node *node);
/* @flags are those of the text's field. */
const char *redact_field(struct redaction *redaction, unsigned int flags, const char *text);

#endif
