/* SPDX-License-Identifier: GPL-2.0 */
/* Matches one line of a job's log with the tables of all programs. */
#ifndef PARSE_LOG_TABLES_H
#define PARSE_LOG_TABLES_H

#include "parse/log/record.h"

struct log_tables;

/* NULL if a table has a pattern that cannot be indexed. */
struct log_tables *log_tables_new(void);
const struct log_index *log_tables_index(const struct log_tables *tables);
/* NAME=VALUE for each variable that makes a program log enough. */
strings log_variables(void);
/*
 * Returns whether the next line is an error of NCCL's without its usual marker. Pass that back as
 * @is_error. It may change @line.
 */
bool log_take_line(const struct log_tables *tables, struct log_record *record, char *line,
		   bool is_error);

#endif
