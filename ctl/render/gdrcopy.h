/* SPDX-License-Identifier: GPL-2.0 */
/* The gdrcopy check as text and as JSON. */
#ifndef RENDER_GDRCOPY_H
#define RENDER_GDRCOPY_H

#include <jansson.h>

#include "model/gdrcopy.h"

/* A line for each outcome, with the GPUs that share it. */
strings gdrcopy_lines(const gdrcopy_results *list);
void print_gdrcopy(const gdrcopy_results *list);
void json_add_gdrcopy(json_t *report, const gdrcopy_results *list);

#endif
