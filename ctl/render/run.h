/* SPDX-License-Identifier: GPL-2.0 */
/* A measurement as text and as JSON. The header, the rows and --out_json are perftest's. */
#ifndef RENDER_RUN_H
#define RENDER_RUN_H

#include <jansson.h>

#include "model/run.h"

void print_waiting(void);
void print_run_header(const struct run *run, bool gbits);
void print_sample(const struct run *run, const struct sample *sample, bool gbits);
/* Overwrites the progress line on standard error. Negative @seconds clears it. */
void print_progress(double seconds, double gbps);
/* What follows the rows: memory, verification, ceilings and CPU cost. */
void print_run_footer(const struct run *run, const judgements *list);
void print_judgements(const judgements *list);

void json_add_run(json_t *report, const struct run *run);
void json_add_judgements(json_t *report, const judgements *list);
/* The file that --out_json writes. */
const char *perftest_json(const struct run *run, bool gbits);

/* In perftest's unit: Gb/s, or MiB/s. */
double sample_bandwidth(const struct sample *sample, double messages_per_s, bool gbits);
/* Negative if the run was too short to tell. */
double cpu_seconds_per_gb(const struct sample *sample, int64_t cpu_ns);
/* "RDMA_Write" */
const char *perftest_op_name(const struct run *run);

#endif
