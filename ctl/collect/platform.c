// SPDX-License-Identifier: GPL-2.0
/* Facts about the host that a few rules need: memory, CPUs, signing and the kernel log. */
#include <errno.h>

#include "collect/sources.h"

static struct fact meminfo_kib(struct fact meminfo, const char *key)
{
	struct fact value = parse_field(meminfo, key, ':');

	return known(value) ?
		       parse_number(fact_text(text_copy(value.text, strcspn(value.text, " ")))) :
		       value;
}

static void take_log_line(char *line, void *data)
{
	const size_t kept_max = 16;
	struct log_capture capture;
	strings *found = data;

	for (size_t i = 0; i < nr_kernel_signatures; i++)
		if (found[i].len < kept_max && log_matches(&kernel_signatures[i], line, &capture))
			strings_add_once(&found[i], text_copy(capture.text, capture.len));
}

void collect_platform(const struct fs *fs, struct node *node)
{
	struct fact meminfo = read_text(fs, "/proc", "meminfo");
	struct host *host = &node->host;
	int ret = fs_each_kernel_message(fs, take_log_line, host->log);
	char *target;

	host->log_read = ret ? fact_error(ret) : fact_num(1);
	host->cmdline = read_text(fs, "/proc", "cmdline");
	host->cma_total_kib = meminfo_kib(meminfo, "CmaTotal");
	host->cma_free_kib = meminfo_kib(meminfo, "CmaFree");
	host->governor = read_text(fs, "/sys/devices/system/cpu/cpu0/cpufreq", "scaling_governor");
	host->signatures_enforced =
		text_is(read_text(fs, "/sys/module/module/parameters", "sig_enforce").text, "Y") ||
		text_has(read_text(fs, "/sys/kernel/security", "lockdown").text, "[integrity]") ||
		text_has(read_text(fs, "/sys/kernel/security", "lockdown").text,
			 "[confidentiality]");
	if (!fs_readlink(fs, "/usr/src/ofa_kernel/default", &target) &&
	    (!text_starts(target, "/etc/alternatives/") || !fs_readlink(fs, target, &target)))
		host->ofed_default = fact_text(target);
}
