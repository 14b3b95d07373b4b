// SPDX-License-Identifier: GPL-2.0
#include "cmd/follow.h"

#include <stdio.h>
#include <time.h>

#include "sys/process.h"
#include "util/units.h"

static int64_t duration_s, deadline_ns;

const struct option_spec duration_option[] = {
	{ "duration", 'D', "SECONDS", "stop after this long (default: run until Ctrl-C)",
	  .number = &duration_s, .min = 1, .max = INT32_MAX },
	{ 0 },
};

struct stream_style follow_begin(const struct invocation *cli, const struct node *node)
{
	struct timespec now;

	interrupt_catch();
	deadline_ns = duration_s ? clock_ns() + duration_s * NS_PER_S : INT64_MAX;
	clock_gettime(CLOCK_REALTIME, &now);
	return (struct stream_style){ node, cli->json,
				      now.tv_sec * NS_PER_S + now.tv_nsec - clock_ns() };
}

bool follow_should_continue(void)
{
	return !fflush(stdout) && !interrupted() && clock_ns() < deadline_ns;
}
