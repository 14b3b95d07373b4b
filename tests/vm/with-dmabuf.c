// SPDX-License-Identifier: GPL-2.0
/* with-dmabuf BYTES COMMAND...: runs COMMAND with a dma-buf of acme's as descriptor 9. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../examples/memory-plugin/acme_ioctl.h"

int main(int argc, char **argv)
{
	int file = open(ACME_DEVICE, O_RDWR | O_CLOEXEC);

	if (argc < 3 ||
	    mmap(NULL, strtoul(argv[1], NULL, 0), PROT_NONE, MAP_SHARED, file, 0) == MAP_FAILED ||
	    dup2(ioctl(file, ACME_EXPORT), 9) < 0)
		err(2, "cannot make a dma-buf");
	execvp(argv[2], argv + 2);
	err(2, "%s", argv[2]);
}
