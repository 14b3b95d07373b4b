// SPDX-License-Identifier: GPL-2.0
#include "model/run.h"

double sample_gbps(const struct sample *sample, double messages_per_s)
{
	return messages_per_s * (double)sample->message_bytes * 8 / 1e9;
}

int64_t run_mtu_bytes(const struct run *run, int rail)
{
	int64_t mtu = run->local[rail].mtu_bytes;

	if (run->remote[rail].mtu_bytes)
		mtu = MIN(mtu, run->remote[rail].mtu_bytes);
	return run->spec.mtu_bytes ? MIN(mtu, run->spec.mtu_bytes) : mtu;
}

const char *end_name(const struct run_end *end)
{
	return *end->device ? fmt("%s/%d", end->device, (int)end->port) : "the peer";
}
