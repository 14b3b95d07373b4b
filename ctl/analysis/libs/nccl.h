/* SPDX-License-Identifier: GPL-2.0 */
/* What NCCL will do on a node. */
#ifndef ANALYSIS_LIBS_NCCL_H
#define ANALYSIS_LIBS_NCCL_H

#include "model/route.h"

struct nccl_plan *nccl_predict(const struct node *node, const routes *gpus);

/* NCCL's list grammar: [^][=]name[:port],... where a name is a prefix unless "=" leads. */
struct nccl_list {
	bool excludes, exact;
	strings entries;
};

struct nccl_list nccl_list_parse(const char *text);
/* @port is -1 for an interface. */
bool nccl_entry_matches(const struct nccl_list *list, const char *entry, const char *name,
			int port);
bool nccl_list_selects(const struct nccl_list *list, const char *name, int port);
/* Whether NCCL_SOCKET_IFNAME=@value leaves NCCL no interface. */
bool nccl_lacks_interface(const struct node *node, const char *value);
/* Whether NCCL_IB_HCA asks for this port by name. */
bool nccl_names_port(const struct node *node, const struct rdma_port *port);
/* The ports that jobs should use, and NCCL_IB_HCA's value for them; NULL if there are none. */
rdma_ports nccl_fabric_ports(const struct node *node, const routes *gpus);
const char *nccl_suggest_hca(const struct node *node, const routes *gpus);

/* In nccl_gpu.c: fills the plan's GPUs from its transport and ports. */
void nccl_predict_gpus(const struct node *node, const routes *gpus, struct nccl_plan *plan);

#endif
