/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CMD_REPORT_H
#define CMD_REPORT_H

#include "cmd/options.h"

extern const struct command report_command;

#endif
