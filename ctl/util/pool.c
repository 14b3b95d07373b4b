// SPDX-License-Identifier: GPL-2.0
#include "util/pool.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#define BLOCK_BYTES ((size_t)64 * 1024)

struct pool_block {
	struct pool_block *older;
	size_t size, used;
	alignas(max_align_t) char bytes[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards newest and its blocks */
static struct pool_block *newest;

static void add_block(size_t size)
{
	struct pool_block *block = malloc(sizeof(*block) + size);

	if (!block) {
		fputs("gdrctl: out of memory\n", stderr);
		abort();
	}
	*block = (struct pool_block){ .older = newest, .size = size };
	newest = block;
}

void *pool_alloc(size_t bytes)
{
	size_t padded = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	void *p;

	pthread_mutex_lock(&lock);
	if (!newest || newest->size - newest->used < padded)
		add_block(MAX(padded, BLOCK_BYTES));
	p = newest->bytes + newest->used;
	newest->used += padded;
	pthread_mutex_unlock(&lock);
	return memset(p, 0, bytes);
}

struct pool_mark pool_mark(void)
{
	struct pool_mark mark;

	pthread_mutex_lock(&lock);
	mark = (struct pool_mark){ newest, newest ? newest->used : 0 };
	pthread_mutex_unlock(&lock);
	return mark;
}

void pool_release(struct pool_mark mark)
{
	pthread_mutex_lock(&lock);
	while (newest != mark.block) {
		struct pool_block *older = newest->older;

		free(newest);
		newest = older;
	}
	if (newest)
		newest->used = mark.used;
	pthread_mutex_unlock(&lock);
}

/* The capacity is not stored: it is the next power of two. */
void *list_grow(void *items, size_t len)
{
	void *bigger;

	if (len & (len - 1))
		return items;
	bigger = pool_alloc((len ? 2 * len : 1) * sizeof(void *));
	return len ? memcpy(bigger, items, len * sizeof(void *)) : bigger;
}
