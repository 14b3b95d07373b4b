// SPDX-License-Identifier: GPL-2.0
/*
 * A stand-in libgdrapi.so.2, over the stand-in libcuda. A mapping is the device address itself.
 *
 *   MOCK_GDRAPI_FAULT  a call that fails: open, pin, map or unpin; "hang" in pin; "drop", which
 *                      loses writes; or "flip", which changes a bit of what is read
 *   MOCK_CUDA_LOG      a file that gets each call's name
 */
#include "sys/gdrapi.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/cuda.h"

#define X(type, name, parameters) type name parameters;
GDRAPI_CALLS(X)
#undef X

#define GPU_PAGE_BYTES 65536
#define FLIPPED_OFFSET 1000
#define CUDA(name) ((__typeof__(((struct cuda_lib *)0)->name))dlsym(RTLD_DEFAULT, #name))

static bool fault_is(const char *name)
{
	const char *fault = getenv("MOCK_GDRAPI_FAULT");

	return fault && !strcmp(fault, name);
}

static int enter(const char *call)
{
	const char *path = getenv("MOCK_CUDA_LOG");
	FILE *log = path ? fopen(path, "a") : NULL;

	if (log) {
		fprintf(log, "gdr_%s\n", call);
		fclose(log);
	}
	return fault_is(call) ? EINVAL : 0;
}

struct gdrapi_session *gdr_open(void)
{
	static char session;

	return enter("open") ? NULL : (struct gdrapi_session *)&session;
}

int gdr_close(struct gdrapi_session *session)
{
	return enter("close");
}

int gdr_pin_buffer(struct gdrapi_session *session, unsigned long address, size_t bytes,
		   uint64_t token, uint32_t space, struct gdrapi_pin *pin)
{
	while (fault_is("hang"))
		pause();
	pin->handle = address;
	return address % GPU_PAGE_BYTES ? EINVAL : enter("pin");
}

int gdr_unpin_buffer(struct gdrapi_session *session, struct gdrapi_pin pin)
{
	return enter("unpin");
}

int gdr_map(struct gdrapi_session *session, struct gdrapi_pin pin, void **mapping, size_t bytes)
{
	*mapping = (void *)pin.handle;
	return enter("map");
}

int gdr_unmap(struct gdrapi_session *session, struct gdrapi_pin pin, void *mapping, size_t bytes)
{
	return enter("unmap");
}

int gdr_copy_to_mapping(struct gdrapi_pin pin, void *mapping, const void *from, size_t bytes)
{
	if (fault_is("drop"))
		return 0;
	return CUDA(cuMemcpyHtoD_v2)((uintptr_t)mapping, from, bytes) ? EINVAL : 0;
}

int gdr_copy_from_mapping(struct gdrapi_pin pin, void *to, const void *mapping, size_t bytes)
{
	if (CUDA(cuMemcpyDtoH_v2)(to, (uintptr_t)mapping, bytes))
		return EINVAL;
	if (fault_is("flip") && bytes > FLIPPED_OFFSET)
		((char *)to)[FLIPPED_OFFSET] ^= 1;
	return 0;
}
