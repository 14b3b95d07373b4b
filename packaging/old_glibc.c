// SPDX-License-Identifier: GPL-2.0
/* What the host's static libraries call and glibc 2.28 lacks. Only `make portable` links this. */
#include <stdlib.h>
#include <sys/random.h>

void arc4random_buf(void *buffer, size_t bytes);

/* expat asks for a few bytes, which getrandom() gives whole. */
void arc4random_buf(void *buffer, size_t bytes)
{
	if (getrandom(buffer, bytes, 0) != (ssize_t)bytes)
		abort();
}
