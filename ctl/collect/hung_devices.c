// SPDX-License-Identifier: GPL-2.0
/* Reading a port's state queries the firmware. If that hangs, not even SIGKILL ends the read. */
#include <errno.h>

#include "collect/sources.h"
#include "sys/watchdog.h"
#include "util/units.h"

#define READ_TIMEOUT_NS (5 * NS_PER_S)

static void read_port_states(size_t job, void *state, void *data)
{
	const char *dir = fmt("/sys/class/infiniband/%s/ports", ((const strings *)data)->at[job]);
	const struct fs live = FS_LIVE;
	strings ports;

	read_dir(&live, dir, &ports);
	list_each(port, &ports)
		read_text(&live, dir, fmt("%s/state", port));
}

static void record_timeout(void *state, struct job_failure failure)
{
	*(bool *)state = failure.err == ETIMEDOUT;
}

strings collect_hung_devices(void)
{
	const struct fs live = FS_LIVE;
	strings names, hung_devices = { 0 };
	const bool *timed_out;

	read_dir(&live, "/sys/class/infiniband", &names);
	timed_out = watchdog_run(&(struct watched_jobs){ names.len, sizeof(bool), READ_TIMEOUT_NS,
							 read_port_states, record_timeout,
							 &names });
	for (size_t i = 0; i < names.len; i++)
		if (timed_out[i])
			list_add(&hung_devices, names.at[i]);
	return hung_devices;
}
