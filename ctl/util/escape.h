/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps text from the node or a peer from acting on a terminal or in a shell. */
#ifndef UTIL_ESCAPE_H
#define UTIL_ESCAPE_H

#include <locale.h>
#include <stdarg.h>

#include "util/pool.h"

/* Visible UTF-8 characters as they are, and every other byte as \xNN. */
const char *text_safe(const char *text);
/*
 * A line to paste into a shell. Each %s is quoted, so that it is text whatever it holds. The only
 * other conversion is %d.
 */
const char *shell_line(const char *format, ...) PRINTF_LIKE(1);
const char *shell_vline(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
/* For uselocale(). gdrctl otherwise stays in the C locale, where every byte is a character. */
locale_t utf8_locale(void);

#endif
