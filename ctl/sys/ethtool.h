/* SPDX-License-Identifier: GPL-2.0 */
/* An Ethernet interface's flow control. Both give 0 or -errno. */
#ifndef SYS_ETHTOOL_H
#define SYS_ETHTOOL_H

#include <stdint.h>

#define NR_DSCP 64

struct priority_config {
	uint8_t lossless; /* a bit for each priority that has PFC */
	int8_t of_dscp[NR_DSCP]; /* -1 where no entry maps that DSCP */
};

/* The sum of the driver's counters of pause frames, global and for each priority. */
int ethtool_pause_frames(const char *netdev, int64_t *frames);
int dcb_priorities(const char *netdev, struct priority_config *config);

#endif
