// SPDX-License-Identifier: GPL-2.0
/* What `gdrctl ping` and `gdrctl rxe` have to say, as text and as JSON. */
#include "render/json.h"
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
		print_folded(stdout, "", 0,
			     fmt("Answered %s from %s on %s.", count, run->peer,
				 end_name(run->local)));
	else if (pings->iterations)
		print_folded(stdout, "", 0,
			     fmt("%s of %s to %s through %s, verified, %.0f us each.", count,
				 size_text(pings->message_bytes), run->peer, end_name(run->local),
				 round_trip_us(pings)));
}

void json_add_pings(json_t *report, const struct run *run, const struct sample *pings)
{
	json_object_update_new(report, json_pack("{ss so so sI sI sf}", "result",
						 run->failed ? "fail" : "pass", "peer",
						 json_text(run->peer), "device",
						 json_text(run->peer ? run->local->device : NULL),
						 "pings", (json_int_t)pings->iterations,
						 "verified_bytes", (json_int_t)run->verified_bytes,
						 "ping_us", round_trip_us(pings)));
}

void print_rxe(const struct rxe_attempt *attempt, const results *checks)
{
	const char *where = fmt("%s on %s", attempt->device, attempt->netdev);
	const char *done = attempt->added ? fmt("Added %s", where) :
					    fmt("There is %s already", where);

	if (!attempt->kept)
		print_folded(stdout, "", 0,
			     attempt->added ? fmt("Removed %s again.", where) :
					      "Nothing was added.");
	else if (results_verify_rdma(checks))
		print_folded(stdout, "", 0,
			     fmt("%s, and it carries verified traffic. It is software, and no "
				 "proof of GPUDirect.",
				 done));
	else
		print_folded(stdout, "", 0,
			     fmt("%s, but it is not known to carry traffic: %s.", done,
				 checks->len && checks->at[0]->reason ? checks->at[0]->reason :
									"it could not be opened "
									"from here"));
}

void json_add_rxe(json_t *report, const struct rxe_attempt *attempt, const results *checks)
{
	json_object_update_new(report, json_pack("{so so sb}", "device",
						 json_text(attempt->kept ? attempt->device : NULL),
						 "netdev", json_text(attempt->netdev), "added",
						 attempt->added && attempt->kept));
	json_add_results(report, checks);
}
