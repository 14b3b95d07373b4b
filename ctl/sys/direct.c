// SPDX-License-Identifier: GPL-2.0
#include "sys/direct.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Headers from before Linux 6.1 have neither the bit nor the field. */
#define MASK_DIOALIGN 0x2000U
#define DIO_OFFSET_ALIGN_AT 0x9c
#define ENTRIES_TRIED 64

bool direct_io_honoured(int fd)
{
	struct statx st;
	uint32_t alignment;

	if (statx(fd, "", AT_EMPTY_PATH, MASK_DIOALIGN, &st) || !(st.stx_mask & MASK_DIOALIGN))
		return true;
	memcpy(&alignment, (char *)&st + DIO_OFFSET_ALIGN_AT, sizeof(alignment));
	return alignment;
}

static int probe_file(int dir, const char *name)
{
	struct stat st;
	int fd, honoured;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) || !S_ISREG(st.st_mode))
		return -ENOENT;
	fd = openat(dir, name, O_RDONLY | O_DIRECT | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return errno == EINVAL ? 0 : -errno;
	honoured = direct_io_honoured(fd);
	close(fd);
	return honoured;
}

int direct_io_probe(const char *path)
{
	DIR *dir = opendir(path);
	const struct dirent *entry;
	int ret = -ENOENT;

	if (!dir)
		return probe_file(AT_FDCWD, path);
	for (int n = 0; ret < 0 && n < ENTRIES_TRIED && (entry = readdir(dir)); n++)
		ret = probe_file(dirfd(dir), entry->d_name);
	closedir(dir);
	return ret;
}
