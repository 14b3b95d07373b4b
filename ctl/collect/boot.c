// SPDX-License-Identifier: GPL-2.0
/* Which kernels can be booted, and which of them the boot loader is set to. */
#include "collect/boot.h"

bool kernel_has_image(const struct fs *fs, const char *release)
{
	return fs_exists(fs, fmt("/boot/vmlinuz-%s", release)) ||
	       fs_exists(fs, fmt("/boot/Image-%s", release)) ||
	       fs_exists(fs, fmt("/lib/modules/%s/vmlinuz", release));
}

/* A removed kernel often leaves its folder behind. A diskless node has no images at all. */
strings collect_releases(const struct fs *fs)
{
	strings all, bootable = { 0 }, indexed = { 0 };

	read_dir(fs, "/lib/modules", &all);
	list_each(release, &all) {
		if (kernel_has_image(fs, release))
			list_add(&bootable, release);
		if (fs_exists(fs, fmt("/lib/modules/%s/modules.dep", release)))
			list_add(&indexed, release);
	}
	return bootable.len ? bootable : indexed;
}

/* The longest, since 6.1.0-1 is a part of 6.1.0-10. */
static const char *release_in(const char *text, const strings *releases)
{
	const char *found = NULL;

	list_each(release, releases)
		if (text_has(text, release) && (!found || strlen(release) > strlen(found)))
			found = release;
	return found;
}

static const char *first_in_menu(struct fact menu, const strings *releases)
{
	strings lines = text_split(menu.text, "\n");

	list_each(line, &lines)
		if (text_starts(text_trim(line), "linux") && release_in(line, releases))
			return release_in(line, releases);
	return NULL;
}

static struct fact read_grub(const struct fs *fs, const char *name)
{
	struct fact file = read_text(fs, "/boot/grub", name);

	return absent(file) ? read_text(fs, "/boot/grub2", name) : file;
}

struct fact collect_next_boot(const struct fs *fs, const strings *releases)
{
	struct fact state = read_grub(fs, "grubenv");
	struct fact entry = parse_field(state, "next_entry", '=');
	const char *release;

	if (!known(entry) || !*entry.text)
		entry = parse_os_release(read_text(fs, "/etc/default", "grub"), "GRUB_DEFAULT");
	if (text_is(entry.text, "saved"))
		entry = parse_field(state, "saved_entry", '=');
	release = release_in(entry.text, releases);
	/* The first entry is the default. Any other that is named by its number is not followed. */
	if (!release && !unread(entry) &&
	    (!known(entry) || !*entry.text || text_is(entry.text, "0") ||
	     text_starts(entry.text, "gnulinux-simple")))
		release = first_in_menu(read_grub(fs, "grub.cfg"), releases);
	return release ? fact_text(release) : (struct fact){ 0 };
}
