// SPDX-License-Identifier: GPL-2.0
/*
 * spoil each ROOT        damages each file and folder of a sysroot in each way, and restores it
 * spoil deciding ROOT    the same without the slow checks, when only the verdicts matter
 * spoil vanish ROOT DIR  takes DIR away after the first file has been read, the second, and so on
 * Each output line has the kind of damage, the path, and the RDMA, GPUDirect and storage verdicts.
 */
#include <fcntl.h>
#include <ftw.h>
#include <linux/capability.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "properties.h"

#define HANG_S 60

static const char *root, *aside, *doomed;
static long closes_left;
static strings paths;
static FILE *report_file;

/* The linker sends the collectors' calls here. */
int __real_close(int fd);
int __wrap_close(int fd);
int __wrap_close(int fd)
{
	if (closes_left && !--closes_left)
		MUST(!rename(doomed, aside), "%s cannot be moved", doomed);
	return __real_close(fd);
}

static int write_file(const char *path, size_t len)
{
	FILE *file = fopen(path, "we");

	for (size_t i = 0; file && i < len; i++)
		fputc((int)(random() & 255), file);
	return file ? fclose(file) : -1;
}

static int remove_it(const char *path)
{
	return 0;
}

static int empty_it(const char *path)
{
	return write_file(path, 0);
}

/* Keeps the length, so that config space is not refused for its length alone. */
static int garble_it(const char *path)
{
	struct stat st;

	return stat(aside, &st) || write_file(path, MAX(st.st_size, 8));
}

static int deny_it(const char *path)
{
	struct stat st;

	return lstat(aside, &st) ||
	       (S_ISDIR(st.st_mode) ? mkdir(path, 0) : mknod(path, S_IFREG, 0));
}

static int make_fifo(const char *path)
{
	return mkfifo(path, 0600);
}

static int make_loop(const char *path)
{
	return symlink(text_basename(path), path);
}

/* The link leads to the original, so following it out of the sysroot would show. */
static int lead_outside(const char *path)
{
	return symlink(aside, path);
}

static const struct way_to_spoil {
	const char *name;
	int (*put)(const char *path);
	bool files_only;
} ways[] = {
	{ "remove", remove_it },     { "empty", empty_it, true }, { "garble", garble_it, true },
	{ "deny", deny_it },	     { "fifo", make_fifo },	  { "loop", make_loop },
	{ "outside", lead_outside },
};

static void try(const char *way, const char *path, bool thorough)
{
	struct pool_mark mark = pool_mark();
	struct verdicts verdicts;
	const struct node *node;

	fprintf(report_file, "%s %s ", way, path + strlen(root) + 1);
	fflush(report_file);
	alarm(HANG_S);
	node = collect_all(root);
	verdicts = verdicts_of(node);
	if (thorough) {
		render_all(node);
		check_properties(node);
	}
	fprintf(report_file, "%s %s %s\n", verdict_name(verdicts.rdma),
		verdict_name(verdicts.gpudirect), verdict_name(verdicts.storage));
	pool_release(mark);
}

static void spoil(const char *path, bool thorough)
{
	struct stat st;

	MUST(!lstat(path, &st) && !rename(path, aside), "%s cannot be moved", path);
	for (const struct way_to_spoil *way = ways; way < ways + ARRAY_SIZE(ways); way++) {
		if (way->files_only && !S_ISREG(st.st_mode))
			continue;
		MUST(!way->put(path), "%s %s failed", way->name, path);
		try(way->name, path, thorough);
		remove(path);
	}
	MUST(!rename(aside, path), "%s cannot be put back", path);
}

static void vanish(void)
{
	for (long count = 1; !closes_left; count++) {
		closes_left = count;
		try("vanish", doomed, true);
		MUST(closes_left || !rename(aside, doomed), "%s cannot be put back", doomed);
	}
	closes_left = 0;
}

static int note_path(const char *path, const struct stat *st, int type, struct FTW *place)
{
	if (place->level)
		list_add(&paths, fmt("%s", path));
	return 0;
}

int main(int argc, char **argv)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = { 0 };

	MUST(argc > 2, "see the top of spoil.c");
	root = argv[2];
	aside = fmt("%s.aside", root);
	report_file = fdopen(dup(STDOUT_FILENO), "w");
	/* Otherwise root could still read the denied files. */
	MUST(!syscall(SYS_capset, &header, none) && freopen("/dev/null", "w", stdout), "cannot "
										       "start");
	if (argc > 3) {
		doomed = fmt("%s/%s", root, argv[3]);
		vanish();
	} else {
		nftw(root, note_path, 64, FTW_PHYS);
		strings_sort(&paths);
		list_each(path, &paths)
			spoil(path, text_is(argv[1], "each"));
	}
	return fclose(report_file);
}
