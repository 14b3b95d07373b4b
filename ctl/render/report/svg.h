/* SPDX-License-Identifier: GPL-2.0 */
/* The PCIe tree as a picture. */
#ifndef RENDER_REPORT_SVG_H
#define RENDER_REPORT_SVG_H

#include <stdio.h>

#include "model/finding.h"
#include "model/node.h"

/* The output works as a standalone file, or inside an HTML page. */
void write_svg(FILE *out, const struct node *node, const struct diagnosis *diagnosis);

#endif
