// SPDX-License-Identifier: GPL-2.0
#include "sys/pmix.h"

#include <stdint.h>

#include "sys/dl.h"
#include "util/text.h"

/* These layouts and numbers are fixed by the PMIx standard's ABI. */
struct pmix_proc {
	char space[256];
	uint32_t rank;
};

struct pmix_value {
	uint16_t type;
	char *string;
};

#define RANK_WILDCARD (UINT32_MAX - 1)
#define TYPE_STRING 3

struct pmix_lib {
	int (*init)(struct pmix_proc *self, void *info, size_t count);
	int (*get)(const struct pmix_proc *proc, const char *key, const void *info, size_t count,
		   struct pmix_value **value);
	int (*finalize)(const void *info, size_t count);
};

const char *pmix_node_list(void)
{
	static const struct dl_symbol symbols[] = {
		{ "PMIx_Init", offsetof(struct pmix_lib, init) },
		{ "PMIx_Get", offsetof(struct pmix_lib, get) },
		{ "PMIx_Finalize", offsetof(struct pmix_lib, finalize) },
	};
	static struct pmix_lib table;
	static struct dl_library library = DL_LIBRARY("libpmix.so.2", symbols, &table);
	const struct pmix_lib *pmix = getenv("PMIX_NAMESPACE") ? dl_load(&library, NULL) : NULL;
	struct pmix_value *value = NULL;
	const char *list = NULL;
	struct pmix_proc job;

	if (!pmix || pmix->init(&job, NULL, 0))
		return NULL;
	job.rank = RANK_WILDCARD;
	if (!pmix->get(&job, "pmix.nlist", NULL, 0, &value) && value && value->type == TYPE_STRING)
		list = fmt("%s", value->string);
	if (value && value->type == TYPE_STRING)
		free(value->string);
	free(value);
	pmix->finalize(NULL, 0);
	return list;
}
