/* SPDX-License-Identifier: GPL-2.0 */
/* The peermem commands' reports. */
#ifndef RENDER_PEERMEM_H
#define RENDER_PEERMEM_H

#include "render/json/json.h"

/* Adds "peermem": the API and its clients. */
void json_add_peermem(json_t *report, const struct node *node);
/* Adds to the "peermem" object why a client's module is not loaded. */
void json_add_forecast(json_t *report, const struct load_forecast *forecast);
/* @module is the one that was asked about; NULL lists the clients instead. */
void print_peermem(const struct node *node, const struct diagnosis *diagnosis, const char *module);

#endif
