/* SPDX-License-Identifier: GPL-2.0 */
/* NCCL's files, read as NCCL reads them. */
#ifndef PARSE_NCCL_H
#define PARSE_NCCL_H

#include "model/libs/nccl.h"

void nccl_conf_parse(const char *data, size_t len, const char *file, int64_t version,
		     setting_list *settings);
/* False if it is not well-formed, or not a topology. */
bool nccl_topology_parse(const char *data, size_t len, nccl_places *places);

#endif
