/* SPDX-License-Identifier: GPL-2.0 */
/* Matches findings against the site's ignore list, and detects mistakes in that list. */
#ifndef RULES_SILENCES_H
#define RULES_SILENCES_H

#include "model/finding.h"

/* The rule with @id, or else the nearest one if @id looks like a typo; NULL if there is none. */
const struct explanation *rule_nearest(const char *id);
/* An error message that suggests similar ids; NULL if @id is valid. */
const char *rule_id_mistake(const char *id);
/* A message for each line that is wrong. */
strings silences_mistakes(const silences *list);

bool finding_silenced(const silences *list, const struct finding *finding);
/* Lowers a failure to unknown if a mistyped line may have been meant to silence it. */
void finding_apply_mistyped_silences(const silences *list, struct finding *finding);

#endif
