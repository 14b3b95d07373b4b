// SPDX-License-Identifier: GPL-2.0
#include "mem/buffer.h"

#include <errno.h>

#include "sys/fs.h"
#include "util/units.h"

#define STAGING_BYTES ((size_t)MIB)

extern const struct memory_ops cuda_memory;

/* By PCI vendor. Any other accelerator gets the first, in case CUDA knows it. */
static const struct gpu_kind {
	int64_t vendor;
	const struct memory_ops *ops;
	const char *lack; /* why there is no @ops */
} gpu_kinds[] = {
	{ PCI_VENDOR_NVIDIA, &cuda_memory },
	{ PCI_VENDOR_AMD_GPU, NULL,
	  "gdrctl gets GPU memory through CUDA only, so it cannot test an AMD GPU" },
};

static const struct gpu_kind *kind_of(const char *bdf)
{
	char *vendor;

	if (fs_read(&FS_LIVE, fmt("/sys/bus/pci/devices/%s/vendor", bdf), &vendor, NULL))
		return gpu_kinds;
	for (size_t i = 0; i < ARRAY_SIZE(gpu_kinds); i++)
		if (gpu_kinds[i].vendor == strtol(vendor, NULL, 16))
			return &gpu_kinds[i];
	return gpu_kinds;
}

const char *gpu_untestable(const struct route *route)
{
	return route->gpu_state != GPU_USABLE ? route->peermem.why :
						kind_of(route->gpu->pci->bdf)->lack;
}

static const struct memory_ops *ops_for(const struct buffer_spec *spec)
{
	if (spec->memory == MEMORY_HOST)
		return &host_memory;
	return spec->memory == MEMORY_P2PMEM ? &p2p_memory : kind_of(spec->gpu)->ops;
}

int buffer_alloc(struct buffer *buffer, const struct buffer_spec *spec, size_t bytes,
		 struct fault *fault)
{
	int ret;

	*buffer = (struct buffer){
		.ops = ops_for(spec), .spec = *spec, .bytes = bytes, .dmabuf = -1
	};
	if (!buffer->ops)
		return fault_unsupported(fault, STEP_ALLOCATE, kind_of(spec->gpu)->lack);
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

int buffer_write(struct buffer *buffer, const void *data, size_t bytes, struct fault *fault)
{
	if (!buffer->host)
		return buffer->ops->write(buffer, 0, data, bytes, fault);
	memcpy(buffer->host, data, bytes);
	return 0;
}

int buffer_read(struct buffer *buffer, void *data, size_t bytes, struct fault *fault)
{
	if (!buffer->host)
		return buffer->ops->read(buffer, 0, data, bytes, fault);
	memcpy(data, buffer->host, bytes);
	return 0;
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
