/* SPDX-License-Identifier: GPL-2.0 */
/* The part of gdrcopy's library that we call, declared here so that building does not need it. */
#ifndef SYS_GDRAPI_H
#define SYS_GDRAPI_H

#include <stddef.h>
#include <stdint.h>

#define GDRCOPY_DEVICE "/dev/gdrdrv"

struct gdrapi_session;

/* Passed by value. */
struct gdrapi_pin {
	unsigned long handle;
};

/* X(return type, symbol, parameters). An int result is 0 or a positive errno. */
#define GDRAPI_CALLS(X)                                                                 \
	X(struct gdrapi_session *, gdr_open, (void))                                    \
	X(int, gdr_close, (struct gdrapi_session *))                                    \
	X(int, gdr_pin_buffer,                                                          \
	  (struct gdrapi_session *, unsigned long, size_t, uint64_t, uint32_t,          \
	   struct gdrapi_pin *))                                                        \
	X(int, gdr_unpin_buffer, (struct gdrapi_session *, struct gdrapi_pin))          \
	X(int, gdr_map, (struct gdrapi_session *, struct gdrapi_pin, void **, size_t))  \
	X(int, gdr_unmap, (struct gdrapi_session *, struct gdrapi_pin, void *, size_t)) \
	X(int, gdr_copy_to_mapping, (struct gdrapi_pin, void *, const void *, size_t))  \
	X(int, gdr_copy_from_mapping, (struct gdrapi_pin, void *, const void *, size_t))

struct gdrapi_lib {
#define X(type, name, parameters) type(*name) parameters;
	GDRAPI_CALLS(X)
#undef X
};

const struct gdrapi_lib *gdrapi_load(const char **why);

#endif
