// SPDX-License-Identifier: GPL-2.0
#include <linux/security.h>

int probe(void)
{
	return security_locked_down(LOCKDOWN_KPROBES);
}
