// SPDX-License-Identifier: GPL-2.0
#include "model/run.h"

double sample_gbps(const struct sample *sample, double messages_per_s)
{
	return messages_per_s * (double)sample->message_bytes * 8 / 1e9;
}

int64_t run_closing_ms(const struct run_spec *spec, int64_t opened_ms)
{
	return MIN(opened_ms + spec->duration_ms - 2 * spec->margin_ms, spec->duration_ms);
}

int64_t run_mtu_bytes(const struct run *run, int rail)
{
	int64_t mtu = run->local[rail].mtu_bytes;

	if (run->remote[rail].mtu_bytes)
		mtu = MIN(mtu, run->remote[rail].mtu_bytes);
	return run->spec.mtu_bytes ? MIN(mtu, run->spec.mtu_bytes) : mtu;
}

const char *endpoint_name(const struct endpoint *end)
{
	return *end->device ? fmt("%s/%d", end->device, (int)end->port) : "the peer";
}
