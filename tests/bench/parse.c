// SPDX-License-Identifier: GPL-2.0
/* parse-speed FILE...: parses each file with jansson, as a lower bound for fleet compare. */
#include <jansson.h>

#include "sys/fs.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct pool_mark mark = pool_mark();
		json_t *json;
		size_t len;
		char *data;

		json = fs_read(&FS_LIVE, argv[i], &data, &len) ? NULL :
								 json_loadb(data, len, 0, NULL);
		if (!json)
			return 1;
		json_decref(json);
		pool_release(mark);
	}
	return 0;
}
