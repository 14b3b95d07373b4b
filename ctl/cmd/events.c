// SPDX-License-Identifier: GPL-2.0
#include "trace/events.h"

#include <errno.h>

#include "cmd/follow.h"
#include "util/units.h"

static int64_t count = INT64_MAX;

static const struct option_spec options[] = {
	{ "count", 'c', "N", "stop after this many events", .number = &count, .min = 1,
	  .max = INT64_MAX },
	{ "json", .help = "print one line of JSON for each event", .common = COMMON_JSON },
	{ 0 },
};

static int run(const struct invocation *cli)
{
	struct stream_style style;
	struct event_feed feed;
	struct event event;
	int ret = feed_open(&feed);

	if (ret == -ENOTTY)
		die(EXIT_UNDECIDED, "the loaded gdr.ko is too old to send events; reload it");
	if (ret) {
		struct evidence evidence = gather_evidence(cli, NO_NEEDS);

		require_module(&evidence);
		die(EXIT_UNDECIDED, "cannot subscribe to /dev/gdr: %s", errno_text(-ret));
	}
	style = follow_begin(cli, NULL);
	print_warning("watching RDMA devices, ports, GIDs and modules");
	while (count && follow_should_continue()) {
		struct pool_mark mark = pool_mark();

		if (feed_next(&feed, &event, FOLLOW_WAIT_MS)) {
			print_event(&style, &event);
			count--;
		}
		pool_release(mark);
	}
	feed_close(&feed);
	return EXIT_FINE;
}

const struct command events_command = {
	.name = "events",
	.summary = "watch changes to devices, ports, GIDs and modules as they happen",
	.description = "Prints a timestamped line when an RDMA device is added, removed or "
		       "renamed, when a port or its GIDs change, and when an RDMA, GPU or "
		       "peer-memory module loads, fails to load or unloads. Needs gdr.ko.",
	.example = "sudo gdrctl events --json",
	.options = { options, duration_option },
	.run = run,
};
