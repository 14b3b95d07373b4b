/* SPDX-License-Identifier: GPL-2.0 */
/* How the stand-in libraries reach the stand-in modules. */
#ifndef TESTS_MOCK_KMOD_REQUESTS_H
#define TESTS_MOCK_KMOD_REQUESTS_H

#include <linux/ioctl.h>
#include <linux/types.h>

struct mock_range {
	__u64 address, bytes;
};

/* /dev/mock_gpu: this process has GPU memory there, or has it no longer. */
#define MOCK_GPU_ALLOCATE _IOW('m', 1, struct mock_range)
#define MOCK_GPU_FREE _IOW('m', 2, struct mock_range)
/* /dev/mock_peer: registering returns a handle. */
#define MOCK_PEER_REGISTER _IOW('m', 3, struct mock_range)
#define MOCK_PEER_DEREGISTER _IO('m', 4)
/* /dev/mock_exporter: returns a dma-buf of that many bytes. */
#define MOCK_EXPORT _IO('m', 5)

#endif
