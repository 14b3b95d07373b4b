/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of a memory plug-in: a shared library that lets gdrctl test a device's memory.
 * It is installed as <gdr/memory_plugin.h>. Define gdr_memory_plugin, build with -shared -fPIC, and
 * pass the library to --memory-plugin.
 *
 * gdrctl loads the library once, and then forks for each test. So open the device in allocate(),
 * and not in a constructor. Calls for different buffers may come from several threads at once. Take
 * any settings from the environment, and print only to standard error.
 *
 * The suites need one buffer of 4 MiB, and use up to five at once if there is room. Only the cases
 * "latency" and "largest" ask for more.
 *
 * A function returns 0 or -errno, and may explain a failure in the buffer's @error. -EOPNOTSUPP
 * means that the device lacks the feature: the test is then skipped, and does not fail.
 */
#ifndef GDR_MEMORY_PLUGIN_H
#define GDR_MEMORY_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add members at the end of these structs, and still load older plug-ins. */
#define GDR_MEMORY_PLUGIN_VERSION 1

/* gdrctl owns this. It stays at one address from allocate() to free(). */
struct gdr_buffer {
	/* Set by gdrctl. */
	const char *device; /* a PCI address such as "0000:03:00.0"; NULL if the user named none */
	size_t bytes; /* a multiple of 64 KiB */

	/*
	 * Set by allocate(). @address is for ibv_reg_mr(), and is 0 without a peer-memory client.
	 * The CPU need not be able to use it.
	 */
	uint64_t address;
	void *private_data; /* the plug-in's own */

	char error[256];
};

struct gdr_memory_plugin {
	uint32_t version; /* GDR_MEMORY_PLUGIN_VERSION */

	/*
	 * The memory must begin at a boundary of the CPU's pages. It may be larger than @bytes, but
	 * leave @bytes as it is. free() is not called if this fails.
	 */
	int (*allocate)(struct gdr_buffer *buffer);
	/* A NIC may still have the memory registered: that is one of the tests. */
	void (*free)(struct gdr_buffer *buffer);

	/*
	 * These copy as the device sees its memory, and never through a NIC's mapping. When write()
	 * returns, a NIC must see the data. read() must see all that a NIC has finished writing.
	 */
	int (*read)(struct gdr_buffer *buffer, size_t offset, void *data, size_t bytes);
	int (*write)(struct gdr_buffer *buffer, size_t offset, const void *data, size_t bytes);

	/* The rest may be NULL. */

	/*
	 * Gives a new descriptor of a dma-buf that holds the whole buffer, and where in that
	 * dma-buf the buffer begins. It is called at most once for a buffer, and gdrctl closes
	 * the descriptor.
	 */
	int (*export_dmabuf)(struct gdr_buffer *buffer, int *fd, uint64_t *offset);
	/*
	 * Takes the buffer from its dma-buf's importers for good, and returns when they have let
	 * go. read(), write() and free() must still work. Returns -EBUSY if a pin prevents it.
	 */
	int (*revoke)(struct gdr_buffer *buffer);
	/*
	 * Moves the buffer, with its data, to other memory, and returns when that is done. @address
	 * stays the same. Returns -EBUSY if a pin prevents it.
	 */
	int (*move)(struct gdr_buffer *buffer);
};

extern const struct gdr_memory_plugin gdr_memory_plugin __attribute__((visibility("default")));

#ifdef __cplusplus
}
#endif

#endif
