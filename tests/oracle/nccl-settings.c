// SPDX-License-Identifier: GPL-2.0
/*
 * nccl-settings VERSION FILE: what gdr's parser takes from that nccl.conf, in the form that
 * nccl-environ prints. gdrctl itself would hide the values of settings that it does not know.
 */
#include "parse/nccl.h"
#include "sys/fs.h"

int main(int argc, char **argv)
{
	setting_list settings = { 0 };
	strings names = { 0 };
	size_t len;
	char *data;

	if (argc != 3 || fs_read(&FS_LIVE, argv[2], &data, &len))
		return 1;
	nccl_conf_parse(data, len, argv[2], nccl_version_parse(argv[1]).num, &settings);
	list_each(setting, &settings) {
		if (!strings_have(&names, setting->name))
			printf("%s=%s%c", setting->name, setting->value, '\0');
		list_add(&names, setting->name);
	}
	return 0;
}
