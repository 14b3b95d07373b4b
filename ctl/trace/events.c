// SPDX-License-Identifier: GPL-2.0
#include "trace/events.h"

#include <stdio.h>
#include <unistd.h>

#include "model/rdma.h"
#include "sys/gdrdev.h"

struct remembered_device {
	struct remembered_device *next;
	uint32_t index;
	char name[GDR_NAME_MAX];
	char *gids; /* a line for each GID */
};

static strings read_gids(int fd, const struct gdr_device_args *device)
{
	strings lines = { 0 };

	for (uint32_t i = 0; i < device->nr_ports; i++) {
		struct gdr_gid_args gid = { .flags = GDR_QUERY_NEXT,
					    .index = device->index,
					    .port = device->first_port + i };
		struct in6_addr ip;

		for (; !gdrdev_query(fd, GDR_IOC_GID, &gid); gid.slot++) {
			memcpy(&ip, gid.gid, sizeof(ip));
			list_add(&lines,
				 fmt("%s (port %u, index %u, %s)", ip_text(&ip), gid.port, gid.slot,
				     gid_type_name(gid.type <= GID_ROCE_V2 ? gid.type : 0)));
		}
	}
	return lines;
}

/* Returns the pointer that links to the device, or the list's final NULL pointer. */
static struct remembered_device **find(struct event_feed *feed, uint32_t index)
{
	struct remembered_device **at = &feed->devices;

	while (*at && (*at)->index != index)
		at = &(*at)->next;
	return at;
}

static struct remembered_device *remember(struct event_feed *feed, uint32_t index, const char *name)
{
	struct remembered_device **at = find(feed, index);

	if (!*at)
		*at = must(calloc(1, sizeof(**at)));
	(*at)->index = index;
	snprintf((*at)->name, sizeof((*at)->name), "%s", name);
	return *at;
}

static void forget(struct remembered_device **at)
{
	struct remembered_device *device = *at;

	if (!device)
		return;
	*at = device->next;
	free(device->gids);
	free(device);
}

/*
 * The GID table is read now, not at the event, so the first event of a burst may show all its
 * changes.
 */
static void compare_gids(int fd, struct remembered_device *device, struct event *event)
{
	struct gdr_device_args args = { .index = device->index };
	strings before = text_split(device->gids, "\n"), now;

	if (gdrdev_query(fd, GDR_IOC_DEVICE, &args))
		return;
	now = read_gids(fd, &args);
	list_each(gid, &now)
		if (!strings_have(&before, gid))
			list_add(&event->gids_added, gid);
	list_each(gid, &before)
		if (!strings_have(&now, gid))
			list_add(&event->gids_removed, gid);
	free(device->gids);
	device->gids = must(strdup(strings_join(&now, "\n")));
}

int feed_open(struct event_feed *feed)
{
	struct gdr_device_args device = { .flags = GDR_QUERY_NEXT };
	struct gdr_events_args args = { 0 };
	int ret;

	*feed = (struct event_feed){ .fd = gdrdev_open() };
	ret = feed->fd < 0 ? feed->fd : gdrdev_query(feed->fd, GDR_IOC_EVENTS, &args);
	if (ret)
		return ret;
	feed->record_bytes = args.record_bytes;
	for (; !gdrdev_query(feed->fd, GDR_IOC_DEVICE, &device); device.index++)
		compare_gids(feed->fd, remember(feed, device.index, device.name),
			     &(struct event){ 0 });
	return 0;
}

static const char *kind_name(uint32_t kind)
{
	static const char *const names[] = {
		"lost",		"device-added",	 "device-removed", "device-renamed",
		"device-fatal", "port-active",	 "port-down",	   "gid-changed",
		"lid-changed",	"pkey-changed",	 "sm-changed",	   "reregister",
		"device-other", "module-loaded", "module-failed",  "module-unloaded",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : "unknown";
}

static void follow_device(struct event_feed *feed, const struct gdr_event *raw, struct event *event)
{
	struct remembered_device **at = find(feed, raw->index);

	event->device = fmt("%s", raw->name);
	event->port = (int)raw->port;
	if (raw->record.kind == GDR_EVENT_DEVICE_RENAMED && *at)
		event->old_name = fmt("%s", (*at)->name);
	if (raw->record.kind == GDR_EVENT_DEVICE_REMOVED)
		forget(at);
	else if (raw->record.kind == GDR_EVENT_GID_CHANGED ||
		 raw->record.kind == GDR_EVENT_DEVICE_ADDED)
		compare_gids(feed->fd, remember(feed, raw->index, raw->name), event);
	else
		remember(feed, raw->index, raw->name);
}

bool feed_next(struct event_feed *feed, struct event *event, int timeout_ms)
{
	struct gdr_event raw;

	if (!gdrdev_read(feed->fd, &raw, sizeof(raw), feed->record_bytes, timeout_ms))
		return false;
	*event = (struct event){ (int64_t)raw.record.time_ns, kind_name(raw.record.kind),
				 (int64_t)raw.record.lost };
	if (raw.record.kind >= GDR_EVENT_MODULE_LOADED)
		event->module = fmt("%s", raw.name);
	else if (raw.record.kind)
		follow_device(feed, &raw, event);
	return true;
}

void feed_close(struct event_feed *feed)
{
	while (feed->devices)
		forget(&feed->devices);
	close(feed->fd);
}
