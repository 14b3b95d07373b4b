// SPDX-License-Identifier: GPL-2.0
#include "render/notes.h"

#include "render/terminal.h"
#include "util/hostlist.h"

#define INDENT 9
#define SUBJECTS_SHOWN 4

void notes_add(notes *list, const char *label, const char *subject, const char *text)
{
	struct note *same = NULL;

	list_each(note, list)
		if (text_is(note->label, label) && text_is(note->text, text))
			same = note;
	if (!same) {
		same = pool_new(struct note);
		*same = (struct note){ label, text };
		list_add(list, same);
	}
	strings_add_once(&same->subjects, subject);
}

void print_notes(const notes *list)
{
	list_each(note, list)
		print_wrapped(stdout, note->label, INDENT,
			      fmt("%s: %s", strings_brief(&note->subjects, SUBJECTS_SHOWN),
				  note->text));
}

void print_notes_under(const char *label, int indent, const notes *list)
{
	list_each(note, list) {
		print_wrapped(stdout, label, indent,
			      list->len > 1 ?
				      fmt("%s: %s", hostlist_fold(&note->subjects), note->text) :
				      note->text);
		label = "";
	}
}
