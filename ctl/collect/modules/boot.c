// SPDX-License-Identifier: GPL-2.0
/* Finds the bootable kernels, and the one that the boot loader will start next. */
#include "collect/modules/boot.h"

#include <ctype.h>

static bool kernel_has_image(const struct fs *fs, const char *release)
{
	return fs_exists(fs, fmt("/boot/vmlinuz-%s", release)) ||
	       fs_exists(fs, fmt("/boot/Image-%s", release)) ||
	       fs_exists(fs, fmt("/lib/modules/%s/vmlinuz", release));
}

/* Compares as rpm does: a number sorts after a word, so 427.13.1.el9_4 is newer than 427.el9. */
static int compare_releases(const void *a, const void *b)
{
	strings first = text_split(*(const char *const *)a, ".-_+~");
	strings second = text_split(*(const char *const *)b, ".-_+~");

	for (size_t i = 0; i < MIN(first.len, second.len); i++) {
		int order = !!isdigit((unsigned char)*first.at[i]) -
			    !!isdigit((unsigned char)*second.at[i]);

		order = order ? order : strverscmp(first.at[i], second.at[i]);
		if (order)
			return order;
	}
	return (int)first.len - (int)second.len;
}

/* A removed kernel often leaves its folder behind. A diskless node has no images at all. */
strings collect_releases(const struct fs *fs)
{
	strings all, bootable = { 0 }, indexed = { 0 };

	read_dir(fs, "/lib/modules", &all);
	list_sort(&all, compare_releases);
	list_each(release, &all) {
		if (kernel_has_image(fs, release))
			list_add(&bootable, release);
		if (fs_exists(fs, fmt("/lib/modules/%s/modules.dep", release)))
			list_add(&indexed, release);
	}
	return bootable.len ? bootable : indexed;
}

/* Returns the longest release that occurs in @text, since 6.1.0-1 is a prefix of 6.1.0-10. */
static const char *release_in(const char *text, const strings *releases)
{
	const char *found = NULL;

	list_each(release, releases)
		if (text_has(text, release) && (!found || strlen(release) > strlen(found)))
			found = release;
	return found;
}

/* The kernel of the GRUB menu entry @wanted: a number such as "2", or "1>0" inside a submenu. */
static const char *numbered_entry(const strings *lines, const char *wanted, const strings *releases)
{
	int top = -1, inner = -1;

	list_each(line, lines) {
		const char *text = text_trim(line);

		if (text_starts(line, "menuentry ") || text_starts(line, "submenu ")) {
			top++;
			inner = -1;
		} else if (text_starts(text, "menuentry ")) {
			inner++;
		} else if (text_starts(text, "linux") &&
			   text_is(wanted, inner < 0 ? fmt("%d", top) : fmt("%d>%d", top, inner))) {
			return release_in(text, releases);
		}
	}
	return NULL;
}

/* grub-mkconfig writes "set default=" twice: for a one-time entry, then for all other boots. */
static const char *default_entry(const strings *lines)
{
	const char *entry = "0";

	list_each(line, lines) {
		const char *text = text_trim(line);

		if (text_starts(text, "set default=") && !text_has(text, "next_entry")) {
			text += strcspn(text, "=") + 1;
			text += strspn(text, "\"'");
			entry = text_copy(text, strcspn(text, "\"'"));
		}
	}
	return entry;
}

static struct fact read_grub(const struct fs *fs, const char *name)
{
	struct fact file = read_text(fs, "/boot/grub", name);

	return absent(file) ? read_text(fs, "/boot/grub2", name) : file;
}

/* GRUB reads grubenv and grub.cfg. /etc/default/grub has no effect until update-grub has run. */
struct fact collect_next_boot(const struct fs *fs, const strings *releases)
{
	struct fact state = read_grub(fs, "grubenv");
	strings menu = text_split(read_grub(fs, "grub.cfg").text, "\n");
	const char *entry = parse_field(state, "next_entry", '=').text, *release;

	if (!entry || !*entry)
		entry = menu.len ? default_entry(&menu) : "${saved_entry}";
	if (text_has(entry, "saved_entry"))
		entry = parse_field(state, "saved_entry", '=').text;
	if (!entry || !*entry || text_starts(entry, "gnulinux-simple"))
		entry = unread(state) ? NULL : "0";
	release = release_in(entry, releases);
	if (!release)
		release = numbered_entry(&menu, entry, releases);
	return release ? fact_text(release) : (struct fact){ 0 };
}
