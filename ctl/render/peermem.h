/* SPDX-License-Identifier: GPL-2.0 */
/* The peermem commands' reports. */
#ifndef RENDER_PEERMEM_H
#define RENDER_PEERMEM_H

#include "model/conformance.h"
#include "render/json/json.h"

/* Adds "peermem": the API and its clients. */
void json_add_peermem(json_t *report, const struct node *node);
/* Adds to the "peermem" object why nvidia-peermem is not loaded. */
void json_add_forecast(json_t *report, const struct load_forecast *forecast);
void print_peermem(const struct node *node, const struct diagnosis *diagnosis, bool with_clients);

json_t *json_conformance(const struct conformance *report);
void print_conformance(const struct conformance *report);
void print_conformance_junit(const struct conformance *report);

#endif
