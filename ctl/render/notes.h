/* SPDX-License-Identifier: GPL-2.0 */
/* Groups subjects that have the same message, so that it is printed once. */
#ifndef RENDER_NOTES_H
#define RENDER_NOTES_H

#include "util/text.h"

struct note {
	const char *label, *text;
	strings subjects;
};

typedef LIST(struct note) notes;

/* Adds @subject to an existing note with the same label and text, or makes a new note. */
void notes_add(notes *list, const char *label, const char *subject, const char *text);
/* Each text on a line after @label. If there are several, each starts with its subjects. */
void print_notes_under(const char *label, int indent, const notes *list);
/* "skip     GPU0, GPU1: why" */
void print_notes(const notes *list);

#endif
