// SPDX-License-Identifier: GPL-2.0
/* The stand-in's devices and objects. */
#include "verbs.h"

#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_get_device_list
#undef ibv_query_port
#undef ibv_reg_mr

#define MOST_DEVICES 64

static void *objects[65536];
static _Atomic uint32_t nr_objects;

uint32_t mock_add(void *object)
{
	uint32_t number = ++nr_objects % 65536;

	objects[number] = object;
	return number;
}

void *mock_find(uint32_t number)
{
	return objects[number % 65536];
}

static bool set_to(const char *variable, const char *value)
{
	const char *set = getenv(variable);

	return set && !strcmp(set, value);
}

bool mock_fault(const char *name, bool gpu)
{
	return set_to("MOCK_VERBS_FAULT", name) && (gpu || !set_to("MOCK_VERBS_ONLY", "gpu"));
}

static void *refuse(int err)
{
	errno = err;
	return NULL;
}

struct ibv_device **ibv_get_device_list(int *count)
{
	static struct ibv_device devices[MOST_DEVICES], *list[MOST_DEVICES + 1];
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static int n;
	struct dirent *entry;
	DIR *dir;

	pthread_mutex_lock(&lock);
	dir = n ? NULL : opendir("/sys/class/infiniband");
	while (dir && n < MOST_DEVICES && (entry = readdir(dir))) {
		if (entry->d_name[0] == '.')
			continue;
		snprintf(devices[n].name, sizeof(devices[n].name), "%.63s", entry->d_name);
		list[n] = &devices[n];
		n++;
	}
	if (dir)
		closedir(dir);
	if (!n && getenv("MOCK_VERBS_DEVICE")) {
		snprintf(devices[0].name, sizeof(devices[0].name), "%s",
			 getenv("MOCK_VERBS_DEVICE"));
		list[n++] = &devices[0];
	}
	pthread_mutex_unlock(&lock);
	if (count)
		*count = n;
	return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	struct ibv_context *context = calloc(1, sizeof(*context));

	context->device = device;
	mock_set_ops(&context->ops);
	return context;
}

int ibv_close_device(struct ibv_context *context)
{
	free(context);
	return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	*attr = (struct ibv_device_attr){
		.max_qp = 1024,
		.max_qp_wr = 32768,
		.max_cqe = MOCK_QUEUE,
		.max_sge = 1,
		.max_qp_rd_atom = 16,
		.max_qp_init_rd_atom = 16,
		.phys_port_cnt = 1,
	};
	return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *out)
{
	struct ibv_port_attr *attr = (struct ibv_port_attr *)out;

	attr->state = IBV_PORT_ACTIVE;
	attr->max_mtu = attr->active_mtu = IBV_MTU_4096;
	attr->max_msg_sz = 1U << 30;
	attr->lid = 1;
	attr->link_layer = IBV_LINK_LAYER_INFINIBAND;
	return 0;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
	*gid = (union ibv_gid){ 0 };
	return 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	struct ibv_pd *pd = calloc(1, sizeof(*pd));

	pd->context = context;
	return pd;
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
	free(pd);
	return 0;
}

static struct ibv_mr *new_mr(struct ibv_pd *pd, uint64_t address, size_t bytes, bool gpu)
{
	struct mock_mr *mr;

	while (mock_fault("hang", gpu))
		pause();
	if (mock_fault("crash", gpu))
		raise(SIGKILL);
	if (mock_fault("enomem", gpu))
		return refuse(ENOMEM);
	mr = calloc(1, sizeof(*mr));
	*mr = (struct mock_mr){ { pd->context, pd, (void *)(uintptr_t)address, bytes }, gpu };
	mr->mr.lkey = mr->mr.rkey = mock_add(mr);
	return &mr->mr;
}

static bool without(const char *method)
{
	return set_to("MOCK_VERBS_WITHOUT", method) || set_to("MOCK_VERBS_WITHOUT", "both");
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t bytes, int access)
{
	int (*attribute)(void *, int, uint64_t) = dlsym(RTLD_DEFAULT, "cuPointerGetAttribute");
	const int memory_type = 2;
	unsigned int type;
	bool gpu = attribute && !attribute(&type, memory_type, (uintptr_t)address);

	if (gpu && without("peermem"))
		return refuse(EFAULT);
	return new_mr(pd, (uintptr_t)address, bytes, gpu);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t bytes, uint64_t iova,
				unsigned int access)
{
	return ibv_reg_mr(pd, address, bytes, (int)access);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t bytes, uint64_t iova,
				 int fd, int access)
{
	if (without("dmabuf"))
		return refuse(EOPNOTSUPP);
	if (fd < 0 || (offset ^ iova) % getpagesize())
		return refuse(EINVAL);
	return new_mr(pd, iova, bytes, true);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	while (mock_fault("hang-release", ((struct mock_mr *)mr)->gpu))
		pause();
	objects[mr->lkey] = NULL;
	free(mr);
	return 0;
}

/* Always readable, so that a waiting program goes back to polling. */
struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	struct ibv_comp_channel *channel = calloc(1, sizeof(*channel));

	channel->fd = eventfd(1, EFD_CLOEXEC);
	return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	close(channel->fd);
	free(channel);
	return 0;
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **context)
{
	usleep(100);
	return -1;
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned int count)
{
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *data,
			     struct ibv_comp_channel *channel, int vector)
{
	struct mock_cq *cq;

	if (entries < 1 || entries > MOCK_QUEUE)
		return refuse(EINVAL);
	cq = calloc(1, sizeof(*cq));
	cq->cq.context = context;
	cq->cq.cqe = entries;
	return &cq->cq;
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
	free(cq);
	return 0;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct mock_qp *qp = calloc(1, sizeof(*qp));

	qp->qp = (struct ibv_qp){ pd->context, NULL, pd, attr->send_cq, attr->recv_cq };
	qp->qp.qp_num = mock_add(qp);
	return &qp->qp;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	if (attr->qp_state != qp->state + 1)
		return EINVAL;
	qp->state = attr->qp_state;
	if (mask & IBV_QP_DEST_QPN)
		((struct mock_qp *)qp)->peer = attr->dest_qp_num;
	return 0;
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
	objects[qp->qp_num] = NULL;
	free(qp);
	return 0;
}

/* perftest asks for these too. */
const char *ibv_get_device_name(struct ibv_device *device)
{
	return device->name;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		 struct ibv_qp_init_attr *init)
{
	return 0;
}

const char *ibv_wc_status_str(enum ibv_wc_status status)
{
	return status == IBV_WC_LOC_PROT_ERR ? "local protection error" : "another error";
}
