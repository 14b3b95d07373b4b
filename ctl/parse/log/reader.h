/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a job's logs as they come, in pieces of any size. */
#ifndef PARSE_LOG_READER_H
#define PARSE_LOG_READER_H

#include "model/log/job.h"

/* Room for the next piece is never less than this. */
#define LOG_PIECE_MAX ((size_t)256 << 10)

struct log_reader;
struct log_stream;

/* NULL only if a table has a pattern that cannot be indexed. */
struct log_reader *log_reader_new(void);
/* NULL if the logs name more than HOSTS_MAX hosts. The reader must not be used again. */
struct job_log *log_reader_finish(struct log_reader *reader);

/* A file, or one of a command's outputs. Several may be open at once. */
struct log_stream *log_stream_open(struct log_reader *reader, const char *name);
/* Where the caller puts the next piece, of up to LOG_PIECE_MAX bytes. */
char *log_stream_room(struct log_stream *stream);
void log_stream_take(struct log_stream *stream, size_t len);
void log_stream_close(struct log_stream *stream);

#endif
