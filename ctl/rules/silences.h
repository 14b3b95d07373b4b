/* SPDX-License-Identifier: GPL-2.0 */
/* Which findings a site has asked not to hear of, and the mistakes in its asking. */
#ifndef RULES_SILENCES_H
#define RULES_SILENCES_H

#include "model/finding.h"

/* The rule of that id, or else the nearest one that a slip would explain; NULL if there is none. */
const struct explanation *rule_resembling(const char *id);
/* Why @id is no finding's id, with those that it may mean; NULL if it is one. */
const char *rule_id_mistake(const char *id);
/* A message for each line that is wrong. */
strings silences_mistakes(const silences *list);

bool finding_silenced(const silences *list, const struct finding *finding);
/* Makes a failure unknown, if a line with a mistake may have been meant to silence it. */
void finding_doubt_if_meant(const silences *list, struct finding *finding);

#endif
