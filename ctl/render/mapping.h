/* SPDX-License-Identifier: GPL-2.0 */
/* `gdrctl dmabuf` as text and JSON. */
#ifndef RENDER_MAPPING_H
#define RENDER_MAPPING_H

#include "model/mapping.h"
#include "render/json/json.h"

json_t *json_mappings(const mappings *list, const struct diagnosis *diagnosis);
void print_mappings(const mappings *list, const struct diagnosis *diagnosis, bool verbose);

#endif
