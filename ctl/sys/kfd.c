// SPDX-License-Identifier: GPL-2.0
#include "sys/kfd.h"

#include <unistd.h>

#include "sys/fs.h"

#define KFD "/sys/class/kfd/kfd"

/* The number after @key in a file; -1 if there is none. */
static long long read_value(const char *path, const char *key)
{
	char *text, *at;

	if (fs_read(&FS_LIVE, path, &text, NULL) || !(at = strstr(text, key)))
		return -1;
	return strtoll(at + strlen(key), NULL, 10);
}

static bool has_other_user(long long gpu_id)
{
	strings pids = { 0 };

	fs_list(&FS_LIVE, KFD "/proc", &pids);
	list_each(pid, &pids)
		if (strtol(pid, NULL, 10) != getpid() &&
		    read_value(fmt(KFD "/proc/%s/vram_%lld", pid, gpu_id), "") > 0)
			return true;
	return false;
}

/* A location is a PCI bus and devfn. Each partition of a GPU has its number as the function. */
bool kfd_gpu_in_use(unsigned int domain, unsigned int bus, unsigned int slot)
{
	strings nodes = { 0 };

	fs_list(&FS_LIVE, KFD "/topology/nodes", &nodes);
	list_each(node, &nodes) {
		const char *properties = fmt(KFD "/topology/nodes/%s/properties", node);

		if (read_value(properties, "\nlocation_id ") >> 3 == (bus << 5 | slot) &&
		    read_value(properties, "\ndomain ") == domain &&
		    has_other_user(read_value(fmt(KFD "/topology/nodes/%s/gpu_id", node), "")))
			return true;
	}
	return false;
}
