/* SPDX-License-Identifier: GPL-2.0 */
/* IP endpoints, for TCP and for rdma_cm alike. */
#ifndef XFER_CHANNEL_ADDRESS_H
#define XFER_CHANNEL_ADDRESS_H

#include <sys/socket.h>

#include "model/result.h"

typedef LIST(struct sockaddr_storage) socket_addresses;

/* A NULL @host gives the wildcard of both families. */
int sockaddr_resolve(const char *host, int port, socket_addresses *found, struct fault *fault);
socklen_t sockaddr_size(const struct sockaddr_storage *endpoint);
/* IPv4 comes back mapped, as in a GID. */
struct in6_addr sockaddr_ip(const void *sockaddr);
/* "192.0.2.1 port 18515" */
const char *sockaddr_text(const struct sockaddr_storage *endpoint);

#endif
