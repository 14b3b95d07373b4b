/* SPDX-License-Identifier: GPL-2.0 */
/* The mount table, nvidia-fs's files and cufile.json. */
#ifndef PARSE_STORAGE_H
#define PARSE_STORAGE_H

#include "model/storage.h"

/* Parses a line of mountinfo; NULL if it is malformed. @device gets "MAJOR:MINOR". */
struct mount *parse_mount(const char *line, const char **device);
struct nvfs_counters parse_nvfs_stats(struct fact file);

/* Reads the text as cuFile does, into @config's settings or its error. */
void cufile_parse(const char *data, size_t len, const char *origin, struct cufile_config *config);
/*
 * The same configuration without compatibility mode, and with statistics. NULL, with the
 * reason in @error, if cuFile could not read it either.
 */
const char *cufile_forbid_compat(const char *data, size_t len, const char **error);

#endif
