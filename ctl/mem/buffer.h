/* SPDX-License-Identifier: GPL-2.0 */
/* Memory to transfer from and to, of any kind. Failures give -errno and fill the fault. */
#ifndef MEM_BUFFER_H
#define MEM_BUFFER_H

#include "mem/pattern.h"

struct buffer_spec {
	enum memory memory;
	const char *gpu; /* its PCI address */
	bool copied_only; /* no device but the GPU will touch it */
	bool for_drive; /* direct I/O will use it */
	bool local_only; /* register it so that no peer can reach it */
	bool data_direct; /* register it with a ConnectX-8's DMA function */
	bool pcie_mapping; /* export through BAR1 even where there is a coherent link */
	bool vmm; /* from CUDA's virtual memory management instead of cuMemAlloc */
};

struct buffer {
	const struct memory_ops *ops; /* NULL until allocated */
	struct buffer_spec spec;
	size_t bytes;
	uint64_t address; /* for work requests */
	void *host; /* NULL where the CPU cannot touch it */
	int dmabuf; /* a descriptor, for MEMORY_DMABUF */
	void *private;
};

/* One table for each kind of memory. */
struct memory_ops {
	int (*alloc)(struct buffer *buffer, struct fault *fault);
	void (*free)(struct buffer *buffer);
	/* Optional: lets other libraries use it from the calling thread. */
	int (*attach)(struct buffer *buffer, struct fault *fault);
	/* For memory without @host. On return the NIC, or the CPU, sees all of the data. */
	int (*write)(struct buffer *buffer, size_t offset, const void *data, size_t bytes,
		     struct fault *fault);
	int (*read)(struct buffer *buffer, size_t offset, void *data, size_t bytes,
		    struct fault *fault);
};

extern const struct memory_ops host_memory, p2p_memory;

/* Why no memory can be had from this GPU of the live node, or NULL. */
const char *gpu_untestable(const struct route *route);

int buffer_alloc(struct buffer *buffer, const struct buffer_spec *spec, size_t bytes,
		 struct fault *fault);
/* Takes a zeroed buffer too. */
void buffer_free(struct buffer *buffer);
int buffer_attach(struct buffer *buffer, struct fault *fault);
/* These copy to and from its start. */
int buffer_write(struct buffer *buffer, const void *data, size_t bytes, struct fault *fault);
int buffer_read(struct buffer *buffer, void *data, size_t bytes, struct fault *fault);
/* The stream starts at @offset. */
int buffer_fill(struct buffer *buffer, size_t offset, size_t bytes, struct pattern pattern,
		struct fault *fault);
int buffer_check(struct buffer *buffer, size_t offset, size_t bytes, uint32_t stream,
		 struct fault *fault);

/* The PCI address of the GPU that CUDA numbers @ordinal. */
int cuda_find_gpu(int ordinal, const char **bdf, struct fault *fault);

/* Pins @host, where CUDA can, for fast copies to and from @buffer until that is freed. */
void cuda_pin_host(struct buffer *buffer, const struct buffer *host);

#endif
