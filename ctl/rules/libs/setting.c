// SPDX-License-Identifier: GPL-2.0
#include "rules/libs/setting.h"

#include "rules/fix.h"

struct finding *report_setting(struct rule_context *ctx, enum severity severity,
			       const char *subject, const struct setting *setting)
{
	struct finding *f = report(ctx, severity, subject || !setting ? subject : setting->name);

	if (setting && setting->origin)
		list_add(&f->blamed_lines, setting_place(setting));
	if (setting && text_is(setting->origin, NCCL_SYSTEM_FILE))
		f->scope = userspace_scope(ctx->node);
	return f;
}

void fix_remove_setting(const struct rule_context *ctx, struct finding *f,
			const struct setting *setting)
{
	const struct process *process = &ctx->node->process;

	if (!setting->origin) {
		f->advice = "Remove the setting from the job's script, image or shell profile. For "
			    "this shell:";
		finding_command(f, "unset %s", setting->name);
		return;
	}
	f->advice = process->own_root || node_in_container(ctx->node) ?
			    "To fix it permanently, comment out this line in the image. For this "
			    "container only:" :
			    "To fix it permanently, comment out this line:";
	finding_command(f, "sed -i '%ds/^/# /' %s", setting->line,
			process->own_root ? fmt("%s/root%s", process->dir, setting->origin) :
					    setting->origin);
}
