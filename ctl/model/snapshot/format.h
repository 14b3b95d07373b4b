/* SPDX-License-Identifier: GPL-2.0 */
/* The tables that say where each fact is in a snapshot. Saving and loading both follow them. */
#ifndef MODEL_SNAPSHOT_FORMAT_H
#define MODEL_SNAPSHOT_FORMAT_H

#include "model/snapshot/snapshot.h"

enum field_type {
	FIELD_BOOL,
	FIELD_INT, /* of any size, from @min to @max if they differ */
	FIELD_REAL,
	FIELD_ENUM,
	FIELD_TEXT,
	FIELD_CHARS, /* an array */
	FIELD_TEXTS,
	FIELD_FACT,
	FIELD_TEXT_FACT, /* has a text whenever it is known */
	FIELD_IP,
	FIELD_ADDRESS,
	FIELD_FAMILY,
	FIELD_FUNCTION, /* points to a PCI function */
	FIELD_PORT,
	FIELD_OBJECT,
	FIELD_POINTER, /* to an object of its own, or NULL */
	FIELD_LIST,
	FIELD_KERNEL_LOG, /* stands for a field for each signature: see kernel_log_shape() */
};

/*
 * Every flag but FIELD_REQUIRED selects how a field is redacted. A field with none of them keeps
 * only its public words.
 */
enum {
	FIELD_REQUIRED = 1 << 0,
	FIELD_PUBLIC = 1 << 1, /* never redacted, even on a host that is called "nvidia" */
	/* A device's name, or a message: only paths, hosts and addresses are redacted. */
	FIELD_PROSE = 1 << 2,
	FIELD_LID = 1 << 3,
	FIELD_HOSTNAME = 1 << 4,
	FIELD_CMDLINE = 1 << 5,
	FIELD_SETTING_NAME = 1 << 6,
	FIELD_SETTING_VALUE = 1 << 7,
	FIELD_VARIABLE = 1 << 8, /* "NAME=VALUE" */
	FIELD_CUFILE_KEY = 1 << 9,
	FIELD_FILESYSTEM = 1 << 10,
};

struct field {
	const char *key; /* saved files have it, so it never changes */
	enum field_type type;
	size_t offset, bytes;
	unsigned int flags;
	size_t count; /* of an array of this type; 0 for one value */
	const struct shape *shape;
	const char *const *names; /* of an enum's values; ends with NULL */
	int64_t min, max;
};

struct shape {
	size_t bytes;
	const struct field *fields; /* ends with an empty entry */
};

typedef LIST(void) any_list;

extern const struct shape snapshot_shape;
/* Its keys go into the object that has the FIELD_KERNEL_LOG. */
const struct shape *kernel_log_shape(void);
/* Indexed by enum fact_state. */
extern const char *const fact_state_names[];

#endif
