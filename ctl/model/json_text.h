/* SPDX-License-Identifier: GPL-2.0 */
/* Text from the node as a JSON string, for snapshots and reports. */
#ifndef MODEL_JSON_TEXT_H
#define MODEL_JSON_TEXT_H

#include <jansson.h>

/* NULL gives null. Bytes that are not UTF-8 are escaped as on a terminal. */
json_t *json_text(const char *text);

#endif
