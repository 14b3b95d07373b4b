// SPDX-License-Identifier: GPL-2.0
#include "cmd/common.h"
#include "model/conformance.h"
#include "render/json/json.h"
#include "render/text.h"

static bool markdown;

static const struct option_spec options[] = {
	{ "markdown", .help = "print Markdown, as in docs/findings.md", .flag = &markdown },
	{ "json", .help = "print one JSON object", .common = COMMON_JSON },
	{ 0 },
};

static int run(const struct invocation *cli)
{
	explanations list = { 0 };

	for (enum driver_rule rule = RULE_REGISTER; cli->operands.len && rule <= RULE_RETURN;
	     rule++)
		if (text_is(cli->operands.at[0], driver_rule_name(rule)))
			die(EXIT_USAGE,
			    "'%s' is no finding, but a rule for drivers: %s; see RULES in man "
			    "gdrctl-dmabuf",
			    driver_rule_name(rule), driver_rule_text(rule));
	if (cli->operands.len)
		list_add(&list, find_rule(cli->operands.at[0], "explain"));
	else
		list = rules_explained();
	if (cli->json) {
		json_t *report = json_report();

		json_add_explanations(report, &list);
		json_print(report);
	} else if (markdown) {
		print_explanations_markdown(&list);
	} else {
		print_explanations(&list, cli->operands.len);
	}
	return EXIT_FINE;
}

const struct command explain_command = {
	.name = "explain",
	.operands = "[ID]",
	.summary = "explain a finding, or list all finding ids",
	.description =
		"Explains what a finding means, how gdrctl detects it, and when it can be ignored.",
	.example = "gdrctl explain pcie.acs-redirect",
	.options = { options },
	.max_operands = 1,
	.run = run,
};
