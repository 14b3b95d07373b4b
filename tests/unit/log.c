// SPDX-License-Identifier: GPL-2.0
#include "model/log/kernel.h"
#include "rules/catalog.h"
#include "unit.h"

static const char *captured(const char *pattern, const char *line)
{
	const struct kernel_signature signature = { { "never matches", pattern } };
	struct log_capture capture;

	return log_matches(signature.patterns, line, &capture) ?
		       text_copy(capture.text, capture.len) :
		       "no match";
}

UNIT(a_pattern_captures_its_braces_or_else_the_whole_line)
{
	assert_string_equal(captured("too hot", "nic: too hot now"), "nic: too hot now");
	assert_string_equal(captured("port {} is down", "x: port 12 is down"), "12");
	assert_string_equal(captured("via {}", "sent via NET/IB"), "NET/IB");
	assert_string_equal(captured("{}: error", "mlx5_0: error 5"), "mlx5_0");
	assert_string_equal(captured("set *to {}", "set by env to 1"), "1");
	assert_string_equal(captured("second*first", "first second"), "no match");
	assert_string_equal(captured("port {} is down", "port 12 is up"), "no match");
}

UNIT(each_kernel_signature_has_its_own_key_and_names_a_real_finding)
{
	explanations rules = rules_explained();
	strings keys = { 0 }, ids = { 0 };

	list_each(rule, &rules)
		list_add(&ids, rule->id);
	for (size_t i = 0; i < nr_kernel_signatures; i++) {
		const struct kernel_signature *signature = &kernel_signatures[i];

		assert_true(text_starts(signature->key, "log_"));
		strings_add_once(&keys, signature->key);
		assert_true(!signature->finding ||
			    (signature->cause && strings_have(&ids, signature->finding)));
	}
	assert_int_equal(keys.len, nr_kernel_signatures);
}
