/* SPDX-License-Identifier: GPL-2.0 */
/* `gdrctl preflight` as text and JSON. */
#ifndef RENDER_PREFLIGHT_H
#define RENDER_PREFLIGHT_H

#include "model/finding.h"
#include "model/preflight.h"

void print_preflight(const struct node *node, const struct preflight *preflight,
		     const struct diagnosis *diagnosis, bool verbose);
void print_preflight_json(const struct node *node, const struct preflight *preflight,
			  const struct diagnosis *diagnosis);

#endif
