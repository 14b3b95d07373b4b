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
				 harm ? fmt("; it then %s", harm) : "");
		f->advice = "Write each setting once, as NAME=value, with no export, blanks, "
			    "quotes or comment on its line, and save the file with Unix line ends. "
			    "This prints such a file, and -o FILE saves it:";
		finding_command(f, "gdrctl nccl --suggest");
	}
}

const struct rule nccl_syntax_rules[] = {
	{
		.id = "nccl.syntax",
		.summary = "an NCCL setting does not mean what it seems to",
		.scope = SCOPE_PROCESS,
		.affects = AFFECTS_RDMA,
		.check = check_syntax,
		.method = "Each line is read as this NCCL version reads it: cut at the first "
			  "\"=\", with nothing trimmed or unquoted, and the first definition "
			  "winning.",
		.ignorable = "When the setting does not matter; then delete the line.",
	},
	{ 0 },
};
