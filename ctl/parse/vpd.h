/* SPDX-License-Identifier: GPL-2.0 */
/* PCI Vital Product Data. */
#ifndef PARSE_VPD_H
#define PARSE_VPD_H

#include "model/fact.h"
#include "util/text.h"

/* The value of a two-letter keyword in the read-only section. */
struct fact vpd_keyword(const uint8_t *bytes, size_t len, const char *keyword);

#endif
