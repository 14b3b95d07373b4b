// SPDX-License-Identifier: GPL-2.0
/* `gdrctl events`, as text and as JSON. */
#include "render/json/json.h"
#include "render/streams/streams.h"

static void print_event_json(const struct stream_style *style, const struct event *event)
{
	json_t *line = stream_line(style, event->time_ns, event->kind);

	json_object_set_new(line, event->module ? "module" : "device",
			    json_text(event->module ? event->module : event->device));
	if (event->port)
		json_object_set_new(line, "port", json_integer(event->port));
	if (event->old_name)
		json_object_set_new(line, "old_name", json_text(event->old_name));
	if (event->gids_added.len || event->gids_removed.len)
		json_object_update_new(
			line, json_pack("{so so}", "gids_added", json_strings(&event->gids_added),
					"gids_removed", json_strings(&event->gids_removed)));
	stream_emit(line);
}

void print_event(const struct stream_style *style, const struct event *event)
{
	if (event->lost) {
		stream_lost(style, event->time_ns, event->lost, "%F %T");
	} else if (style->json) {
		print_event_json(style, event);
	} else {
		printf("%s %-15s %s%s%s\n", stream_time(style, event->time_ns, "%F %T"),
		       event->kind, text_safe(event->module ? event->module : event->device),
		       event->port ? fmt("/%d", event->port) : "",
		       event->old_name ? fmt(", was %s", text_safe(event->old_name)) : "");
		list_each(gid, &event->gids_added)
			printf("%43s+ %s\n", "", gid);
		list_each(gid, &event->gids_removed)
			printf("%43s- %s\n", "", gid);
	}
}
