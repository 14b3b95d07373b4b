/* SPDX-License-Identifier: GPL-2.0 */
/* Parsers for files in /sys and /proc. Each returns its input unchanged if that is not known. */
#ifndef PARSE_SYSFS_H
#define PARSE_SYSFS_H

#include "model/node.h"

/* Decimal, or hexadecimal after 0x. */
struct fact parse_number(struct fact file);
struct fact parse_hex(struct fact file);
/* One word of letters, digits, "_" and "-". */
struct fact parse_word(struct fact file);
/* "4: ACTIVE" */
struct fact parse_numbered(struct fact file);
/* "400 Gb/sec (4X NDR)" or "32.0 GT/s PCIe", times 1000 */
struct fact parse_thousandths(struct fact file, const char *unit);
/* The value on the line that is @key, optional blanks, @separator and the value. */
struct fact parse_field(struct fact file, const char *key, char separator);
/* The same from os-release, without its quotes. */
struct fact parse_os_release(struct fact file, const char *key);
/* The TOTAL_ERR line of an AER counter file. */
struct fact parse_total(struct fact file);
void parse_resource(struct fact file, struct fact bar_bytes[6]);
/* From the same file: which BAR holds @address, or -1. */
int parse_bar_at(struct fact file, uint64_t address);
void parse_memlock(struct fact limits, struct process *process);
struct gpu_driver parse_nvidia_version(struct fact file);

#endif
