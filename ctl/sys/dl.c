// SPDX-License-Identifier: GPL-2.0
#include "sys/dl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

static void resolve(struct dl_library *library)
{
	strings names = text_split(library->soname, " ");
	void *handle = NULL;

	for (size_t i = 0; !handle && i < names.len; i++) {
		handle = dlopen(names.at[i], RTLD_NOW | RTLD_GLOBAL);
		if (!handle && !i)
			snprintf(library->error, sizeof(library->error), "%s", dlerror());
	}
	if (!handle)
		return;
	library->error[0] = '\0';
	for (size_t i = 0; i < library->nr_symbols; i++) {
		const struct dl_symbol *symbol = &library->symbols[i];
		void *address = dlsym(handle, symbol->name);

		if (!address && !symbol->optional)
			snprintf(library->error, sizeof(library->error), "%s has no %s",
				 names.at[0], symbol->name);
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
