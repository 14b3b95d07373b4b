// SPDX-License-Identifier: GPL-2.0
/* Finds the provider for a port, and opens an endpoint on it. */
#include <errno.h>
#include <pthread.h>
#include <rdma/fi_cm.h>
#include <stdio.h>

#include "xfer/channel/address.h"
#include "xfer/libfabric/libfabric.h"

/* libfabric's own error numbers begin here. The lower ones are errno's. */
#define FIRST_OWN_ERROR 256
#define LARGEST_MTU_BYTES 4096

int fabric_fault(const struct fabric_nic *own, enum step step, const char *call, ssize_t ret,
		 struct fault *fault)
{
	if (!ret)
		return 0;
	if (-ret < FIRST_OWN_ERROR)
		return fault_set(fault, step, (int)-ret, "%s", call);
	return fault_set(fault, step, 0, "%s: %s", call, own->lib->strerror((int)-ret));
}

/* libfabric reads these when it is first used, so one process can test only one kind of memory. */
static void set_variables(enum memory memory)
{
	static const struct {
		const char *name, *value;
		const char *for_dmabuf; /* if set, the variable is only for GPU memory */
	} variables[] = {
		/* EFA would reach an endpoint on this host through shared memory. */
		{ "FI_EFA_ENABLE_SHM_TRANSFER", "0" },
		/* The verbs provider sizes a queue by the number of peers, 1024 by default. */
		{ "FI_UNIVERSE_SIZE", "4" },
		/* Each registration must reach the driver. */
		{ "FI_MR_CACHE_MAX_COUNT", "0" },
		/* Two libraries that Debian's libfabric links to would take over our signals. */
		{ "IPATH_NO_BACKTRACE", "1" },
		{ "HFI_NO_BACKTRACE", "1" },
		/* The verbs provider would copy sends of up to 128 KiB through the host. */
		{ "FI_OFI_RXM_SAR_LIMIT", "0", "0" },
		/* libfabric would choose between peermem and dma-buf, and not tell us. */
		{ "FI_HMEM_CUDA_USE_DMABUF", "0", "1" },
		{ "FI_HMEM_ROCR_USE_DMABUF", "0", "1" },
		{ "FI_VERBS_USE_DMABUF", "0", "1" },
		{ "FI_CXI_DISABLE_DMABUF_CUDA", "1", "0" },
		{ "FI_CXI_DISABLE_DMABUF_ROCR", "1", "0" },
	};
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool done;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; !done && i < ARRAY_SIZE(variables); i++)
		if (!variables[i].for_dmabuf || memory == MEMORY_PEERMEM)
			setenv(variables[i].name, variables[i].value, 1);
		else if (memory == MEMORY_DMABUF)
			setenv(variables[i].name, variables[i].for_dmabuf, 1);
	done = true;
	pthread_mutex_unlock(&lock);
}

static void list_endpoints(struct fabric_nic *own, const char *provider, bool device_memory)
{
	struct fi_info *hints = must(own->lib->dupinfo(NULL));

	hints->caps = FI_TAGGED | FI_RMA | FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_READ |
		      FI_REMOTE_WRITE | (device_memory ? FI_HMEM : 0);
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED |
				      FI_MR_PROV_KEY | FI_MR_ENDPOINT | FI_MR_HMEM;
	hints->fabric_attr->prov_name = must(strdup(provider));
	own->lib->freeinfo(own->list);
	if (own->lib->getinfo(own->version, NULL, NULL, 0, hints, &own->list))
		own->list = NULL;
	own->lib->freeinfo(hints);
}

static bool has_address(const struct fi_info *info, const struct gid *gid)
{
	struct sockaddr_storage address = { 0 };
	struct in6_addr ip;

	if (!gid || !info->src_addr || info->src_addrlen > sizeof(address) ||
	    (info->addr_format != FI_SOCKADDR && info->addr_format != FI_SOCKADDR_IN &&
	     info->addr_format != FI_SOCKADDR_IN6))
		return false;
	memcpy(&address, info->src_addr, info->src_addrlen);
	ip = sockaddr_ip(&address);
	return IN6_ARE_ADDR_EQUAL(&ip, &gid->raw);
}

/* A domain has an entry for each of its IP addresses. The one that is our GID is preferred. */
static struct fi_info *find_domain(struct fi_info *list, const char *domain, const struct gid *gid)
{
	struct fi_info *found = NULL;

	for (struct fi_info *info = list; info; info = info->next) {
		const char *name = info->domain_attr->name;

		if ((text_is(name, domain) || text_is(name, fmt("%s-rdm", domain))) &&
		    (!found || (has_address(info, gid) && !has_address(found, gid))))
			found = info;
	}
	return found;
}

/* TCP is used only if FI_PROVIDER leaves nothing else, and never for device memory. */
static int choose_endpoint(struct nic *nic, const char *device, struct fault *fault)
{
	const char *provider = libfabric_provider(nic->facts), *filter = getenv("FI_PROVIDER");
	const struct netdev *netdev = nic->facts->netdev;
	struct fabric_nic *own = nic->private;
	bool device_memory = nic->memory != MEMORY_HOST;

	list_endpoints(own, provider, device_memory);
	own->info = find_domain(own->list, device, nic->gid);
	if (own->info && nic->facts->dev->ports.len > 1 && !has_address(own->info, nic->gid))
		return fault_unsupported(fault, STEP_OPEN,
					 "the device has several ports, and libfabric does not say "
					 "which one it would use");
	if (!own->info && filter && !device_memory) {
		list_endpoints(own, "tcp", false);
		own->info = netdev ? find_domain(own->list, netdev->name, nic->gid) : NULL;
		own->info = own->info ? own->info : own->list;
	}
	if (own->info)
		return 0;
	return fault_unsupported(fault, STEP_OPEN,
				 fmt("libfabric's %s provider does not offer this device%s%s; run "
				     "gdrctl libs libfabric to see why",
				     provider, device_memory ? " for GPU memory" : "",
				     filter ? fmt(" with FI_PROVIDER=%s", filter) : ""));
}

#define CALL(own, fault, name, ...) fabric_fault(own, STEP_OPEN, #name, name(__VA_ARGS__), fault)

static int open_domain(struct fabric_nic *own, struct fault *fault)
{
	struct fi_av_attr av = { .type = FI_AV_TABLE };
	struct fi_cq_attr cq = { .format = FI_CQ_FORMAT_MSG,
				 .size = own->info->tx_attr->size + own->info->rx_attr->size };
	int ret = fabric_fault(own, STEP_OPEN, "fi_fabric",
			       own->lib->fabric(own->info->fabric_attr, &own->fabric, NULL), fault);

	if (!ret)
		ret = CALL(own, fault, fi_domain, own->fabric, own->info, &own->domain, NULL);
	if (ret == -ENOSYS && text_is(own->info->fabric_attr->prov_name, "cxi"))
		return fault_unsupported(fault, STEP_OPEN,
					 "this process has no Slingshot VNI; run it in a job that "
					 "has one, as with srun --network=single_node_vni");
	if (!ret)
		ret = CALL(own, fault, fi_av_open, own->domain, &av, &own->av, NULL);
	return ret ? ret : CALL(own, fault, fi_cq_open, own->domain, &cq, &own->cq, NULL);
}

/* Without this, a provider may copy device memory through the host. Not all have the option. */
static int require_peer_to_peer(struct fabric_nic *own, struct fault *fault)
{
	const int required = FABRIC_P2P_REQUIRED;
	int ret = fi_setopt(&own->ep->fid, FI_OPT_ENDPOINT, FABRIC_OPT_HMEM_P2P, &required,
			    sizeof(required));

	if (ret != -FI_EOPNOTSUPP)
		return 0;
	return fault_unsupported(fault, STEP_OPEN,
				 "libfabric could only copy this GPU's memory through the host");
}

static int open_endpoint(struct nic *nic, struct fault *fault)
{
	struct fabric_nic *own = nic->private;
	/* The last byte stays 0, in case the name is a string. */
	size_t name_bytes = sizeof(own->address.name) - 1;
	int ret = CALL(own, fault, fi_endpoint, own->domain, own->info, &own->ep, NULL);

	if (!ret && nic->memory != MEMORY_HOST)
		ret = require_peer_to_peer(own, fault);
	if (!ret)
		ret = CALL(own, fault, fi_ep_bind, own->ep, &own->av->fid, 0);
	if (!ret)
		ret = CALL(own, fault, fi_ep_bind, own->ep, &own->cq->fid, FI_TRANSMIT | FI_RECV);
	if (!ret)
		ret = CALL(own, fault, fi_enable, own->ep);
	return ret ? ret :
		     CALL(own, fault, fi_getname, &own->ep->fid, own->address.name, &name_bytes);
}

int fabric_open(struct nic *nic, const char *device, struct fault *fault)
{
	struct fabric_nic *own = nic->private = pool_new(struct fabric_nic);
	const char *why;
	int ret;

	set_variables(nic->memory);
	own->lib = fabric_load(&why);
	if (!own->lib)
		return fault_unsupported(fault, STEP_OPEN, fmt("cannot load libfabric: %s", why));
	own->version = MIN(own->lib->version(), FABRIC_DMABUF_VERSION);
	/* The provider chooses the size of its packets. This is only the size of a probe. */
	nic->mtu_bytes = LARGEST_MTU_BYTES;
	ret = choose_endpoint(nic, device, fault);
	if (!own->info || ret)
		return ret;
	snprintf(nic->provider, sizeof(nic->provider), "%s", own->info->fabric_attr->prov_name);
	ret = open_domain(own, fault);
	return ret ? ret : open_endpoint(nic, fault);
}

void fabric_close(struct nic *nic)
{
	struct fabric_nic *own = nic->private;
	/* Each of these begins with its struct fid. */
	void *const objects[] = { own->ep, own->cq, own->av, own->domain, own->fabric };

	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		if (objects[i])
			fi_close(objects[i]);
	if (own->list)
		own->lib->freeinfo(own->list);
}
