// SPDX-License-Identifier: GPL-2.0
/* `gdrctl ping`, as text and as JSON. */
#include "render/json/json.h"
#include "render/terminal.h"
#include "render/text.h"
#include "util/units.h"

static double round_trip_us(const struct sample *pings)
{
	return (double)pings->elapsed_ns / 1000 / (double)MAX(pings->iterations, 1);
}

void print_pings(const struct run *run, const struct sample *pings)
{
	const char *count = text_count(pings->iterations, "ping");

	if (run->peer && run->server)
		print_wrapped(stdout, "", 0,
			      fmt("Answered %s from %s on %s.", count, run->peer,
				  endpoint_name(run->local)));
	else if (pings->iterations)
		print_wrapped(stdout, "", 0,
			      fmt("%s of %s to %s through %s, verified, %.0f us each.", count,
				  size_text(pings->message_bytes), run->peer,
				  endpoint_name(run->local), round_trip_us(pings)));
}

void json_add_pings(json_t *report, const struct run *run, const struct sample *pings)
{
	json_object_update_new(report, json_pack("{ss s{so} so sI sI sf}", "result",
						 run->failed ? "fail" : "pass", "peer", "address",
						 json_text(run->peer), "device",
						 json_text(run->peer ? run->local->device : NULL),
						 "pings", (json_int_t)pings->iterations,
						 "verified_bytes", (json_int_t)run->verified_bytes,
						 "ping_us", round_trip_us(pings)));
}
