// SPDX-License-Identifier: GPL-2.0
#include "mem/buffer.h"

#include <errno.h>

#include "util/units.h"

#define STAGING_BYTES ((size_t)MIB)

int buffer_alloc(struct buffer *buffer, const struct buffer_spec *spec, size_t bytes,
		 struct fault *fault)
{
	static const struct memory_ops *const kinds[] = {
		[MEMORY_HOST] = &host_memory,
		[MEMORY_PEERMEM] = &cuda_memory,
		[MEMORY_DMABUF] = &cuda_memory,
		[MEMORY_P2PMEM] = &p2p_memory,
	};
	int ret;

	*buffer = (struct buffer){
		.ops = kinds[spec->memory], .spec = *spec, .bytes = bytes, .dmabuf = -1
	};
	fault->step = STEP_ALLOCATE;
	ret = buffer->ops->alloc(buffer, fault);
	if (ret)
		buffer_free(buffer);
	return ret;
}

void buffer_free(struct buffer *buffer)
{
	if (buffer->ops)
		buffer->ops->free(buffer);
	*buffer = (struct buffer){ 0 };
}

int buffer_attach(struct buffer *buffer, struct fault *fault)
{
	return buffer->ops->attach ? buffer->ops->attach(buffer, fault) : 0;
}

/* Fills or checks memory that the CPU cannot touch, a piece at a time. */
static int staged(struct buffer *buffer, size_t offset, size_t bytes, struct pattern pattern,
		  bool check, struct fault *fault)
{
	void *staging = malloc(STAGING_BYTES);
	int ret = 0;

	if (!staging)
		return fault_set(fault, STEP_ALLOCATE, ENOMEM, "a staging buffer");
	for (size_t at = 0; !ret && at < bytes; at += STAGING_BYTES) {
		size_t len = MIN(bytes - at, STAGING_BYTES);

		if (check) {
			ret = buffer->ops->read(buffer, offset + at, staging, len, fault);
			if (!ret)
				ret = pattern_check(staging, len, pattern.stream, at, fault);
		} else {
			pattern_fill(staging, len, pattern, at);
			ret = buffer->ops->write(buffer, offset + at, staging, len, fault);
		}
	}
	free(staging);
	return ret;
}

int buffer_fill(struct buffer *buffer, size_t offset, size_t bytes, struct pattern pattern,
		struct fault *fault)
{
	fault->step = STEP_ALLOCATE;
	if (!buffer->host)
		return staged(buffer, offset, bytes, pattern, false, fault);
	pattern_fill((char *)buffer->host + offset, bytes, pattern, 0);
	return 0;
}

int buffer_check(struct buffer *buffer, size_t offset, size_t bytes, uint32_t stream,
		 struct fault *fault)
{
	fault->step = STEP_COMPARE;
	if (!buffer->host)
		return staged(buffer, offset, bytes, (struct pattern){ .stream = stream }, true,
			      fault);
	return pattern_check((char *)buffer->host + offset, bytes, stream, 0, fault);
}
