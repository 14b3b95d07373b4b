// SPDX-License-Identifier: GPL-2.0
#include "render/streams/streams.h"

#include <time.h>

#include "render/json/json.h"
#include "util/units.h"

const char *stream_time(const struct stream_style *style, int64_t monotonic_ns, const char *format)
{
	int64_t ns = monotonic_ns + style->clock_offset_ns;
	time_t seconds = ns / NS_PER_S;
	char text[32];
	struct tm tm;

	strftime(text, sizeof(text), format,
		 style->json ? gmtime_r(&seconds, &tm) : localtime_r(&seconds, &tm));
	return fmt("%s.%06d", text, (int)(ns % NS_PER_S / 1000));
}

json_t *stream_line(const struct stream_style *style, int64_t monotonic_ns, const char *kind)
{
	json_t *line = json_report();

	json_object_update_new(line,
			       json_pack("{ss ss}", "time",
					 fmt("%sZ", stream_time(style, monotonic_ns, "%FT%T")),
					 "event", kind));
	return line;
}

void stream_emit(json_t *line)
{
	json_dumpf(line, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(line);
}

void stream_lost(const struct stream_style *style, int64_t time_ns, int64_t lost,
		 const char *format)
{
	json_t *line;

	if (!style->json) {
		printf("%s lost %s: they arrived faster than gdrctl could read them\n",
		       stream_time(style, time_ns, format), text_count(lost, "record"));
		return;
	}
	line = stream_line(style, time_ns, "lost");
	json_object_set_new(line, "lost", json_integer(lost));
	stream_emit(line);
}
