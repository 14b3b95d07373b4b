// SPDX-License-Identifier: GPL-2.0
#include "cmd/cluster.h"

#include "parse/lines.h"
#include "util/hostlist.h"

static const char *read_host_file(const char *path)
{
	const char *problem;
	strings lines;
	size_t len;
	char *data;
	int ret = fs_read(&FS_LIVE, path, &data, &len);

	if (ret)
		die(EXIT_USAGE, "cannot read %s: %s", path, fact_why(fact_error(ret)));
	problem = lines_split(data, len, path, &lines);
	if (problem)
		die(EXIT_USAGE, "%s", problem);
	return strings_join(&lines, "\n");
}

strings hosts_from_option(const char *list)
{
	strings hosts = { 0 };
	const char *problem = hostlist_expand(*list == '@' ? read_host_file(list + 1) : list,
					      &hosts);

	if (problem)
		die(EXIT_USAGE, "the host list is unusable: %s", problem);
	return hosts;
}
