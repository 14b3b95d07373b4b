// SPDX-License-Identifier: GPL-2.0
#include "render/mapping.h"

#include <inttypes.h>

#include "render/notes.h"
#include "render/text.h"
#include "util/units.h"

static const char *const states[] = { "skip", "unknown", "refused", "mapped", "unreachable" };

static const char *hex(uint64_t number)
{
	return fmt("0x%" PRIx64, number);
}

/* Under an IOMMU, an address that is neither in the BAR nor translatable must be an IOVA. */
static const char *address_kind(const struct mapping *mapping)
{
	int64_t iova = mapping->iova_bytes + mapping->located_bytes[LOCATION_UNKNOWN];

	if (!iova)
		return "bus";
	return iova >= mapping->bytes ? "iova" : "mixed";
}

static void add_mapped(json_t *object, const struct mapping *mapping)
{
	json_t *segments = json_array();

	list_each(segment, &mapping->segments)
		json_array_append_new(
			segments,
			json_pack("{ss sI so ss}", "address", hex(segment->address), "size_bytes",
				  (json_int_t)segment->bytes, "physical",
				  json_text(segment->physical ? hex(segment->physical) : NULL),
				  "memory", location_name(segment->location)));
	json_object_update_new(
		object,
		json_pack("{ss ss sI sI sI sb sb so}", "memory",
			  location_name(mapping_location(mapping)), "addresses",
			  address_kind(mapping), "bar_bytes",
			  (json_int_t)mapping->located_bytes[LOCATION_BAR], "system_bytes",
			  (json_int_t)mapping->located_bytes[LOCATION_SYSTEM], "nr_segments",
			  (json_int_t)mapping->nr_segments, "translated", mapping->translated,
			  "peer2peer", mapping->peer2peer, "segments", segments));
}

json_t *json_mappings(const mappings *list, const struct diagnosis *diagnosis)
{
	static const char *const sources[] = { "gpu", "vfio", "udmabuf", "user" };
	json_t *report = json_report(), *array = json_array();

	list_each(mapping, list) {
		json_t *object =
			json_pack("{ss so so so sI ss}", "source", sources[mapping->source],
				  "provider",
				  json_text(mapping->provider ? mapping->provider->bdf : NULL),
				  "nic", json_text(mapping->nic ? mapping->nic->bdf : NULL),
				  "exporter", json_text(mapping->exporter), "size_bytes",
				  (json_int_t)mapping->bytes, "result", states[mapping->state]);

		if (mapping->state >= MAPPING_MAPPED)
			add_mapped(object, mapping);
		if (mapping->state != MAPPING_MAPPED)
			json_object_update_new(
				object,
				json_pack("{so so so}", "step", json_text(mapping->step), "errno",
					  mapping->err ? json_integer(mapping->err) : json_null(),
					  "reason", json_text(mapping->reason)));
		json_array_append_new(array, object);
	}
	json_object_set_new(report, "mappings", array);
	json_add_findings(report, diagnosis);
	return report;
}

static void print_segments(const struct mapping *mapping)
{
	struct table *table = table_new("ADDRESS|>SIZE|TRANSLATES TO|IN");

	printf("%s, %zu of %s:\n", text_safe(mapping_name(mapping)), mapping->segments.len,
	       text_count(mapping->nr_segments, "segment"));
	list_each(segment, &mapping->segments)
		table_row(table, hex(segment->address), size_text((int64_t)segment->bytes),
			  segment->physical ? hex(segment->physical) : NULL,
			  location_text(segment->location));
	table_print(table);
}

static const char *result_cell(const struct mapping *mapping)
{
	if (mapping->step)
		return fmt("REFUSED %s", mapping->step);
	return mapping->state == MAPPING_UNREACHABLE ? "UNREACHABLE" : states[mapping->state];
}

void print_mappings(const mappings *list, const struct diagnosis *diagnosis, bool verbose)
{
	struct table *table = table_new("BUFFER|EXPORTER|RESULT|>SEGMENTS|ADDRESSES|MEMORY");
	notes skips = { 0 };

	list_each(mapping, list) {
		bool mapped = mapping->state >= MAPPING_MAPPED;

		table_row(table, mapping_name(mapping), mapping->exporter, result_cell(mapping),
			  mapped ? fmt("%" PRId64, mapping->nr_segments) : NULL,
			  mapped ? address_kind(mapping) : NULL,
			  mapped ? location_text(mapping_location(mapping)) : NULL);
	}
	table_print(table);
	list_each(mapping, list) {
		if (mapping->state == MAPPING_SKIPPED)
			notes_add(&skips, "skip", mapping_name(mapping), mapping->reason);
		else if (verbose && mapping->state >= MAPPING_MAPPED)
			print_segments(mapping);
	}
	print_notes(&skips);
	print_findings(stdout, diagnosis, verbose);
}
