// SPDX-License-Identifier: GPL-2.0
/* `gdrctl status --watch`, as text and as JSON. */
#include "render/cells.h"
#include "render/json/json.h"
#include "render/terminal.h"
#include "render/text.h"

static double gbps(const struct watch *watch, struct fact bytes)
{
	return (double)bytes.num * 8 / 1e9 / watch->seconds;
}

static const char *delta_cell(struct fact delta)
{
	return known(delta) ? cell_number(delta) : "?";
}

void print_watch(const struct watch *watch)
{
	static const char headings[] =
		"PORT|>TX Gb/s|>RX Gb/s|>RETRANSMITS|>PAUSES|>CONGESTION|>FLAPS|>LINK ERRORS|>PCIE "
		"ERRORS";
	struct table *table = table_new(headings);

	printf("Measured over %.1f s (? means the device has no such counter):\n", watch->seconds);
	list_each(counters, &watch->ports) {
		const struct fact *delta = counters->values;
		struct fact pcie = delta[COUNTER_PCIE_CORRECTED];

		pcie.num += delta[COUNTER_PCIE_UNCORRECTED].num;
		table_row(table, counters->port->name,
			  known(delta[COUNTER_SENT_BYTES]) ?
				  fmt("%.1f", gbps(watch, delta[COUNTER_SENT_BYTES])) :
				  "?",
			  known(delta[COUNTER_RECEIVED_BYTES]) ?
				  fmt("%.1f", gbps(watch, delta[COUNTER_RECEIVED_BYTES])) :
				  "?",
			  delta_cell(delta[COUNTER_RETRANSMITS]), delta_cell(delta[COUNTER_PAUSES]),
			  delta_cell(delta[COUNTER_CONGESTION]), delta_cell(delta[COUNTER_FLAPS]),
			  delta_cell(delta[COUNTER_LINK_ERRORS]), delta_cell(pcie));
	}
	table_print(table);
}

void json_add_watch(json_t *report, const struct watch *watch)
{
	static const char *const keys[NR_COUNTERS] = {
		"tx_gbps",
		"rx_gbps",
		"retransmits",
		"pauses",
		"congestion_notices",
		"flaps",
		"link_errors",
		"pcie_corrected_errors",
		"pcie_uncorrected_errors",
	};
	json_t *ports = json_array();

	list_each(counters, &watch->ports) {
		json_t *object = json_pack("{so si}", "device",
					   json_text(counters->port->dev->name), "port",
					   counters->port->number);

		for (int i = 0; i < NR_COUNTERS; i++)
			json_object_set_new(object, keys[i],
					    i <= COUNTER_RECEIVED_BYTES &&
							    known(counters->values[i]) ?
						    json_real(gbps(watch, counters->values[i])) :
						    json_fact(counters->values[i]));
		json_array_append_new(ports, object);
	}
	json_object_set_new(report, "watch",
			    json_pack("{sf so}", "elapsed_s", watch->seconds, "ports", ports));
}
