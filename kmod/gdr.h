/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each gdr_query_*() fills the results of a uapi struct whose other bytes are zero. The ioctls
 * and debugfs both go through them, so the two cannot disagree.
 *
 * No lock of this module is held while another of its locks is taken, or across a call into a
 * device's driver.
 */
#ifndef GDR_H
#define GDR_H

#include <linux/types.h>
#include <uapi/gdr.h>

struct dentry;
struct ib_device;
struct pci_dev;

int gdr_query_version(struct gdr_version_args *args);

int gdr_chardev_init(void);
void gdr_chardev_exit(void);

void gdr_debugfs_init(void);
void gdr_debugfs_publish(void);
void gdr_debugfs_exit(void);
struct dentry *gdr_debugfs_add_device(u32 index);

struct gdr_device;

int gdr_rdma_init(void);
void gdr_rdma_exit(void);
struct ib_device *gdr_device_get(u32 index, struct gdr_device **ref);
void gdr_device_put(struct gdr_device *ref);
int gdr_query_device(struct gdr_device_args *args);
int gdr_query_port(struct gdr_port_args *args);
int gdr_query_gid(struct gdr_gid_args *args);

int gdr_peermem_init(void);
void gdr_peermem_exit(void);
int gdr_query_peermem(struct gdr_peermem_args *args);

struct gdr_pci_addr gdr_pci_addr(struct pci_dev *pdev);
struct pci_dev *gdr_pci_get(const struct gdr_pci_addr *addr);
int gdr_pci_with_tree(struct pci_dev *a, struct pci_dev *b,
		      int (*fn)(struct pci_dev *a, struct pci_dev *b, void *data), void *data);
void gdr_pci_read_hop(struct pci_dev *pdev, struct gdr_pci_hop *hop);
int gdr_query_pci(struct gdr_pci_args *args);
int gdr_query_p2p(struct gdr_p2p_args *args);

#endif
