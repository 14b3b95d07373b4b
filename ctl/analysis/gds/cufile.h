/* SPDX-License-Identifier: GPL-2.0 */
/* Checks cufile.json as cuFile does. */
#ifndef ANALYSIS_GDS_CUFILE_H
#define ANALYSIS_GDS_CUFILE_H

#include "model/storage.h"

/* Why cuFile refuses to start with this configuration, a line for each reason. */
strings cufile_refusals(const struct storage *storage);
/* Settings that cuFile accepts, but that cannot have the intended effect. */
strings cufile_mistakes(const struct cufile_config *config);
/* Keys that no known release of cuFile reads. */
strings cufile_unknown_keys(const struct cufile_config *config);

/* The known key that has the same last part as @key; NULL if there is none. */
const char *cufile_proper_key(const char *key);

#endif
