/* SPDX-License-Identifier: GPL-2.0 */
/* Between a struct mapping, and gdr.ko's request to map a dma-buf. */
#ifndef ACTIVE_MAPPING_REQUEST_H
#define ACTIVE_MAPPING_REQUEST_H

#include "model/mapping.h"
#include "sys/gdrdev.h"

/* For the NIC and the provider of @mapping. */
struct gdr_dmabuf_args mapping_request(const struct mapping *mapping, int dmabuf);
/* Why gdr.ko did not try, by the request's errno. */
const char *mapping_request_problem(int err);
void mapping_store_answer(struct mapping *mapping, const struct gdr_dmabuf_args *answer);
void mapping_add_segment(struct mapping *mapping, const struct gdr_segment *raw);

#endif
