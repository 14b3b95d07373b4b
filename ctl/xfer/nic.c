// SPDX-License-Identifier: GPL-2.0
#include "xfer/nic.h"

#include <errno.h>

#include "util/units.h"

#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)

static int open_context(struct nic *nic, const char *name, struct fault *fault)
{
	struct ibv_device **devices = nic->verbs->get_device_list(NULL);
	int err = ENODEV;

	if (!devices)
		return fault_set(fault, STEP_OPEN, errno, "ibv_get_device_list");
	for (struct ibv_device **device = devices; *device; device++) {
		if (text_is((*device)->name, name)) {
			nic->context = nic->verbs->open_device(*device);
			err = errno;
			break;
		}
	}
	nic->verbs->free_device_list(devices);
	return nic->context ? 0 : fault_set(fault, STEP_OPEN, err, "ibv_open_device");
}

/* What the header's ibv_query_port() does. The exported function leaves out the port's flags. */
static int query_port(struct nic *nic)
{
	struct verbs_context *extended = verbs_get_ctx_op(nic->context, query_port);

	if (extended)
		return extended->query_port(nic->context, nic->port, &nic->port_attr,
					    sizeof(nic->port_attr));
	return nic->verbs->query_port(nic->context, nic->port,
				      (struct _compat_ibv_port_attr *)&nic->port_attr);
}

int nic_open(struct nic *nic, const char *device, int port, const struct gid *gid,
	     struct fault *fault)
{
	union ibv_gid first;
	const char *why;
	int ret;

	*nic = (struct nic){ .verbs = verbs_load(&why), .port = port, .gid = gid };
	fault->step = STEP_OPEN;
	if (!nic->verbs)
		return fault_set(fault, STEP_OPEN, 0, "%s", why);
	ret = open_context(nic, device, fault);
	if (ret)
		return ret;
	/* EFA, for one, has no transport that the specification knows. */
	if (nic->context->device->transport_type != IBV_TRANSPORT_IB &&
	    nic->context->device->transport_type != IBV_TRANSPORT_IWARP)
		return fault_unsupported(fault, STEP_OPEN, "the device has no RC queue pairs");
	ret = nic->verbs->query_device(nic->context, &nic->device_attr);
	if (ret)
		return fault_set(fault, STEP_OPEN, ret, "ibv_query_device");
	ret = query_port(nic);
	if (ret)
		return fault_set(fault, STEP_OPEN, ret, "ibv_query_port");
	/* An InfiniBand virtual function shares its LID, and is told apart by its GID. */
	if (!gid && nic->port_attr.flags & IBV_QPF_GRH_REQUIRED &&
	    !nic->verbs->query_gid(nic->context, nic->port, 0, &first)) {
		memcpy(&nic->first_gid.raw, first.raw, sizeof(first.raw));
		nic->gid = &nic->first_gid;
	}
	nic->pd = nic->verbs->alloc_pd(nic->context);
	return nic->pd ? 0 : fault_set(fault, STEP_OPEN, errno, "ibv_alloc_pd");
}

/*
 * Soft-RoCE acknowledges only as fast as its CPU allows, and can break a connection by
 * retransmitting what was not lost. Eight tries of a second still end within our ten seconds.
 */
uint8_t nic_ack_timeout(const struct nic *nic)
{
	enum { VENDOR_RXE = 0xffffff, ACK_TIMEOUT_268MS = 16, ACK_TIMEOUT_1S = 18 };

	return nic->device_attr.vendor_id == VENDOR_RXE ? ACK_TIMEOUT_1S : ACK_TIMEOUT_268MS;
}

void nic_close(struct nic *nic)
{
	if (nic->pd)
		nic->verbs->dealloc_pd(nic->pd);
	if (nic->context)
		nic->verbs->close_device(nic->context);
	*nic = (struct nic){ 0 };
}

/* Relaxed ordering is an optional flag, which only the newer entry points know to drop. */
static struct ibv_mr *register_buffer(struct nic *nic, const struct buffer *buffer)
{
	const struct verbs_lib *verbs = nic->verbs;
	const int access = IBV_ACCESS_LOCAL_WRITE | (buffer->spec.local_only ? 0 : REMOTE_ACCESS);
	const int relaxed = access | IBV_ACCESS_RELAXED_ORDERING;
	void *address = (void *)(uintptr_t)buffer->address;

	if (buffer->spec.data_direct)
		return verbs_reg_data_direct(nic->pd, buffer->dmabuf_offset, buffer->bytes,
					     buffer->address, buffer->dmabuf, relaxed);
	if (buffer->spec.memory == MEMORY_DMABUF)
		return verbs->reg_dmabuf_mr(nic->pd, buffer->dmabuf_offset, buffer->bytes,
					    buffer->address, buffer->dmabuf, relaxed);
	if (verbs->reg_mr_iova2)
		return verbs->reg_mr_iova2(nic->pd, address, buffer->bytes, buffer->address,
					   relaxed);
	return verbs->reg_mr(nic->pd, address, buffer->bytes, access);
}

int region_register(struct region *region, struct nic *nic, struct fault *fault)
{
	bool dmabuf = region->buffer.spec.memory == MEMORY_DMABUF;
	int err, ret;
	fault->step = STEP_REGISTER;
	if (dmabuf && !nic->verbs->reg_dmabuf_mr)
		return fault_unsupported(fault, STEP_REGISTER,
					 "this libibverbs has no ibv_reg_dmabuf_mr, which came in "
					 "rdma-core 34");
	region->mr = register_buffer(nic, &region->buffer);
	if (region->mr)
		return 0;
	err = errno;
	ret = fault_set(fault, STEP_REGISTER, err, "%s of %s",
			dmabuf ? "ibv_reg_dmabuf_mr" : "ibv_reg_mr",
			size_text((int64_t)region->buffer.bytes));
	fault->unsupported = dmabuf && (err == EOPNOTSUPP || err == EPROTONOSUPPORT);
	return ret;
}

void region_deregister(struct region *region, struct nic *nic)
{
	if (region->mr)
		nic->verbs->dereg_mr(region->mr);
	region->mr = NULL;
}

int region_open(struct region *region, struct nic *nic, const struct buffer_spec *spec,
		size_t bytes, struct fault *fault)
{
	int ret = buffer_alloc(&region->buffer, spec, bytes, fault);

	return ret ? ret : region_register(region, nic, fault);
}

void region_close(struct region *region, struct nic *nic)
{
	region_deregister(region, nic);
	buffer_free(&region->buffer);
}
