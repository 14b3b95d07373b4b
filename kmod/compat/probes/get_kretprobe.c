// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

struct kretprobe *probe(struct kretprobe_instance *ri)
{
	return get_kretprobe(ri);
}
