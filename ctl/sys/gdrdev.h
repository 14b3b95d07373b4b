/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to gdr.ko. */
#ifndef SYS_GDRDEV_H
#define SYS_GDRDEV_H

#include <uapi/gdr.h>

/* A descriptor, or -errno. */
int gdrdev_open(void);
int gdrdev_request(int fd, unsigned long request, void *args);

#define gdrdev_query(fd, request, args) \
	((args)->size = sizeof(*(args)), gdrdev_request(fd, request, args))

#endif
