// SPDX-License-Identifier: GPL-2.0
/*
 * hold DEVICE COUNT [failed]: makes that many queue pairs and regions, prints "ready" and waits.
 * As in NCCL, a thread makes them. It then ends. All regions cover the same 4 KiB.
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_BYTES 4096

static char buffer[BUFFER_BYTES];
static struct ibv_context *context;

static void *make_resources(void *arguments)
{
	char **argv = arguments;
	struct ibv_pd *pd = ibv_alloc_pd(context);
	struct ibv_cq *cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	struct ibv_qp *qp = NULL;

	for (long i = 0; i < strtol(argv[2], NULL, 10); i++) {
		struct ibv_qp_init_attr attr = {
			.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1 }, .qp_type = IBV_QPT_RC
		};

		qp = pd && cq ? ibv_create_qp(pd, &attr) : NULL;
		if (!qp || !ibv_reg_mr(pd, buffer, sizeof(buffer), IBV_ACCESS_LOCAL_WRITE))
			err(1, "resource %ld", i);
	}
	if (argv[3] &&
	    (ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_INIT, .port_num = 1 },
			   IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS) ||
	     ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_ERR }, IBV_QP_STATE)))
		err(1, "ibv_modify_qp");
	return NULL;
}

int main(int argc, char **argv)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	pthread_t thread;

	while (argc > 2 && device && *device && strcmp((*device)->name, argv[1]) != 0)
		device++;
	context = argc > 2 && device && *device ? ibv_open_device(*device) : NULL;
	if (!context || pthread_create(&thread, NULL, make_resources, argv))
		errx(1, "usage: hold DEVICE COUNT [failed]");
	pthread_join(thread, NULL);
	puts("ready");
	fflush(stdout);
	return pause();
}
