/* SPDX-License-Identifier: GPL-2.0 */
/* Adds what one line shows to a job's log, in memory that does not grow with the log's length. */
#ifndef PARSE_LOG_RECORD_H
#define PARSE_LOG_RECORD_H

#include "model/log/job.h"

/* A hash table of structs that each start with a name. It is never more than about half full. */
struct name_set {
	const char ***slots;
	size_t nr_slots, len;
};

struct log_record {
	struct job_log *log;
	/* The line that is being read. */
	const char *file, *line;
	size_t line_number;
	struct log_host *host;
	const struct log_program *program; /* may be NULL */

	size_t other_lines; /* those so far that no known program wrote */
	size_t other_lines_at_setup; /* the same at NCCL's last channel, or SIZE_MAX */
	enum log_weight worst_in_file; /* of the errors about the network */
	struct log_event *continued; /* the event to which the next line may add detail */
	bool in_gpu_table; /* the last table of UCX's protocols is for GPU memory between nodes */
	char error_label[80]; /* how the line started that announced an error in the next */
	bool too_many_hosts;
	struct name_set hosts, labels, texts;
};

void record_start(struct log_record *record, struct job_log *log);
void record_finish(struct log_record *record);
/* Sets the record's line and host. @glued: other text may run into the host's name. */
void record_line(struct log_record *record, const char *line, bool glued);
/* Lines with this label, and without a host, come from the record's host. True if it is new. */
bool record_label(struct log_record *record, const char *label, size_t len);
/* A copy that all hosts share; NULL if there are too many different ones. */
const char *record_text(struct log_record *record, const char *text, size_t len);
/* Adds such a copy, unless @list has it or is full. */
void record_once(struct log_record *record, strings *list, const char *text, size_t len);
/* @text starts with the version of the program @name. */
void record_version(struct log_record *record, const char *name, const char *text);
/* @message is what the signature captured. */
void record_event(struct log_record *record, const struct job_signature *signature,
		  struct log_capture message);

#endif
