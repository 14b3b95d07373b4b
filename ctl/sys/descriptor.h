/* SPDX-License-Identifier: GPL-2.0 */
/* Passes a descriptor, with a few bytes, over a Unix socket. */
#ifndef SYS_DESCRIPTOR_H
#define SYS_DESCRIPTOR_H

#include <stddef.h>

/* Returns 0 or -1. */
int descriptor_send(int socket, int fd, void *data, size_t bytes);
/* Returns the descriptor, or -1 if the other end closed the socket instead. */
int descriptor_receive(int socket, void *data, size_t bytes);

#endif
