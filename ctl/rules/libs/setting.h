/* SPDX-License-Identifier: GPL-2.0 */
/* Findings that blame a library's setting. */
#ifndef RULES_LIBS_SETTING_H
#define RULES_LIBS_SETTING_H

#include "rules/rule.h"

/* Like report(), but the scope follows @setting's origin. @subject or @setting may be NULL. */
struct finding *report_setting(struct rule_context *ctx, enum severity severity,
			       const char *subject, const struct setting *setting);
void fix_remove_setting(const struct rule_context *ctx, struct finding *f,
			const struct setting *setting);

#endif
