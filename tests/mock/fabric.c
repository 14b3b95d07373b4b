// SPDX-License-Identifier: GPL-2.0
/* Finding a provider, and its domain and memory regions. */
#include "fabric.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/fabric.h"

struct whole_info {
	struct fi_info info;
	struct fi_tx_attr tx;
	struct fi_rx_attr rx;
	struct fi_ep_attr ep;
	struct fi_domain_attr domain;
	struct fi_fabric_attr fabric;
};

bool fabric_has_fault(const char *name)
{
	const char *fault = getenv("MOCK_FABRIC_FAULT");

	return fault && !strcmp(fault, name);
}

static int keep_object(struct fid *fid)
{
	return 0;
}

int fabric_free(struct fid *fid)
{
	free(fid);
	return 0;
}

uint32_t fi_version(void)
{
	return fabric_has_fault("old") ? FI_VERSION(1, 18) : FI_VERSION(2, 3);
}

const char *fi_strerror(int number)
{
	return strerror(number);
}

struct fi_info *fi_dupinfo(const struct fi_info *original)
{
	struct whole_info *whole = calloc(1, sizeof(*whole));

	whole->info = (struct fi_info){ .tx_attr = &whole->tx,
					.rx_attr = &whole->rx,
					.ep_attr = &whole->ep,
					.domain_attr = &whole->domain,
					.fabric_attr = &whole->fabric };
	return &whole->info;
}

void fi_freeinfo(struct fi_info *info)
{
	for (struct fi_info *next; info; info = next) {
		next = info->next;
		free(info->fabric_attr->prov_name);
		free(info->domain_attr->name);
		free(info);
	}
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
	       const struct fi_info *hints, struct fi_info **list)
{
	const char *provider = hints->fabric_attr->prov_name,
		   *domains = getenv("MOCK_FABRIC_DOMAINS");
	const bool cxi = !strcmp(provider, "cxi");
	const int mode = FI_MR_PROV_KEY | FI_MR_ALLOCATED |
			 (cxi ? FI_MR_ENDPOINT : FI_MR_LOCAL | FI_MR_VIRT_ADDR);

	*list = NULL;
	if (!domains || (!cxi && strcmp(provider, "efa") != 0) ||
	    mode & ~hints->domain_attr->mr_mode || version > fi_version() ||
	    (hints->caps & FI_HMEM && fabric_has_fault("no-hmem")))
		return -FI_ENODATA;
	for (const char *at = domains; *at; at += strcspn(at, " "), at += *at == ' ') {
		struct fi_info *info = fi_dupinfo(NULL);

		info->next = *list;
		info->caps = hints->caps;
		info->tx_attr->size = info->rx_attr->size = 4096;
		info->domain_attr->name = strndup(at, strcspn(at, " "));
		info->domain_attr->mr_mode = mode;
		info->fabric_attr->prov_name = strdup(provider);
		*list = info;
	}
	return 0;
}

static int bind_region(struct fid *fid, struct fid *endpoint, uint64_t flags)
{
	((struct mock_region *)fid)->bound = endpoint->fclass == FI_CLASS_EP;
	return 0;
}

static int enable_region(struct fid *fid, int command, void *argument)
{
	struct mock_region *region = (struct mock_region *)fid;

	if (command != FI_ENABLE || !region->bound)
		return -FI_EINVAL;
	region->fid.key = (uintptr_t)region;
	return 0;
}

static void log_registration(const struct fi_mr_attr *attr, const struct fabric_dmabuf *dmabuf)
{
	const char *path = getenv("MOCK_FABRIC_LOG"), *exports = getenv("FI_HMEM_CUDA_USE_DMABUF");
	FILE *log = path ? fopen(path, "a") : NULL;

	if (!log)
		return;
	fprintf(log, "%s%d %s\n", attr->iface == FI_HMEM_CUDA ? "cuda" : "rocr", attr->device.cuda,
		dmabuf			   ? dmabuf->offset ? "dmabuf at an offset" : "dmabuf" :
		exports && *exports == '0' ? "pointer" :
					     "pointer that libfabric may export");
	fclose(log);
}

static int register_region(struct fid *fid, const struct fi_mr_attr *attr, uint64_t flags,
			   struct fid_mr **mr)
{
	static struct fi_ops ops = { sizeof(ops), fabric_free, bind_region, enable_region };
	char *(*memory_for_cpu)(uint64_t, size_t) = dlsym(RTLD_DEFAULT, "memory_for_cpu");
	const struct iovec range = *attr->mr_iov;
	const struct fabric_dmabuf *dmabuf = flags & FABRIC_MR_DMABUF ? (const void *)attr->mr_iov :
									NULL;
	uint64_t address = dmabuf ? (uintptr_t)dmabuf->base + dmabuf->offset :
				    (uintptr_t)range.iov_base;
	size_t bytes = dmabuf ? dmabuf->bytes : range.iov_len;
	char *on_gpu = memory_for_cpu ? memory_for_cpu(address, bytes) : NULL;
	const struct mock_domain *domain = (const struct mock_domain *)fid;
	struct mock_region *region;

	if (!on_gpu != (attr->iface == FI_HMEM_SYSTEM) || (on_gpu && !domain->has_hmem) ||
	    (dmabuf && dmabuf->fd < 0))
		return -FI_EFAULT;
	if (on_gpu)
		log_registration(attr, dmabuf);
	if (dmabuf && domain->is_cxi && !fabric_has_fault("no-export") && dup(dmabuf->fd) < 0)
		return -FI_EMFILE;
	region = malloc(sizeof(*region));
	*region = (struct mock_region){
		{ { FI_CLASS_MR, NULL, &ops },
		  region,
		  domain->is_cxi ? FI_KEY_NOTAVAIL : (uintptr_t)region },
		address,
		domain->is_cxi ? 0 : address,
		bytes,
		on_gpu ? on_gpu : (char *)(uintptr_t)address,
		attr->access,
	};
	*mr = &region->fid;
	return 0;
}

/* An endpoint's name is its address in this process. */
static int insert_address(struct fid_av *av, const void *name, size_t count, fi_addr_t *address,
			  uint64_t flags, void *context)
{
	memcpy(address, name, sizeof(*address));
	return !!*address;
}

static int open_av(struct fid_domain *domain, struct fi_av_attr *attr, struct fid_av **av,
		   void *context)
{
	static struct fi_ops fid_ops = { sizeof(fid_ops), keep_object };
	static struct fi_ops_av ops = { sizeof(ops), insert_address };
	static struct fid_av only = { { FI_CLASS_AV, NULL, &fid_ops }, &ops };

	*av = &only;
	return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **fid,
		       void *context)
{
	static struct fi_ops fid_ops = { sizeof(fid_ops), fabric_free };
	static struct fi_ops_domain ops = { sizeof(ops), open_av, fabric_open_cq,
					    fabric_open_endpoint };
	static struct fi_ops_mr mr_ops = { sizeof(mr_ops), .regattr = register_region };
	struct mock_domain *domain;

	if (fabric_has_fault("no-vni"))
		return -FI_ENOSYS;
	domain = malloc(sizeof(*domain));
	*domain = (struct mock_domain){ { { FI_CLASS_DOMAIN, NULL, &fid_ops }, &ops, &mr_ops },
					!strcmp(info->fabric_attr->prov_name, "cxi"),
					info->caps & FI_HMEM };
	*fid = &domain->fid;
	return 0;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
	static struct fi_ops fid_ops = { sizeof(fid_ops), keep_object };
	static struct fi_ops_fabric ops = { sizeof(ops), open_domain };
	static struct fid_fabric only = { { FI_CLASS_FABRIC, NULL, &fid_ops }, &ops };

	*fabric = &only;
	return 0;
}
