// SPDX-License-Identifier: GPL-2.0
#include "render/cells.h"

#include <inttypes.h>

#include "util/units.h"

static const char *cell(struct fact fact, const char *text)
{
	if (known(fact))
		return text;
	return absent(fact) ? NULL : "unknown";
}

const char *cell_text(struct fact fact)
{
	return cell(fact, fact.text);
}

const char *cell_number(struct fact fact)
{
	return cell(fact, fmt("%" PRId64, fact.num));
}

const char *cell_size(struct fact bytes)
{
	return cell(bytes, size_text(bytes.num));
}

const char *cell_switch(struct fact fact, const char *on, const char *off)
{
	return cell(fact, fact.num ? on : off);
}

const char *cell_rate(struct fact mbps)
{
	return cell(mbps, rate_text(mbps.num));
}

const char *cell_link(struct fact speed_mts, struct fact width)
{
	return cell(known(width) ? speed_mts : width, pci_link_text(speed_mts.num, width.num));
}

const char *cell_acs(struct fact acs_ctrl)
{
	static const char *const bits[] = { "SV", "TB", "RR", "CR", "UF", "EC", "DT" };
	strings set = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		if (fact_has(acs_ctrl, 1 << i))
			list_add(&set, bits[i]);
	return cell(acs_ctrl, set.len ? strings_join(&set, "+") : "off");
}

const char *cell_p2pdma(enum p2pdma verdict)
{
	return verdict == P2PDMA_NOT_BUILT ? "not in this kernel" : p2pdma_name(verdict);
}

const char *cell_gpu_driver(const struct node *node, enum gpu_vendor vendor)
{
	const struct gpu_maker *maker = gpu_makers[vendor];
	struct gpu_driver driver = node_gpu_driver(node, vendor);

	if (known(driver.version) && known(driver.open))
		return fmt("%s %s (%s)", maker->name, driver.version.text,
			   cell_switch(driver.open, "open", "proprietary"));
	if (!maker->driver || !node_module(node, maker->driver))
		return NULL;
	return known(driver.version) ? fmt("%s %s", maker->driver, driver.version.text) :
				       maker->driver;
}
