/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each gdr_query_*() fills the results of a uapi struct whose other bytes are zero. The ioctls
 * and debugfs both go through them, so the two cannot disagree.
 *
 * Each lock's comment says where it comes in the order. None is held across a call into a
 * device's driver.
 */
#ifndef GDR_H
#define GDR_H

#include <linux/types.h>
#include <uapi/gdr.h>

struct dentry;
struct gdr_channel;
struct gdr_stream;
struct ib_device;
struct module;
struct pci_dev;

int gdr_stack_check(void);

int gdr_chardev_init(void);
void gdr_chardev_exit(void);

void gdr_debugfs_init(void);
void gdr_debugfs_publish(void);
void gdr_debugfs_exit(void);
struct dentry *gdr_debugfs_add_device(u32 index);

struct gdr_device;

/* @add_file makes a device's debugfs file, which goes when the device does. */
int gdr_rdma_init(struct dentry *(*add_file)(u32 index));
void gdr_rdma_exit(void);
struct ib_device *gdr_device_get(u32 index, struct gdr_device **ref);
void gdr_device_put(struct gdr_device *ref);
int gdr_query_device(struct gdr_device_args *args);
int gdr_query_port(struct gdr_port_args *args);
int gdr_query_gid(struct gdr_gid_args *args);
int gdr_query_region(struct gdr_region_args *args);

int gdr_modules_init(void);
void gdr_modules_exit(void);

extern struct gdr_channel gdr_event_channel, gdr_call_channel;

void gdr_event_publish(struct gdr_event *event, struct ib_device *ibdev);
void gdr_event_module(const char *name, u32 kind, bool peer_memory);

void gdr_trace_init(void);
void gdr_trace_exit(void);
int gdr_trace_permitted(void);
int gdr_trace_join(struct gdr_stream *stream);
void gdr_trace_leave(void);
void gdr_trace_module(const struct module *mod, bool live);
void gdr_query_trace(const struct gdr_stream *stream, struct gdr_trace_args *args);
int gdr_request_probe(struct gdr_probe_args *args);
int gdr_query_client(struct gdr_client_args *args);
int gdr_query_callbacks(struct gdr_callbacks_args *args);
int gdr_request_own_mapping(const struct gdr_stream *stream, struct gdr_own_mapping_args *args);
void gdr_own_mapping_forget(const struct gdr_stream *stream);

int gdr_dmabuf_init(void);
void gdr_dmabuf_exit(void);
int gdr_request_dmabuf(struct gdr_dmabuf_args *args);

bool gdr_peermem_note(struct module *mod, unsigned long action);
int gdr_query_peermem(struct gdr_peermem_args *args);

struct gdr_pci_addr gdr_pci_addr(struct pci_dev *pdev);
struct pci_dev *gdr_pci_get(const struct gdr_pci_addr *addr);
int gdr_pci_with_tree(struct pci_dev *a, struct pci_dev *b,
		      int (*fn)(struct pci_dev *a, struct pci_dev *b, void *data), void *data);
void gdr_pci_read_hop(struct pci_dev *pdev, struct gdr_pci_hop *hop);
int gdr_query_pci(struct gdr_pci_args *args);
int gdr_query_p2p(struct gdr_p2p_args *args);

#endif
