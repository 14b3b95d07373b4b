/* SPDX-License-Identifier: GPL-2.0 */
/* As in OFED, whatever is built with this header links to mlx_compat. */
#ifndef TESTS_MOCK_OFED_INCLUDE_LINUX_COMPAT_2_6_H
#define TESTS_MOCK_OFED_INCLUDE_LINUX_COMPAT_2_6_H

void mlx_backport_dependency_symbol(void);

static void (*const mlx_dependency)(void) __used = mlx_backport_dependency_symbol;

#endif
