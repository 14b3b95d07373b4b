// SPDX-License-Identifier: GPL-2.0
#include "xfer/channel/address.h"

#include <netdb.h>

int sockaddr_resolve(const char *host, int port, socket_addresses *found, struct fault *fault)
{
	const struct addrinfo hints = { .ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM };
	struct addrinfo *list;
	int err = getaddrinfo(host, fmt("%d", port), &hints, &list);

	*found = (socket_addresses){ 0 };
	if (err)
		return fault_of_peer(fault, 0, "cannot resolve '%s': %s", host, gai_strerror(err));
	for (const struct addrinfo *info = list; info; info = info->ai_next)
		list_add(found, (struct sockaddr_storage *)memcpy(pool_new(struct sockaddr_storage),
								  info->ai_addr, info->ai_addrlen));
	freeaddrinfo(list);
	return 0;
}

socklen_t sockaddr_size(const struct sockaddr_storage *endpoint)
{
	return endpoint->ss_family == AF_INET ? sizeof(struct sockaddr_in) :
						sizeof(struct sockaddr_in6);
}

struct in6_addr sockaddr_ip(const void *sockaddr)
{
	const struct sockaddr_in *v4 = sockaddr;
	struct in6_addr ip = { 0 };

	if (v4->sin_family == AF_INET6)
		return ((const struct sockaddr_in6 *)sockaddr)->sin6_addr;
	ip.s6_addr16[5] = 0xffff;
	ip.s6_addr32[3] = v4->sin_addr.s_addr;
	return ip;
}

const char *sockaddr_text(const struct sockaddr_storage *endpoint)
{
	struct in6_addr ip = sockaddr_ip(endpoint);

	/* The port is at the same place in both families. */
	return fmt("%s port %d", ip_text(&ip),
		   ntohs(((const struct sockaddr_in *)endpoint)->sin_port));
}
