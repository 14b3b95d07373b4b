/* SPDX-License-Identifier: GPL-2.0 */
/* modprobe's configuration, read as modprobe reads it. */
#ifndef PARSE_MODPROBE_H
#define PARSE_MODPROBE_H

#include "model/modules.h"

void modprobe_parse(const char *text, const char *file, modprobe_lines *lines);
/* The same from the kernel's command line. */
void modprobe_parse_cmdline(const char *text, modprobe_lines *lines);

#endif
