/* SPDX-License-Identifier: GPL-2.0 */
/*
 * acme.ko: an accelerator driver that has nothing to do with CUDA. Its memory is BAR 0 of the lab's
 * display, which it offers as a peer-memory client and as a dma-buf exporter.
 *
 * One lock guards a buffer: the reservation lock, which all of its dma-bufs share.
 */
#ifndef TESTS_MOCK_KMOD_ACME_ACME_H
#define TESTS_MOCK_KMOD_ACME_ACME_H

#include <compat.h>
#include <linux/dma-resv.h>
#include <linux/kref.h>
#include <linux/pci.h>

/* The parameter "bug" plants one of these. device.c has their names. */
enum acme_bug {
	NO_BUG,
	BUG_WRONG_OFFSET, /* the client maps from the buffer's start; the exporter a page further on
			   */
	BUG_SHORT_MAPPING, /* the last page is left out */
	BUG_LEAKED_MAPPING, /* dma_unmap_resource() is never called */
	BUG_LEAK_AT_EXIT, /* it is not called for a process that is being killed */
	BUG_UNMAPPED, /* the BAR's physical address is handed out, without asking the DMA API */
	BUG_SYSTEM_MEMORY, /* system memory is mapped instead of the BAR */
	BUG_NO_REVOCATION, /* neither the peer-memory core nor an importer is told of a revocation
			    */
	BUG_USE_AFTER_FREE, /* closing the file gives the memory away, and tells nobody */
	BUG_FREE_AT_EXIT, /* the same, but only for a process that is being killed */
	BUG_SILENT_MOVE, /* importers are not told of a move */
	BUG_MOVE_LOSES_DATA, /* a move does not copy */
	BUG_MOVES_PINNED, /* a move ignores pins */
};

extern enum acme_bug acme_bug;

/* Its memory stays taken while its file, a peer's region or a dma-buf refers to it. */
struct acme_buffer {
	struct kref users;
	struct dma_resv resv;
	u64 offset, bytes; /* in the BAR; @bytes is 0 until the first mmap() */
	bool owns_memory, revoked;
	bool cpu_mapped; /* it then never moves */
	int nr_pins, nr_revocable_pins;
	struct list_head exports, claims;
};

/* A part of the BAR, as one NIC addresses it. */
struct acme_mapping {
	struct device *nic;
	enum acme_bug bug; /* the one that was planted when it was made */
	dma_addr_t address;
	size_t bytes;
	void *system_memory;
};

/* bar.c */
int acme_bar_start(struct pci_dev *pdev);
/* Returns an offset, or -errno. */
long acme_bar_allocate(u64 bytes);
void acme_bar_free(u64 offset, u64 bytes);
void *acme_bar_pointer(u64 offset);
int acme_bar_mmap(struct vm_area_struct *vma, u64 offset);
int acme_bar_map(struct acme_mapping *mapping, struct device *nic, u64 offset, size_t bytes);
void acme_bar_unmap(const struct acme_mapping *mapping);

/* buffer.c */
extern const struct file_operations acme_file_ops;
void acme_buffer_put(struct acme_buffer *buffer);
int acme_buffer_mmap(struct acme_buffer *buffer, struct vm_area_struct *vma);

/* export.c. The second needs the buffer's lock. */
long acme_export(struct acme_buffer *buffer);
void acme_invalidate_exports(struct acme_buffer *buffer);

/* peer.c */
int acme_peer_start(void);
void acme_peer_stop(void);
void acme_invalidate_claims(struct acme_buffer *buffer);

#endif
