// SPDX-License-Identifier: GPL-2.0
#include "analysis/mapping_rules.h"

#include <inttypes.h>

#include "analysis/dma.h"
#include "util/units.h"

static const char *example(const struct mapping *mapping, enum location location)
{
	list_each(segment, &mapping->segments)
		if (segment->location == location)
			return segment->physical ?
				       fmt(", such as 0x%" PRIx64 ", which leads to 0x%" PRIx64,
					   segment->address, segment->physical) :
				       fmt(", such as 0x%" PRIx64, segment->address);
	return "";
}

static const char *misplaced(const struct mapping *mapping, enum location location,
			     const char *where)
{
	return fmt("%s of its addresses %s%s", size_text(mapping->located_bytes[location]), where,
		   example(mapping, location));
}

/* Without the device's BARs, a bus address cannot be told from one that was never mapped. */
enum driver_rule mapping_broken_rule(const struct node *node, struct mapping *mapping,
				     bool may_move, const char **why)
{
	const int64_t *located = mapping->located_bytes;
	int64_t covered = 0;

	for (enum location location = 0; location < NR_LOCATIONS; location++)
		covered += located[location];
	*why = fmt("the mapping has %" PRId64 " bytes, but the range needs %" PRId64, covered,
		   mapping->bytes);
	if (covered < mapping->bytes)
		return RULE_COVERAGE;
	*why = misplaced(mapping, LOCATION_UNKNOWN, "are not mapped in the IOMMU");
	if (located[LOCATION_UNKNOWN] && (mapping->provider || mapping->iova_bytes))
		return RULE_COVERAGE;
	mapping_judge_addresses(node, mapping);
	*why = mapping->reason;
	if (mapping->state == MAPPING_UNREACHABLE)
		return RULE_LOCATION;
	if (!mapping_should_be_in_bar(mapping))
		return RULE_NONE;
	*why = located[LOCATION_OTHER] ?
		       misplaced(mapping, LOCATION_OTHER,
				 fmt("are in no BAR of %s", mapping->provider->bdf)) :
		       misplaced(mapping, LOCATION_SYSTEM, "are in system memory");
	return located[LOCATION_OTHER] || (located[LOCATION_SYSTEM] && !may_move) ? RULE_LOCATION :
										    RULE_NONE;
}
