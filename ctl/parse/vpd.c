// SPDX-License-Identifier: GPL-2.0
#include "parse/vpd.h"

#define TAG_LARGE 0x80
#define TAG_READ_ONLY 0x90
#define HEADER_BYTES 3

struct fact vpd_keyword(const uint8_t *bytes, size_t len, const char *keyword)
{
	for (size_t at = 0, end; at + HEADER_BYTES <= len && bytes[at] & TAG_LARGE; at = end) {
		end = MIN(at + HEADER_BYTES + (bytes[at + 1] | bytes[at + 2] << 8), len);
		if (bytes[at] != TAG_READ_ONLY)
			continue;
		for (at += HEADER_BYTES; at + HEADER_BYTES <= end;
		     at += HEADER_BYTES + bytes[at + 2])
			if (!memcmp(bytes + at, keyword, 2) &&
			    at + HEADER_BYTES + bytes[at + 2] <= end)
				return fact_text(text_trim(text_copy(
					(const char *)bytes + at + HEADER_BYTES, bytes[at + 2])));
	}
	return FACT_IS_ABSENT;
}
