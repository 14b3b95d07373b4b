// SPDX-License-Identifier: GPL-2.0
/* The stream of changes to RDMA devices and to the modules that GPUDirect depends on. */
#include <linux/module.h>

#include "compat/rdma.h"
#include "gdr.h"
#include "stream.h"

GDR_DEFINE_CHANNEL(gdr_event_channel, struct gdr_event, 256);

static bool gdr_event_visible(const struct gdr_stream *stream, struct gdr_record *record,
			      void *ibdev)
{
	return !ibdev || rdma_dev_access_netns(ibdev, stream->net);
}

/* @ibdev is NULL for an event that every namespace may see. */
void gdr_event_publish(struct gdr_event *event, struct ib_device *ibdev)
{
	event->record.time_ns = ktime_get_ns();
	gdr_publish(&gdr_event_channel, &event->record, gdr_event_visible, ibdev);
}

static bool gdr_module_matters(const char *name)
{
	static const char *const prefixes[] = {
		"ib_",	  "iw_",  "rdma_", "mlx",   "nvidia",  "nv_peer", "amdgpu",
		"gdrdrv", "nvme", "efa",   "irdma", "bnxt_re", "siw",	  "vfio",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

void gdr_event_module(const char *name, u32 kind, bool peer_memory)
{
	struct gdr_event event = { .record.kind = kind };

	if (!peer_memory && !gdr_module_matters(name))
		return;
	strscpy(event.name, name, sizeof(event.name));
	gdr_event_publish(&event, NULL);
}
