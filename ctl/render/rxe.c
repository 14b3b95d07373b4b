// SPDX-License-Identifier: GPL-2.0
/* `gdrctl rxe add`, as text and as JSON. */
#include "render/json/json.h"
#include "render/text.h"

void print_rxe(const struct rxe_attempt *attempt, const results *checks)
{
	const char *reason = checks->len ? checks->at[0]->reason : NULL;
	const char *where = fmt("%s on %s", attempt->device, attempt->netdev);
	const char *done = attempt->added ? fmt("Added %s", where) :
					    fmt("Found existing %s", where);

	if (!attempt->kept)
		print_wrapped(stdout, "", 0,
			      attempt->added ? fmt("Removed %s again.", where) :
					       "Nothing was added.");
	else if (results_verify_rdma(checks))
		print_wrapped(stdout, "", 0,
			      fmt("%s, and a test transfer passed. It is a software device, so "
				  "this "
				  "does not test GPUDirect.",
				  done));
	else
		print_wrapped(stdout, "", 0,
			      fmt("%s, but could not confirm that it works: %s.", done,
				  reason ? reason : "this process could not open it"));
}

void json_add_rxe(json_t *report, const struct rxe_attempt *attempt, const results *checks)
{
	json_object_update_new(report, json_pack("{so so sb}", "device",
						 json_text(attempt->kept ? attempt->device : NULL),
						 "netdev", json_text(attempt->netdev), "added",
						 attempt->added && attempt->kept));
	json_add_results(report, checks);
}
