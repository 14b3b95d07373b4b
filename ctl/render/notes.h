/* SPDX-License-Identifier: GPL-2.0 */
/* What is said of several subjects, said once. */
#ifndef RENDER_NOTES_H
#define RENDER_NOTES_H

#include "util/text.h"

struct note {
	const char *label, *text;
	strings subjects;
};

typedef LIST(struct note) notes;

/* Joins an earlier note that has the same label and text. */
void notes_add(notes *list, const char *label, const char *subject, const char *text);
/* "skip     GPU0, GPU1: why" */
void print_notes(const notes *list);

#endif
