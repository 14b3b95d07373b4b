/* SPDX-License-Identifier: GPL-2.0 */
/* `gdrctl report` as a document and as JSON. */
#ifndef RENDER_REPORT_REPORT_H
#define RENDER_REPORT_REPORT_H

#include <jansson.h>

#include "render/report/document.h"

struct document report_document(const struct node_report *report);
json_t *report_json(const struct node_report *report);

#endif
