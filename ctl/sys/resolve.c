// SPDX-License-Identifier: GPL-2.0
/* Paths without links, on the live system or inside a sysroot. */
#include <errno.h>
#include <limits.h>

#include "sys/fs.h"

#define LINKS_MAX 40

int fs_resolve(const struct fs *fs, const char *path, const char **real)
{
	const char *done = "";
	int links = 0;

	if (strlen(path) >= PATH_MAX)
		return -ENAMETOOLONG;
	while (*(path += strspn(path, "/"))) {
		const char *part = text_copy(path, strcspn(path, "/")),
			   *next = fmt("%s/%s", done, part);
		char *target;

		path += strlen(part);
		if (text_is(part, ".."))
			done = *done ? text_copy(done, strrchr(done, '/') - done) : done;
		else if (text_is(part, "."))
			continue;
		else if (fs_readlink(fs, next, &target))
			done = next;
		else if (++links > LINKS_MAX)
			return -ELOOP;
		else {
			done = *target == '/' ? "" : done;
			path = fmt("%s/%s", target, path);
		}
	}
	*real = *done ? done : "/";
	return 0;
}
