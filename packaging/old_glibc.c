// SPDX-License-Identifier: GPL-2.0
/* Functions that the static libraries need and glibc 2.28 lacks. Only for `make portable`. */
#include <stdlib.h>
#include <sys/random.h>

void arc4random_buf(void *buffer, size_t bytes);

/* expat asks for a few bytes, which getrandom() returns in one call. */
void arc4random_buf(void *buffer, size_t bytes)
{
	if (getrandom(buffer, bytes, 0) != (ssize_t)bytes)
		abort();
}
