/* SPDX-License-Identifier: GPL-2.0 */
/* The words that identify nobody, and so stay in a redacted path, setting or kernel message. */
#ifndef MODEL_SNAPSHOT_PUBLIC_WORDS_H
#define MODEL_SNAPSHOT_PUBLIC_WORDS_H

#include <stdbool.h>

/* @word has only letters and digits. */
bool word_is_public(const char *word);

#endif
