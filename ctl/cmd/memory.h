/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose the memory and the library for a transfer. */
#ifndef CMD_MEMORY_H
#define CMD_MEMORY_H

#include "cmd/common.h"
#include "mem/buffer.h"

/* --mmap, --dmabuf-fd, their offsets, and --memory-plugin; --via. */
extern const struct option_spec memory_options[], via_option[];

/* NULL if the user brings no memory. Exits if it cannot be used. */
const struct memory_source *memory_source_option(void);
enum via via_option_value(void);

/*
 * Returns a copy of @cli in which the device that the user's file belongs to is named with --gpu,
 * unless the user named a device.
 */
struct invocation with_memory_device(const struct invocation *cli);
/* The GPUs that the operands name, or else --gpu. The user's memory is taken to be theirs. */
routes named_gpus(const struct invocation *cli, const struct evidence *evidence);

#endif
