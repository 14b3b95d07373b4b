// SPDX-License-Identifier: GPL-2.0
#include "sys/dl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void resolve(struct dl_library *library)
{
	void *handle = dlopen(library->soname, RTLD_NOW | RTLD_GLOBAL);

	if (!handle) {
		snprintf(library->error, sizeof(library->error), "%s", dlerror());
		return;
	}
	for (size_t i = 0; i < library->nr_symbols; i++) {
		const struct dl_symbol *symbol = &library->symbols[i];
		void *address = dlsym(handle, symbol->name);

		if (!address && !symbol->optional)
			snprintf(library->error, sizeof(library->error), "%s has no %s",
				 library->soname, symbol->name);
		memcpy((char *)library->table + symbol->offset, &address, sizeof(address));
	}
}

const void *dl_load(struct dl_library *library, const char **why)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards every library */

	pthread_mutex_lock(&lock);
	if (!library->tried)
		resolve(library);
	library->tried = true;
	pthread_mutex_unlock(&lock);
	if (why)
		*why = library->error;
	return library->error[0] ? NULL : library->table;
}
