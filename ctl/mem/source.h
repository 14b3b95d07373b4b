/* SPDX-License-Identifier: GPL-2.0 */
/* Opens the memory that a user brings. Each function gives NULL, or what is wrong. */
#ifndef MEM_SOURCE_H
#define MEM_SOURCE_H

#include "mem/buffer.h"

/* A file to map, an inherited dma-buf, or both of them for the same memory. */
struct given_memory {
	const char *file; /* may be NULL */
	int64_t file_offset;
	int64_t dmabuf, dmabuf_offset; /* -1 for no descriptor */
};

const char *source_open_given(struct memory_source *source, const struct given_memory *given);
const char *source_open_plugin(struct memory_source *source, const char *library);

/* Why that memory cannot be registered by peermem or by dma-buf; NULL if it can be tried. */
static inline const char *source_lacks(const struct memory_source *source, enum memory method)
{
	if (method == MEMORY_PEERMEM && !source->has_address)
		return fmt("%s %s", source->name,
			   source->has_dmabuf ? "gives no address for a peer-memory client" :
						"is ordinary host memory, which no peer-memory "
						"client is asked about");
	if (method == MEMORY_DMABUF && !source->has_dmabuf)
		return source->is_fixed ? fmt("%s is not a dma-buf; give one with --dmabuf-fd, or "
					      "use --memory-plugin",
					      source->name) :
					  fmt("%s has no export_dmabuf()", source->name);
	return NULL;
}

/*
 * Device memory is what the kernel cannot pin, so that only a client can register it. Returns NULL,
 * or why the kind is unknown.
 */
const char *classify_address(uint64_t address, bool *is_device_memory);

#endif
