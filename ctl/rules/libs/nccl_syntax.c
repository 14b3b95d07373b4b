// SPDX-License-Identifier: GPL-2.0
/* Reports NCCL settings that are written wrongly. */

#include "analysis/libs/nccl_syntax.h"
#include "rules/libs/nccl_ports.h"
#include "rules/libs/setting.h"
#include "rules/rule.h"

static void check_syntax(struct rule_context *ctx)
{
	list_each(setting, &ctx->node->nccl.settings) {
		const char *mistake = nccl_line_mistake(ctx->node, setting), *harm;
		struct finding *f;

		if (!mistake)
			continue;
		harm = nccl_fatal_effect(ctx, setting);
		f = report_setting(ctx, harm ? SEV_FAIL : SEV_WARN, setting_place(setting),
				   setting);
		finding_evidence(f, "%s: %s%s", setting_text(setting), mistake,
				 harm ? fmt("; as a result it %s", harm) : "");
		f->advice = "Write each setting once, as NAME=value, with no export, spaces, "
			    "quotes or comment on its line. Use Unix line endings. This command "
			    "prints a corrected file (add -o FILE to save it):";
		finding_command(f, "gdrctl nccl --suggest");
	}
}

const struct rule nccl_syntax_rules[] = {
	{
		.id = "nccl.syntax",
		.summary = "NCCL will not read a setting as intended",
		.scope = SCOPE_PROCESS,
		.affects = AFFECTS_RDMA,
		.check = check_syntax,
		.method = "gdrctl parses each line as this NCCL version does. The line is split at "
			  "the first \"=\", spaces and quotes are kept, and the first definition "
			  "wins.",
		.ignorable = "When the setting does not matter. In that case, delete the line.",
	},
	{ 0 },
};
