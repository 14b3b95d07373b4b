/* SPDX-License-Identifier: GPL-2.0 */
/* `gdrctl diff` as text, JSON and JUnit. */
#ifndef RENDER_DIFF_H
#define RENDER_DIFF_H

#include "model/change.h"

void print_comparison(const struct comparison *comparison, bool verbose);
void print_comparison_json(const struct comparison *comparison);
void print_comparison_junit(const struct comparison *comparison);

#endif
