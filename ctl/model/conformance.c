// SPDX-License-Identifier: GPL-2.0
#include "model/conformance.h"

static const struct {
	const char *name, *text;
} rules[] = {
	[RULE_REGISTER] = { "register", "any range of the device's memory can be registered" },
	[RULE_DATA] = { "data", "the NIC and the device see the same bytes at each offset" },
	[RULE_COVERAGE] = { "coverage", "a mapping covers the whole range" },
	[RULE_LOCATION] = { "location", "a mapping leads to the device's BAR" },
	[RULE_UNMAP] = { "unmap", "a mapping is gone after it is unmapped" },
	[RULE_BALANCE] = { "balance", "each pin and mapping is released with its region" },
	[RULE_LIFETIME] = { "lifetime", "memory is not reused while a NIC can reach it" },
	[RULE_REVOKE] = { "revoke", "the NIC's driver is told before its memory is taken away" },
	[RULE_MOVE] = { "move", "a move keeps the data, and no importer stays at the old place" },
	[RULE_RETURN] = { "return", "no call into the driver hangs or crashes" },
};

const char *driver_rule_name(enum driver_rule rule)
{
	return rules[rule].name;
}

const char *driver_rule_text(enum driver_rule rule)
{
	return rules[rule].text;
}

const char *importer_name(enum importer importer)
{
	static const char *const names[] = { NULL, "dynamic", "pinned", "revocable" };

	return names[importer];
}
