// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

void mlx_backport_dependency_symbol(void)
{
}
EXPORT_SYMBOL_GPL(mlx_backport_dependency_symbol);

MODULE_DESCRIPTION("gdr test: OFED's backports");
MODULE_LICENSE("GPL");
