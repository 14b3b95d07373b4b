/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces addresses and settings in a snapshot, keeping what findings depend on. */
#ifndef MODEL_DISGUISE_H
#define MODEL_DISGUISE_H

#include "model/rdma.h"

struct disguise {
	LIST(struct in6_addr) real, shown;
	LIST(int64_t) lids;
	strings folders;
};

/* Addresses that shared a prefix still do, and each keeps its kind. */
struct in6_addr disguise_ip(struct disguise *disguise, const struct in6_addr *ip);
/* 0, the default 0xffff and equality are kept. */
int64_t disguise_lid(struct disguise *disguise, int64_t lid);
/* "/lustre/acme/libnccl.so" becomes "/lustre/dir1/libnccl.so". The system's own paths stay. */
const char *disguise_paths(struct disguise *disguise, const char *text);
/* Only the words that bear on RDMA. */
const char *disguise_cmdline(const char *cmdline);
/* Without the values that name servers, users and keys. */
const char *disguise_mount_options(const char *options);
/* Whether a rule may read this "NAME=value". Others are never saved, since they may be secrets. */
bool variable_matters(const char *entry);
bool variable_is_secret(const char *name);

#endif
