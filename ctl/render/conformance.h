/* SPDX-License-Identifier: GPL-2.0 */
/* A conformance suite as a table, JSON or JUnit. */
#ifndef RENDER_CONFORMANCE_H
#define RENDER_CONFORMANCE_H

#include "model/conformance.h"
#include "render/json/json.h"

void print_conformance(const struct conformance *report);
json_t *json_conformance(const struct conformance *report);
void print_conformance_junit(const struct conformance *report);

#endif
