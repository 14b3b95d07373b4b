/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/gdr. No request changes a device.
 *
 * Each ioctl takes a struct that begins with @size and @flags. Zero it, set @size to the
 * struct's size as you compiled it, and fill the fields marked "in"; the rest are results.
 * On return @size is the number of bytes that the module wrote, so a caller can tell which
 * fields an older module left alone. Structs grow only at the end, and zero in a new field
 * selects the old behaviour. Layouts are the same for 32-bit and 64-bit callers. Strings end
 * in NUL. Treat an enum value that you do not know as unknown.
 *
 * Errors common to all requests:
 *   ENOTTY  no such request
 *   EINVAL  @size is below the struct's first version, or @flags has an unknown bit
 *   E2BIG   @size is above GDR_ARGS_SIZE_MAX, or a byte that the module does not know is set
 *   EFAULT  bad pointer
 *   ENODEV  no such device, or it belongs to another network namespace
 */
#ifndef _UAPI_GDR_H
#define _UAPI_GDR_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define GDR_ABI_VERSION 4
#define GDR_ARGS_SIZE_MAX 4096
#define GDR_NAME_MAX 64
#define GDR_IFNAME_MAX 16

/* _IO, because _IOWR would change the number whenever a struct grows. */
#define GDR_IOC_TYPE 0xd7
#define GDR_IOC_VERSION _IO(GDR_IOC_TYPE, 0x00)
#define GDR_IOC_P2P _IO(GDR_IOC_TYPE, 0x01)
#define GDR_IOC_PCI _IO(GDR_IOC_TYPE, 0x02)
#define GDR_IOC_DEVICE _IO(GDR_IOC_TYPE, 0x03)
#define GDR_IOC_PORT _IO(GDR_IOC_TYPE, 0x04)
#define GDR_IOC_GID _IO(GDR_IOC_TYPE, 0x05)
#define GDR_IOC_PEERMEM _IO(GDR_IOC_TYPE, 0x06)
#define GDR_IOC_EVENTS _IO(GDR_IOC_TYPE, 0x07)
#define GDR_IOC_TRACE _IO(GDR_IOC_TYPE, 0x08)
#define GDR_IOC_PROBE _IO(GDR_IOC_TYPE, 0x09)
#define GDR_IOC_CLIENT _IO(GDR_IOC_TYPE, 0x0a)
#define GDR_IOC_DMABUF _IO(GDR_IOC_TYPE, 0x0b)
#define GDR_IOC_REGION _IO(GDR_IOC_TYPE, 0x0c)
#define GDR_IOC_CALLBACKS _IO(GDR_IOC_TYPE, 0x0d)
#define GDR_IOC_OWN_MAPPING _IO(GDR_IOC_TYPE, 0x0e)

/* To walk a list: this flag asks for the first entry at or after the given one. */
#define GDR_QUERY_NEXT (1U << 0)

/* The kernel was built with CONFIG_PCI_P2PDMA. */
#define GDR_FEATURE_P2PDMA (1U << 0)
/* The RDMA core can register a dma-buf, if the device's driver can. */
#define GDR_FEATURE_DMABUF_MR (1U << 1)
/* The module was built against MLNX_OFED or DOCA instead of the kernel's own RDMA stack. */
#define GDR_FEATURE_OFED (1U << 2)

/**
 * struct gdr_version_args - argument of GDR_IOC_VERSION
 * @size:     in, out
 * @flags:    in: none
 * @abi:      GDR_ABI_VERSION; it rises when a request or a field is added
 * @features: GDR_FEATURE_*
 * @version:  the module's release
 */
struct gdr_version_args {
	__u32 size;
	__u32 flags;
	__u32 abi;
	__u32 features;
	char version[32];
};

#define GDR_VERSION_ARGS_SIZE_V1 48

/**
 * struct gdr_pci_addr - a PCI function
 * @domain:   PCI domain
 * @bus:      bus number
 * @devfn:    device << 3 | function
 * @reserved: zero, else EINVAL
 */
struct gdr_pci_addr {
	__u32 domain;
	__u8 bus;
	__u8 devfn;
	__u16 reserved;
};

/* Config space could be read. Without this only @addr, @vendor and @device are valid. */
#define GDR_HOP_READABLE (1U << 0)
/* It is PCI Express: @port_type, the link and the payload size are valid. */
#define GDR_HOP_PCIE (1U << 1)
/* Extended config space is reachable, so a missing ACS or ATS capability is really missing. */
#define GDR_HOP_EXTENDED (1U << 2)
/* It has the ACS capability: @acs_cap and @acs_ctrl are valid. */
#define GDR_HOP_ACS (1U << 3)

/**
 * struct gdr_pci_hop - one function on a path
 * @addr:          its address
 * @facts:         GDR_HOP_*
 * @vendor:        vendor id
 * @device:        device id
 * @acs_cap:       the ACS Capability register
 * @acs_ctrl:      the ACS Control register
 * @payload_bytes: Max Payload Size in force
 * @port_type:     Device/Port Type of the PCI Express Capabilities register
 * @speed:         current link speed as the register codes it (1 is 2.5 GT/s); 0 without a link
 * @width:         current lanes
 * @max_speed:     the fastest that this end supports
 * @max_width:     the widest that this end supports
 * @reserved:      zero
 *
 * This struct never grows: it is an array element.
 */
struct gdr_pci_hop {
	struct gdr_pci_addr addr;
	__u32 facts;
	__u16 vendor;
	__u16 device;
	__u16 acs_cap;
	__u16 acs_ctrl;
	__u16 payload_bytes;
	__u8 port_type;
	__u8 speed;
	__u8 width;
	__u8 max_speed;
	__u8 max_width;
	__u8 reserved[5];
};

enum gdr_p2pdma {
	GDR_P2PDMA_UNKNOWN = 0, /* a function on the path is unreadable; no verdict was sought */
	GDR_P2PDMA_YES = 1, /* allowed, which does not mean that it avoids the host bridge */
	GDR_P2PDMA_NO = 2,
	GDR_P2PDMA_NOT_BUILT = 3, /* the kernel has no CONFIG_PCI_P2PDMA, so no verdict */
};

#define GDR_P2P_HOPS_MAX 48
#define GDR_P2P_NO_COMMON 0xffffffffU

/**
 * struct gdr_p2p_args - argument of GDR_IOC_P2P
 * @size:     in, out
 * @flags:    in: none
 * @provider: in: the function whose memory is accessed
 * @client:   in: the function that does the DMA
 * @verdict:  enum gdr_p2pdma, from pci_p2pdma_distance()
 * @distance: its hop count; valid only for GDR_P2PDMA_YES
 * @nr_hops:  entries of @hops in use
 * @common:   index in @hops of the deepest bridge above both, or GDR_P2P_NO_COMMON when they
 *            meet only at the host
 * @hops:     from @provider up, then down to @client, both included
 *
 * EOVERFLOW: the path has more than GDR_P2P_HOPS_MAX functions.
 */
struct gdr_p2p_args {
	__u32 size;
	__u32 flags;
	struct gdr_pci_addr provider;
	struct gdr_pci_addr client;
	__u32 verdict;
	__u32 distance;
	__u32 nr_hops;
	__u32 common;
	struct gdr_pci_hop hops[GDR_P2P_HOPS_MAX];
};

#define GDR_P2P_ARGS_SIZE_V1 1576

enum gdr_iommu {
	GDR_IOMMU_UNKNOWN = 0, /* no driver is bound, or the device is being bound or reset */
	GDR_IOMMU_NONE = 1,
	GDR_IOMMU_IDENTITY = 2,
	GDR_IOMMU_TRANSLATED = 3,
	GDR_IOMMU_BLOCKED = 4,
	GDR_IOMMU_DRIVER = 5, /* its driver, such as vfio, manages the domain */
};

#define GDR_BAR_MEMORY (1U << 0)
#define GDR_BAR_PREFETCH (1U << 1)
#define GDR_BAR_64BIT (1U << 2)

/**
 * struct gdr_pci_bar - a base address register
 * @bus_address: where peers address it
 * @bytes:       its size; 0 when unused
 * @kind:        GDR_BAR_*
 * @reserved:    zero
 */
struct gdr_pci_bar {
	__aligned_u64 bus_address;
	__aligned_u64 bytes;
	__u32 kind;
	__u32 reserved;
};

#define GDR_PCI_ATS (1U << 0)
#define GDR_PCI_ATS_ENABLED (1U << 1)
#define GDR_PCI_RELAXED_ORDERING (1U << 2)
#define GDR_PCI_VIRTUAL_FUNCTION (1U << 3)

/**
 * struct gdr_pci_args - argument of GDR_IOC_PCI: one end of a path
 * @size:               in, out
 * @flags:              in: none
 * @addr:               in: the function
 * @hop:                its link and ACS, and which facts could be read
 * @facts:              GDR_PCI_*
 * @read_request_bytes: Max Read Request Size in force
 * @iommu:              enum gdr_iommu: the domain that its DMA goes through
 * @iommu_group:        group number, or -1
 * @bars:               by register number
 */
struct gdr_pci_args {
	__u32 size;
	__u32 flags;
	struct gdr_pci_addr addr;
	struct gdr_pci_hop hop;
	__u32 facts;
	__u32 read_request_bytes;
	__u32 iommu;
	__s32 iommu_group;
	struct gdr_pci_bar bars[6];
};

#define GDR_PCI_ARGS_SIZE_V1 208

/* @parent is valid. */
#define GDR_DEVICE_PCI_PARENT (1U << 0)
/* @dma is valid. */
#define GDR_DEVICE_PCI_DMA (1U << 1)
/* It has no DMA device: the CPU copies the data. */
#define GDR_DEVICE_SOFTWARE (1U << 2)
/* Its driver can register a dma-buf. */
#define GDR_DEVICE_DMABUF (1U << 3)

/**
 * struct gdr_device_args - argument of GDR_IOC_DEVICE: one registration with ib_core
 * @size:       in, out
 * @flags:      in: GDR_QUERY_NEXT
 * @index:      in, out: the index that RDMA netlink uses; a rename keeps it
 * @facts:      GDR_DEVICE_*
 * @parent:     the nearest PCI function above it
 * @dma:        the PCI function that does its DMA
 * @node_guid:  in host byte order
 * @driver_id:  enum rdma_driver_id of <rdma/ib_user_ioctl_verbs.h>
 * @first_port: 1, or 0 on a switch
 * @nr_ports:   number of ports
 * @reserved:   zero
 * @name:       its present name
 * @driver:     the module that registered it
 *
 * This never calls the driver. GDR_QUERY_NEXT gives ENODEV after the last device.
 */
struct gdr_device_args {
	__u32 size;
	__u32 flags;
	__u32 index;
	__u32 facts;
	struct gdr_pci_addr parent;
	struct gdr_pci_addr dma;
	__aligned_u64 node_guid;
	__u32 driver_id;
	__u32 first_port;
	__u32 nr_ports;
	__u32 reserved;
	char name[GDR_NAME_MAX];
	char driver[GDR_NAME_MAX];
};

#define GDR_DEVICE_ARGS_SIZE_V1 184

/* The InfiniBand specification's PortState numbers. */
enum gdr_port_state {
	GDR_PORT_UNKNOWN = 0,
	GDR_PORT_DOWN = 1,
	GDR_PORT_INIT = 2,
	GDR_PORT_ARMED = 3,
	GDR_PORT_ACTIVE = 4,
	GDR_PORT_ACTIVE_DEFER = 5,
};

enum gdr_link_layer {
	GDR_LINK_UNKNOWN = 0,
	GDR_LINK_INFINIBAND = 1,
	GDR_LINK_ETHERNET = 2,
};

/**
 * struct gdr_port_args - argument of GDR_IOC_PORT
 * @size:          in, out
 * @flags:         in: none
 * @index:         in: the device
 * @port:          in: its port; EINVAL if it has no such port
 * @state:         enum gdr_port_state
 * @phys_state:    the specification's PortPhysicalState; 5 is LinkUp
 * @link_layer:    enum gdr_link_layer
 * @rate_mbps:     lanes times lane rate; 0 when unknown
 * @mtu_bytes:     active MTU; 0 when unknown
 * @max_mtu_bytes: the largest it supports
 * @lid:           its LID
 * @sm_lid:        the subnet manager's LID
 * @gid_slots:     size of the GID table
 * @reserved:      zero
 * @netdev:        its interface; empty if it has none in the caller's network namespace
 *
 * This asks the driver, may wait as long as the driver does, and passes on its errno. While it
 * waits, it blocks only the removal of the same device.
 */
struct gdr_port_args {
	__u32 size;
	__u32 flags;
	__u32 index;
	__u32 port;
	__u32 state;
	__u32 phys_state;
	__u32 link_layer;
	__u32 rate_mbps;
	__u32 mtu_bytes;
	__u32 max_mtu_bytes;
	__u32 lid;
	__u32 sm_lid;
	__u32 gid_slots;
	__u32 reserved;
	char netdev[GDR_IFNAME_MAX];
};

#define GDR_PORT_ARGS_SIZE_V1 72

enum gdr_gid_type {
	GDR_GID_UNKNOWN = 0,
	GDR_GID_IB = 1,
	GDR_GID_ROCE_V1 = 2,
	GDR_GID_ROCE_V2 = 3,
};

/**
 * struct gdr_gid_args - argument of GDR_IOC_GID
 * @size:     in, out
 * @flags:    in: GDR_QUERY_NEXT
 * @index:    in: the device
 * @port:     in: its port
 * @slot:     in, out: index in the GID table
 * @type:     enum gdr_gid_type
 * @gid:      in network byte order
 * @netdev:   the interface whose address it is; empty on InfiniBand
 *
 * ENOENT: the slot is empty or belongs to another network namespace; with GDR_QUERY_NEXT, so
 * are all later ones. This reads ib_core's cache and never calls the driver.
 */
struct gdr_gid_args {
	__u32 size;
	__u32 flags;
	__u32 index;
	__u32 port;
	__u32 slot;
	__u32 type;
	__u8 gid[16];
	char netdev[GDR_IFNAME_MAX];
};

#define GDR_GID_ARGS_SIZE_V1 56

enum gdr_peermem_role {
	GDR_PEERMEM_EXPORTER = 1, /* defines ib_register_peer_memory_client() */
	GDR_PEERMEM_CLIENT = 2, /* links to it */
	GDR_PEERMEM_STUB = 3, /* has a known client's name, but was built without the API */
};

enum gdr_module_state {
	GDR_MODULE_LOADING = 1,
	GDR_MODULE_LIVE = 2,
	GDR_MODULE_FAILED = 3, /* its init function returned an error */
	GDR_MODULE_UNLOADED = 4,
};

/**
 * struct gdr_peermem_args - argument of GDR_IOC_PEERMEM: one module of the peer-memory API
 * @size:     in, out
 * @flags:    in: none
 * @slot:     in: 0, 1, 2 and so on, until ENOENT
 * @role:     enum gdr_peermem_role
 * @state:    enum gdr_module_state
 * @failures: loads whose init function failed
 * @name:     the module
 *
 * The list has the modules that were loaded after gdr.ko. A module cannot learn about
 * earlier ones, so an empty list does not mean that the API is missing: read /proc/kallsyms
 * and /sys/module too. A load that fails on a symbol or a signature leaves no entry.
 */
struct gdr_peermem_args {
	__u32 size;
	__u32 flags;
	__u32 slot;
	__u32 role;
	__u32 state;
	__u32 failures;
	char name[GDR_NAME_MAX];
};

#define GDR_PEERMEM_ARGS_SIZE_V1 88

/*
 * Streams. GDR_IOC_EVENTS or GDR_IOC_TRACE subscribes an open file to one stream until it is
 * closed; asking for the other one then gives EBUSY. read() returns whole records, waits unless
 * the file is O_NONBLOCK, and gives EINVAL without a subscription or room for one record.
 * poll() works. The kernel never waits for a reader: when the buffer is full it drops
 * records, and puts one record of kind 0 in their place.
 */

/**
 * struct gdr_record - how every record begins
 * @size:    of the whole record; later modules may add fields
 * @kind:    enum gdr_event_kind or enum gdr_call_kind; 0 when only @lost means anything
 * @time_ns: CLOCK_MONOTONIC; for a call, its start
 * @lost:    how many records were dropped at this point
 */
struct gdr_record {
	__u32 size;
	__u32 kind;
	__aligned_u64 time_ns;
	__aligned_u64 lost;
};

/**
 * struct gdr_events_args - argument of GDR_IOC_EVENTS
 * @size:         in, out
 * @flags:        in: none
 * @record_bytes: the size of struct gdr_event in this module
 * @capacity:     how many unread records are kept
 *
 * The stream has the devices of the network namespace that the caller is in now.
 */
struct gdr_events_args {
	__u32 size;
	__u32 flags;
	__u32 record_bytes;
	__u32 capacity;
};

#define GDR_EVENTS_ARGS_SIZE_V1 16

enum gdr_event_kind {
	GDR_EVENT_DEVICE_ADDED = 1,
	GDR_EVENT_DEVICE_REMOVED = 2,
	GDR_EVENT_DEVICE_RENAMED = 3,
	GDR_EVENT_DEVICE_FATAL = 4,
	GDR_EVENT_PORT_ACTIVE = 5,
	GDR_EVENT_PORT_DOWN = 6,
	GDR_EVENT_GID_CHANGED = 7,
	GDR_EVENT_LID_CHANGED = 8,
	GDR_EVENT_PKEY_CHANGED = 9,
	GDR_EVENT_SM_CHANGED = 10,
	GDR_EVENT_REREGISTER = 11,
	GDR_EVENT_DEVICE_OTHER = 12, /* one that this module has no name for */
	GDR_EVENT_MODULE_LOADED = 13,
	GDR_EVENT_MODULE_FAILED = 14, /* its init function returned an error */
	GDR_EVENT_MODULE_UNLOADED = 15,
};

/**
 * struct gdr_event - a record of GDR_IOC_EVENTS
 * @record: its kind and time
 * @index:  the device, as in struct gdr_device_args
 * @port:   its port, for the kinds from PORT_ACTIVE to REREGISTER
 * @name:   the device's name, after a rename the new one; or the module's
 */
struct gdr_event {
	struct gdr_record record;
	__u32 index;
	__u32 port;
	char name[GDR_NAME_MAX];
};

/**
 * struct gdr_trace_args - argument of GDR_IOC_TRACE
 * @size:         in, out
 * @flags:        in: none
 * @record_bytes: the size of struct gdr_call in this module
 * @capacity:     how many unread records are kept
 * @slots:        how many calls of one function can be traced at a time
 * @nr_probes:    probes that are armed now
 * @missed:       calls that could not be traced since this file subscribed
 *
 * Repeat the request to read the counts again. All tracers share one set of probes, which is
 * removed when the last of them closes. A client that registers meanwhile is probed automatically.
 *
 * EPERM: the caller lacks CAP_SYS_ADMIN, or the kernel is locked down for confidentiality.
 * EOPNOTSUPP: the kernel has no kretprobes.
 */
struct gdr_trace_args {
	__u32 size;
	__u32 flags;
	__u32 record_bytes;
	__u32 capacity;
	__u32 slots;
	__u32 nr_probes;
	__aligned_u64 missed;
};

#define GDR_TRACE_ARGS_SIZE_V1 32

/* The role of a probed function, which determines the meaning of its arguments. */
enum gdr_call_kind {
	/* A client's callbacks, as in struct peer_memory_client. */
	GDR_CALL_ACQUIRE = 1,
	GDR_CALL_GET_PAGES = 2,
	GDR_CALL_DMA_MAP = 3,
	GDR_CALL_DMA_UNMAP = 4,
	GDR_CALL_PUT_PAGES = 5,
	GDR_CALL_RELEASE = 6,
	GDR_CALL_REVOKE = 7, /* the GPU driver tells the client: void (void *context) */
	GDR_CALL_INVALIDATE = 8, /* the client tells the core: int (void *, u64 core_context) */
	/* With the signatures of NVIDIA's nvidia_p2p_*(). */
	GDR_CALL_GPU_PIN = 9,
	GDR_CALL_GPU_PIN_PERSISTENT = 10,
	GDR_CALL_GPU_UNPIN = 11,
	GDR_CALL_GPU_UNPIN_PERSISTENT = 12,
	GDR_CALL_GPU_MAP = 13,
	GDR_CALL_GPU_UNMAP = 14,
	GDR_CALL_GPU_FREE = 15, /* free_page_table and free_dma_mapping */
	/*
	 * Not a call, and not valid in GDR_IOC_PROBE: the probes of @module were armed or removed.
	 */
	GDR_CALL_PROBES_CHANGED = 16,
};

#define GDR_SYMBOL_MAX 192

/**
 * struct gdr_probe_args - argument of GDR_IOC_PROBE: trace one more function
 * @size:     in, out
 * @flags:    in: none
 * @kind:     in: enum gdr_call_kind
 * @reserved: in: zero
 * @symbol:   in: "module:function"; the module need not be loaded yet
 * @error:    0 if it is armed now, else why not; ENOENT while there is no such function
 * @padding:  zero
 *
 * The probe is armed whenever its module is loaded. Repeating the request only reads @error.
 *
 * EINVAL: this file is not subscribed to the trace. EEXIST: the function is probed as another
 * kind. ENOSPC: too many probes.
 */
struct gdr_probe_args {
	__u32 size;
	__u32 flags;
	__u32 kind;
	__u32 reserved;
	char symbol[GDR_SYMBOL_MAX];
	__u32 error;
	__u32 padding;
};

#define GDR_PROBE_ARGS_SIZE_V1 216

/* @device is valid. */
#define GDR_CALL_PCI_DEVICE (1U << 0)
/* The pin has a callback, through which the GPU driver may take the memory back. */
#define GDR_CALL_REVOCABLE (1U << 1)

/**
 * struct gdr_call - a record of GDR_IOC_TRACE, made when the function returns
 * @record:      its kind and start
 * @duration_ns: until it returned
 * @address:     for ACQUIRE, GET_PAGES and the two pins
 * @bytes:       likewise
 * @context:     a keyed hash of the client's context, or of the GPU's page table or mapping
 * @ticket:      a keyed hash of core_context, for GET_PAGES and INVALIDATE
 * @device:      the function that is to do the DMA, for DMA_MAP and DMA_UNMAP
 * @result:      what it returned; 0 where that is void. For PROBES_CHANGED, a bit for each kind
 *               of client callback that was probed in @module just then
 * @facts:       GDR_CALL_PCI_DEVICE, GDR_CALL_REVOCABLE
 * @pid:         the calling process in the subscriber's PID namespace; 0 if it is outside
 * @thread:      distinguishes threads; not a PID
 * @comm:        the thread's name
 * @module:      the module that has the function
 */
struct gdr_call {
	struct gdr_record record;
	__aligned_u64 duration_ns;
	__aligned_u64 address;
	__aligned_u64 bytes;
	__aligned_u64 context;
	__aligned_u64 ticket;
	struct gdr_pci_addr device;
	__s32 result;
	__u32 facts;
	__u32 pid;
	__u32 thread;
	char comm[16];
	char module[GDR_NAME_MAX];
};

/* One of its registrations with the core asked for the invalidation callback. */
#define GDR_CLIENT_INVALIDATES (1U << 0)
/* Calls were missed, or too many regions were live: the counts are not exact. */
#define GDR_CLIENT_INEXACT (1U << 1)

/**
 * struct gdr_client_args - argument of GDR_IOC_CLIENT: a module's counts in the running trace
 * @size:          in, out
 * @flags:         in: none
 * @slot:          in: 0, 1, 2 and so on, until ENOENT; there are no slots unless a trace runs
 * @facts:         GDR_CLIENT_*
 * @armed:         bit N is set if a function of enum gdr_call_kind N is probed now
 * @nr_registered: clients that it was seen to register since it was loaded
 * @registrations: regions that were mapped
 * @bytes:         their sizes
 * @live:          those of them that are still held
 * @live_bytes:    their sizes
 * @declined:      times that acquire answered "not mine"
 * @failures:      errors from get_pages and dma_map
 * @invalidations: regions that were revoked or invalidated
 * @module:        the module's name
 * @name:          of the first client that it was seen to register, or empty
 * @version:       likewise
 */
struct gdr_client_args {
	__u32 size;
	__u32 flags;
	__u32 slot;
	__u32 facts;
	__u32 armed;
	__u32 nr_registered;
	__aligned_u64 registrations;
	__aligned_u64 bytes;
	__aligned_u64 live;
	__aligned_u64 live_bytes;
	__aligned_u64 declined;
	__aligned_u64 failures;
	__aligned_u64 invalidations;
	char module[GDR_NAME_MAX];
	char name[GDR_NAME_MAX];
	char version[16];
};

#define GDR_CLIENT_ARGS_SIZE_V1 224

/* In flags: @provider is given. */
#define GDR_DMABUF_PROVIDER (1U << 0)
/* In flags: pin the buffer, as an importer that can never let go of it. */
#define GDR_DMABUF_PINNED (1U << 1)
/* In flags: pin it, as an importer that lets go when it is revoked. Not with GDR_DMABUF_PINNED. */
#define GDR_DMABUF_REVOCABLE (1U << 2)
/* In flags: set @left_bytes. That stops every CPU for a moment; see struct gdr_own_mapping_args. */
#define GDR_DMABUF_CHECK_UNMAP (1U << 3)
/* In facts: the exporter left peer-to-peer allowed, which proves nothing by itself. */
#define GDR_DMABUF_PEER2PEER (1U << 0)
/* In facts: an IOMMU translates the NIC's DMA. */
#define GDR_DMABUF_TRANSLATED (1U << 1)
/* In facts: this kernel pins the buffer for a dynamic importer too. */
#define GDR_DMABUF_ALWAYS_PINNED (1U << 2)

#define GDR_DMABUF_BYTES_MAX (64U << 20)
#define GDR_DMABUF_SEGMENTS_MAX 16
#define GDR_DMABUF_TIMEOUT_MS 5000

enum gdr_dmabuf_step {
	GDR_DMABUF_MAPPED = 0,
	GDR_DMABUF_ATTACH = 1, /* some kernels map at this step already */
	GDR_DMABUF_MAP = 2,
	GDR_DMABUF_PIN = 3,
};

enum gdr_place {
	GDR_PLACE_UNKNOWN = 0, /* an address for which the IOMMU has no translation */
	GDR_PLACE_BAR = 1, /* in a BAR of @provider */
	GDR_PLACE_SYSTEM = 2,
	GDR_PLACE_OTHER = 3, /* neither of the two */
	GDR_NR_PLACES = 4,
};

/**
 * struct gdr_segment - one run of DMA addresses
 * @address:  what the NIC would put on the bus
 * @bytes:    its length
 * @physical: the IOMMU's translation of @address; 0 if that is not an IOVA
 * @place:    enum gdr_place of its first byte
 * @reserved: zero
 *
 * This struct never grows: it is an array element.
 */
struct gdr_segment {
	__aligned_u64 address;
	__aligned_u64 bytes;
	__aligned_u64 physical;
	__u32 place;
	__u32 reserved;
};

/**
 * struct gdr_dmabuf_args - argument of GDR_IOC_DMABUF: map a buffer as a NIC would, and undo it
 * @size:        in, out
 * @flags:       in: GDR_DMABUF_PROVIDER, GDR_DMABUF_CHECK_UNMAP, and the kind of importer:
 *               GDR_DMABUF_PINNED, GDR_DMABUF_REVOCABLE, or neither for a dynamic one
 * @fd:          in: a dma-buf that was made for this, and that no device is attached to
 * @reserved:    in: zero
 * @nic:         in: the function to attach as
 * @provider:    in: the function whose memory it should be
 * @step:        enum gdr_dmabuf_step: the step that failed
 * @error:       its errno
 * @facts:       GDR_DMABUF_PEER2PEER, GDR_DMABUF_TRANSLATED, GDR_DMABUF_ALWAYS_PINNED
 * @nr_segments: the total number; @segments has only the first ones
 * @bytes:       the buffer's size
 * @iova_bytes:  how much of the mapping the IOMMU translates
 * @place_bytes: how much of it is in each enum gdr_place; less than @bytes in all if it is short
 * @exporter:    the exporter's name
 * @segments:    in the buffer's order
 * @left_bytes:  how much of it the IOMMU still translates to the same memory after the detach
 *
 * No DMA is done. The NIC's device lock is held throughout, so its driver cannot unbind. Other
 * CPUs are stopped while an IOMMU's tables are read, as for GDR_IOC_OWN_MAPPING.
 *
 * EPERM: no CAP_SYS_ADMIN. EBADF, EINVAL: @fd is not a dma-buf. EFBIG: it is larger than
 * GDR_DMABUF_BYTES_MAX. ETXTBSY: it is in use. ENXIO: @nic has no driver, or one such as vfio
 * that manages its DMA. EBUSY: its lock is held. EOPNOTSUPP: the kernel cannot attach for
 * peer-to-peer, or has no such kind of importer. ETIMEDOUT: the exporter took more than
 * GDR_DMABUF_TIMEOUT_MS; clean-up happens when it returns, and until then gdr.ko cannot be removed.
 * EPROTONOSUPPORT: GDR_DMABUF_CHECK_UNMAP is not safe with this IOMMU, an Arm SMMU v1 or v2.
 */
struct gdr_dmabuf_args {
	__u32 size;
	__u32 flags;
	__s32 fd;
	__u32 reserved;
	struct gdr_pci_addr nic;
	struct gdr_pci_addr provider;
	__u32 step;
	__u32 error;
	__u32 facts;
	__u32 nr_segments;
	__aligned_u64 bytes;
	__aligned_u64 iova_bytes;
	__aligned_u64 place_bytes[GDR_NR_PLACES];
	char exporter[GDR_NAME_MAX];
	struct gdr_segment segments[GDR_DMABUF_SEGMENTS_MAX];
	__aligned_u64 left_bytes;
};

#define GDR_DMABUF_ARGS_SIZE_V1 672

/**
 * struct gdr_region_args - argument of GDR_IOC_REGION: a memory region that a process registered
 * @size:     in, out
 * @flags:    in: none
 * @index:    in: the device's index
 * @id:       in: the region's id, which RDMA netlink gives as RDMA_NLDEV_ATTR_RES_MRN
 * @address:  where it starts for the NIC. Most programs use their own pointer for this.
 * @bytes:    its length
 * @pid:      the process, in the caller's PID namespace. Netlink names the thread instead.
 * @reserved: zero
 *
 * This never calls the driver. @address and @bytes are 0 where the driver does not record them.
 *
 * EPERM: no CAP_SYS_PTRACE. ENOENT: there is no such region, it is the kernel's own, or its process
 * is not in the caller's PID namespace.
 */
struct gdr_region_args {
	__u32 size;
	__u32 flags;
	__u32 index;
	__u32 id;
	__aligned_u64 address;
	__aligned_u64 bytes;
	__u32 pid;
	__u32 reserved;
};

#define GDR_REGION_ARGS_SIZE_V1 40

#define GDR_NR_CALLBACKS 6

/**
 * struct gdr_callbacks_args - argument of GDR_IOC_CALLBACKS: read a struct peer_memory_client
 * @size:      in, out
 * @flags:     in: none
 * @address:   in: of a module's variable, as /proc/kallsyms gives it
 * @name:      the client's name
 * @version:   its version
 * @functions: "module:function" for each kind from GDR_CALL_ACQUIRE to GDR_CALL_RELEASE, as
 *             GDR_IOC_PROBE takes it. The last is empty if the client has no release.
 *
 * This finds the callbacks of a client that registered before any trace began. It does not show
 * that the client has registered.
 *
 * EPERM: as for GDR_IOC_TRACE. ENOENT: no variable of a module begins at @address, or it does not
 * hold a client's callbacks.
 */
struct gdr_callbacks_args {
	__u32 size;
	__u32 flags;
	__aligned_u64 address;
	char name[GDR_NAME_MAX];
	char version[16];
	char functions[GDR_NR_CALLBACKS][GDR_SYMBOL_MAX];
};

#define GDR_CALLBACKS_ARGS_SIZE_V1 1248

/* Only this much at the start of a mapping is examined. */
#define GDR_OWN_MAPPING_BYTES_MAX (16U << 20)

enum gdr_own_mapping_action {
	/* Follow the calling process's mappings from now on, and forget all earlier ones. */
	GDR_OWN_MAPPING_FOLLOW = 1,
	/* Describe the mapping that the followed process got last, and remember its pages. */
	GDR_OWN_MAPPING_EXAMINE = 2,
	/* Set only @iova_bytes: how much of those pages still translates to the same memory. */
	GDR_OWN_MAPPING_COUNT_LEFT = 3,
};

/**
 * struct gdr_own_mapping_args - argument of GDR_IOC_OWN_MAPPING: what a client's dma_map returned
 * @size:        in, out
 * @flags:       in: GDR_DMABUF_PROVIDER
 * @action:      in: enum gdr_own_mapping_action
 * @reserved:    in: zero
 * @provider:    in: the function whose memory it should be
 * @nic:         the function that it was mapped for
 * @facts:       GDR_DMABUF_TRANSLATED
 * @padding:     zero
 * @iova_bytes:  how much of the mapping the IOMMU translates
 * @place_bytes: how much of it is in each enum gdr_place
 * @stray:       its first page that is not in a BAR of @provider; zero if there is none
 *
 * The file must be subscribed to the trace, and the client's dma_map must be probed. A process can
 * have only itself followed, so a job's mappings are never examined. The file may be shared with a
 * parent, which can then count what a killed process left.
 *
 * An address that is not mapped any more may be in a page table that another process is freeing.
 * So every other CPU is stopped while the IOMMU's tables are read, for at most 16,384 pages.
 *
 * EPERM: as for GDR_IOC_TRACE. EINVAL: this file is not subscribed, or follows no process.
 * ENOENT: there is no new mapping for a PCI function. ENOSPC: too many pages are remembered.
 * EXDEV: the remembered ones are another NIC's. ENXIO, EBUSY, EPROTONOSUPPORT: as for
 * GDR_IOC_DMABUF.
 */
struct gdr_own_mapping_args {
	__u32 size;
	__u32 flags;
	__u32 action;
	__u32 reserved;
	struct gdr_pci_addr provider;
	struct gdr_pci_addr nic;
	__u32 facts;
	__u32 padding;
	__aligned_u64 iova_bytes;
	__aligned_u64 place_bytes[GDR_NR_PLACES];
	struct gdr_segment stray;
};

#define GDR_OWN_MAPPING_ARGS_SIZE_V1 112

#endif
