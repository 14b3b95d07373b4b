// SPDX-License-Identifier: GPL-2.0
/* Pins the ioctl ABI. Compiled for 32 and 64 bits; a number here may never change. */
#include <stddef.h>
#include <uapi/gdr.h>

#define IS(expression, value) _Static_assert((expression) == (value), #expression)
#define AT(type, field, offset) IS(offsetof(struct gdr_##type, field), offset)
/* A struct may grow; its first version may not. */
#define ARGS(type, NAME, number, v1_size)                     \
	IS(GDR_IOC_##NAME, number);                           \
	IS(GDR_##NAME##_ARGS_SIZE_V1, v1_size);               \
	IS(sizeof(struct gdr_##type##_args) >= (v1_size), 1); \
	AT(type##_args, size, 0);                             \
	AT(type##_args, flags, 4)

ARGS(version, VERSION, 0xd700, 48);
AT(version_args, abi, 8);
AT(version_args, features, 12);
AT(version_args, version, 16);

IS(sizeof(struct gdr_pci_addr), 8);
AT(pci_addr, domain, 0);
AT(pci_addr, bus, 4);
AT(pci_addr, devfn, 5);
AT(pci_addr, reserved, 6);

IS(sizeof(struct gdr_pci_hop), 32);
AT(pci_hop, addr, 0);
AT(pci_hop, facts, 8);
AT(pci_hop, vendor, 12);
AT(pci_hop, device, 14);
AT(pci_hop, acs_cap, 16);
AT(pci_hop, acs_ctrl, 18);
AT(pci_hop, payload_bytes, 20);
AT(pci_hop, port_type, 22);
AT(pci_hop, speed, 23);
AT(pci_hop, width, 24);
AT(pci_hop, max_speed, 25);
AT(pci_hop, max_width, 26);
AT(pci_hop, reserved, 27);

ARGS(p2p, P2P, 0xd701, 1576);
AT(p2p_args, provider, 8);
AT(p2p_args, client, 16);
AT(p2p_args, verdict, 24);
AT(p2p_args, distance, 28);
AT(p2p_args, nr_hops, 32);
AT(p2p_args, common, 36);
AT(p2p_args, hops, 40);

IS(sizeof(struct gdr_pci_bar), 24);
AT(pci_bar, bus_address, 0);
AT(pci_bar, bytes, 8);
AT(pci_bar, kind, 16);
AT(pci_bar, reserved, 20);

ARGS(pci, PCI, 0xd702, 208);
AT(pci_args, addr, 8);
AT(pci_args, hop, 16);
AT(pci_args, facts, 48);
AT(pci_args, read_request_bytes, 52);
AT(pci_args, iommu, 56);
AT(pci_args, iommu_group, 60);
AT(pci_args, bars, 64);

ARGS(device, DEVICE, 0xd703, 184);
AT(device_args, index, 8);
AT(device_args, facts, 12);
AT(device_args, parent, 16);
AT(device_args, dma, 24);
AT(device_args, node_guid, 32);
AT(device_args, driver_id, 40);
AT(device_args, first_port, 44);
AT(device_args, nr_ports, 48);
AT(device_args, reserved, 52);
AT(device_args, name, 56);
AT(device_args, driver, 120);

ARGS(port, PORT, 0xd704, 72);
AT(port_args, index, 8);
AT(port_args, port, 12);
AT(port_args, state, 16);
AT(port_args, phys_state, 20);
AT(port_args, link_layer, 24);
AT(port_args, rate_mbps, 28);
AT(port_args, mtu_bytes, 32);
AT(port_args, max_mtu_bytes, 36);
AT(port_args, lid, 40);
AT(port_args, sm_lid, 44);
AT(port_args, gid_slots, 48);
AT(port_args, reserved, 52);
AT(port_args, netdev, 56);

ARGS(gid, GID, 0xd705, 56);
AT(gid_args, index, 8);
AT(gid_args, port, 12);
AT(gid_args, slot, 16);
AT(gid_args, type, 20);
AT(gid_args, gid, 24);
AT(gid_args, netdev, 40);

ARGS(peermem, PEERMEM, 0xd706, 88);
AT(peermem_args, slot, 8);
AT(peermem_args, role, 12);
AT(peermem_args, state, 16);
AT(peermem_args, failures, 20);
AT(peermem_args, name, 24);

IS(GDR_QUERY_NEXT, 0x1);
IS(GDR_FEATURE_P2PDMA, 0x1);
IS(GDR_FEATURE_DMABUF_MR, 0x2);
IS(GDR_FEATURE_OFED, 0x4);
IS(GDR_HOP_READABLE, 0x1);
IS(GDR_HOP_PCIE, 0x2);
IS(GDR_HOP_EXTENDED, 0x4);
IS(GDR_HOP_ACS, 0x8);
IS(GDR_BAR_MEMORY, 0x1);
IS(GDR_BAR_PREFETCH, 0x2);
IS(GDR_BAR_64BIT, 0x4);
IS(GDR_PCI_ATS, 0x1);
IS(GDR_PCI_ATS_ENABLED, 0x2);
IS(GDR_PCI_RELAXED_ORDERING, 0x4);
IS(GDR_PCI_VIRTUAL_FUNCTION, 0x8);
IS(GDR_DEVICE_PCI_PARENT, 0x1);
IS(GDR_DEVICE_PCI_DMA, 0x2);
IS(GDR_DEVICE_SOFTWARE, 0x4);
IS(GDR_DEVICE_DMABUF, 0x8);
IS(GDR_P2PDMA_UNKNOWN, 0);
IS(GDR_P2PDMA_YES, 0x1);
IS(GDR_P2PDMA_NO, 0x2);
IS(GDR_P2PDMA_NOT_BUILT, 0x3);
IS(GDR_IOMMU_UNKNOWN, 0);
IS(GDR_IOMMU_NONE, 0x1);
IS(GDR_IOMMU_IDENTITY, 0x2);
IS(GDR_IOMMU_TRANSLATED, 0x3);
IS(GDR_IOMMU_BLOCKED, 0x4);
IS(GDR_IOMMU_DRIVER, 0x5);
IS(GDR_PORT_UNKNOWN, 0);
IS(GDR_PORT_DOWN, 0x1);
IS(GDR_PORT_INIT, 0x2);
IS(GDR_PORT_ARMED, 0x3);
IS(GDR_PORT_ACTIVE, 0x4);
IS(GDR_PORT_ACTIVE_DEFER, 0x5);
IS(GDR_LINK_UNKNOWN, 0);
IS(GDR_LINK_INFINIBAND, 0x1);
IS(GDR_LINK_ETHERNET, 0x2);
IS(GDR_GID_UNKNOWN, 0);
IS(GDR_GID_IB, 0x1);
IS(GDR_GID_ROCE_V1, 0x2);
IS(GDR_GID_ROCE_V2, 0x3);
IS(GDR_PEERMEM_EXPORTER, 0x1);
IS(GDR_PEERMEM_CLIENT, 0x2);
IS(GDR_PEERMEM_STUB, 0x3);
IS(GDR_MODULE_LOADING, 0x1);
IS(GDR_MODULE_LIVE, 0x2);
IS(GDR_MODULE_FAILED, 0x3);
IS(GDR_MODULE_UNLOADED, 0x4);
IS(GDR_P2P_NO_COMMON, 0xffffffff);

IS(sizeof(struct gdr_record) == 24, 1);
AT(record, size, 0);
AT(record, kind, 4);
AT(record, time_ns, 8);
AT(record, lost, 16);

ARGS(events, EVENTS, 0xd707, 16);
AT(events_args, record_bytes, 8);
AT(events_args, capacity, 12);

IS(sizeof(struct gdr_event) >= 96, 1);
AT(event, record, 0);
AT(event, index, 24);
AT(event, port, 28);
AT(event, name, 32);

ARGS(trace, TRACE, 0xd708, 32);
AT(trace_args, record_bytes, 8);
AT(trace_args, capacity, 12);
AT(trace_args, slots, 16);
AT(trace_args, nr_probes, 20);
AT(trace_args, missed, 24);

ARGS(probe, PROBE, 0xd709, 216);
AT(probe_args, kind, 8);
AT(probe_args, reserved, 12);
AT(probe_args, symbol, 16);
AT(probe_args, error, 208);
AT(probe_args, padding, 212);

IS(sizeof(struct gdr_call) >= 168, 1);
AT(call, record, 0);
AT(call, duration_ns, 24);
AT(call, address, 32);
AT(call, bytes, 40);
AT(call, context, 48);
AT(call, ticket, 56);
AT(call, device, 64);
AT(call, result, 72);
AT(call, facts, 76);
AT(call, pid, 80);
AT(call, thread, 84);
AT(call, comm, 88);
AT(call, module, 104);

ARGS(client, CLIENT, 0xd70a, 224);
AT(client_args, slot, 8);
AT(client_args, facts, 12);
AT(client_args, armed, 16);
AT(client_args, nr_registered, 20);
AT(client_args, registrations, 24);
AT(client_args, bytes, 32);
AT(client_args, live, 40);
AT(client_args, live_bytes, 48);
AT(client_args, declined, 56);
AT(client_args, failures, 64);
AT(client_args, invalidations, 72);
AT(client_args, module, 80);
AT(client_args, name, 144);
AT(client_args, version, 208);

IS(sizeof(struct gdr_segment) == 32, 1);
AT(segment, address, 0);
AT(segment, bytes, 8);
AT(segment, physical, 16);
AT(segment, place, 24);
AT(segment, reserved, 28);

ARGS(dmabuf, DMABUF, 0xd70b, 672);
AT(dmabuf_args, fd, 8);
AT(dmabuf_args, reserved, 12);
AT(dmabuf_args, nic, 16);
AT(dmabuf_args, provider, 24);
AT(dmabuf_args, step, 32);
AT(dmabuf_args, error, 36);
AT(dmabuf_args, facts, 40);
AT(dmabuf_args, nr_segments, 44);
AT(dmabuf_args, bytes, 48);
AT(dmabuf_args, iova_bytes, 56);
AT(dmabuf_args, place_bytes, 64);
AT(dmabuf_args, exporter, 96);
AT(dmabuf_args, segments, 160);
AT(dmabuf_args, left_bytes, 672);

ARGS(region, REGION, 0xd70c, 40);
AT(region_args, index, 8);
AT(region_args, id, 12);
AT(region_args, address, 16);
AT(region_args, bytes, 24);
AT(region_args, pid, 32);
AT(region_args, reserved, 36);

ARGS(callbacks, CALLBACKS, 0xd70d, 1248);
AT(callbacks_args, address, 8);
AT(callbacks_args, name, 16);
AT(callbacks_args, version, 80);
AT(callbacks_args, functions, 96);

ARGS(own_mapping, OWN_MAPPING, 0xd70e, 112);
AT(own_mapping_args, action, 8);
AT(own_mapping_args, reserved, 12);
AT(own_mapping_args, provider, 16);
AT(own_mapping_args, nic, 24);
AT(own_mapping_args, facts, 32);
AT(own_mapping_args, iova_bytes, 40);
AT(own_mapping_args, place_bytes, 48);
AT(own_mapping_args, stray, 80);

IS(GDR_EVENT_DEVICE_ADDED, 0x1);
IS(GDR_EVENT_DEVICE_REMOVED, 0x2);
IS(GDR_EVENT_DEVICE_RENAMED, 0x3);
IS(GDR_EVENT_DEVICE_FATAL, 0x4);
IS(GDR_EVENT_PORT_ACTIVE, 0x5);
IS(GDR_EVENT_PORT_DOWN, 0x6);
IS(GDR_EVENT_GID_CHANGED, 0x7);
IS(GDR_EVENT_LID_CHANGED, 0x8);
IS(GDR_EVENT_PKEY_CHANGED, 0x9);
IS(GDR_EVENT_SM_CHANGED, 0xa);
IS(GDR_EVENT_REREGISTER, 0xb);
IS(GDR_EVENT_DEVICE_OTHER, 0xc);
IS(GDR_EVENT_MODULE_LOADED, 0xd);
IS(GDR_EVENT_MODULE_FAILED, 0xe);
IS(GDR_EVENT_MODULE_UNLOADED, 0xf);
IS(GDR_CALL_ACQUIRE, 0x1);
IS(GDR_CALL_GET_PAGES, 0x2);
IS(GDR_CALL_DMA_MAP, 0x3);
IS(GDR_CALL_DMA_UNMAP, 0x4);
IS(GDR_CALL_PUT_PAGES, 0x5);
IS(GDR_CALL_RELEASE, 0x6);
IS(GDR_CALL_REVOKE, 0x7);
IS(GDR_CALL_INVALIDATE, 0x8);
IS(GDR_CALL_GPU_PIN, 0x9);
IS(GDR_CALL_GPU_PIN_PERSISTENT, 0xa);
IS(GDR_CALL_GPU_UNPIN, 0xb);
IS(GDR_CALL_GPU_UNPIN_PERSISTENT, 0xc);
IS(GDR_CALL_GPU_MAP, 0xd);
IS(GDR_CALL_GPU_UNMAP, 0xe);
IS(GDR_CALL_GPU_FREE, 0xf);
IS(GDR_CALL_PROBES_CHANGED, 0x10);
IS(GDR_DMABUF_MAPPED, 0);
IS(GDR_DMABUF_ATTACH, 0x1);
IS(GDR_DMABUF_MAP, 0x2);
IS(GDR_DMABUF_PIN, 0x3);
IS(GDR_OWN_MAPPING_FOLLOW, 0x1);
IS(GDR_OWN_MAPPING_EXAMINE, 0x2);
IS(GDR_OWN_MAPPING_COUNT_LEFT, 0x3);
IS(GDR_PLACE_UNKNOWN, 0);
IS(GDR_PLACE_BAR, 0x1);
IS(GDR_PLACE_SYSTEM, 0x2);
IS(GDR_PLACE_OTHER, 0x3);
IS(GDR_NR_PLACES, 0x4);
IS(GDR_CALL_PCI_DEVICE, 0x1);
IS(GDR_CALL_REVOCABLE, 0x2);
IS(GDR_CLIENT_INVALIDATES, 0x1);
IS(GDR_CLIENT_INEXACT, 0x2);
IS(GDR_DMABUF_PROVIDER, 0x1);
IS(GDR_DMABUF_PINNED, 0x2);
IS(GDR_DMABUF_REVOCABLE, 0x4);
IS(GDR_DMABUF_CHECK_UNMAP, 0x8);
IS(GDR_DMABUF_PEER2PEER, 0x1);
IS(GDR_DMABUF_TRANSLATED, 0x2);
