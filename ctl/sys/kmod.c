// SPDX-License-Identifier: GPL-2.0
#include "sys/kmod.h"

#include <errno.h>
#include <libkmod.h>
#include <unistd.h>

#include "sys/dl.h"

#define KMOD_CALLS(X)                          \
	X(new)                                 \
	X(unref)                               \
	X(set_log_priority)                    \
	X(list_next)                           \
	X(module_new_from_path)                \
	X(module_unref)                        \
	X(module_get_info)                     \
	X(module_info_get_key)                 \
	X(module_info_get_value)               \
	X(module_info_free_list)               \
	X(module_get_symbols)                  \
	X(module_symbol_get_symbol)            \
	X(module_symbol_get_crc)               \
	X(module_symbols_free_list)            \
	X(module_get_dependency_symbols)       \
	X(module_dependency_symbol_get_symbol) \
	X(module_dependency_symbol_get_bind)   \
	X(module_dependency_symbol_get_crc)    \
	X(module_dependency_symbols_free_list)

static struct kmod_lib {
#define X(name) __typeof__(kmod_##name) *name;
	KMOD_CALLS(X)
#undef X
} lib;

#define each_entry(entry, list) \
	for (struct kmod_list *entry = (list); entry; entry = lib.list_next(list, entry))

static bool load(void)
{
	static const struct dl_symbol symbols[] = {
#define X(name) { "kmod_" #name, offsetof(struct kmod_lib, name), false },
		KMOD_CALLS(X)
#undef X
	};
	static struct dl_library library = DL_LIBRARY("libkmod.so.2", symbols, &lib);

	return dl_load(&library, NULL);
}

static int compare_symbols(const void *a, const void *b)
{
	return strcmp((*(struct kmod_symbol *const *)a)->name,
		      (*(struct kmod_symbol *const *)b)->name);
}

static void add_symbol(kmod_symbols *symbols, const char *name, uint64_t crc)
{
	struct kmod_symbol *symbol = pool_new(struct kmod_symbol);

	*symbol = (struct kmod_symbol){ fmt("%s", name), (uint32_t)crc };
	list_add(symbols, symbol);
}

static int read_module(const struct kmod_module *module, struct kmod_contents *contents)
{
	struct kmod_list *info = NULL, *imports = NULL, *exports = NULL;

	if (lib.module_get_info(module, &info) <= 0)
		return -EBADMSG;
	each_entry(entry, info)
		list_add(&contents->info, fmt("%s=%s", lib.module_info_get_key(entry),
					      lib.module_info_get_value(entry)));
	lib.module_info_free_list(info);

	if (lib.module_get_dependency_symbols(module, &imports) < 0)
		return -EBADMSG;
	each_entry(entry, imports)
		if (lib.module_dependency_symbol_get_bind(entry) != KMOD_SYMBOL_WEAK)
			add_symbol(&contents->imports,
				   lib.module_dependency_symbol_get_symbol(entry),
				   lib.module_dependency_symbol_get_crc(entry));
	lib.module_dependency_symbols_free_list(imports);

	/* This fails for a module that exports nothing. */
	lib.module_get_symbols(module, &exports);
	each_entry(entry, exports)
		add_symbol(&contents->exports, lib.module_symbol_get_symbol(entry),
			   lib.module_symbol_get_crc(entry));
	lib.module_symbols_free_list(exports);

	list_sort(&contents->imports, compare_symbols);
	list_sort(&contents->exports, compare_symbols);
	return 0;
}

/* libkmod gets our descriptor and no configuration, so that a sysroot's links stay inside it. */
int kmod_read(const struct fs *fs, const char *path, struct kmod_contents *contents)
{
	static const char *const no_configuration[] = { NULL };
	int fd = fs_open(fs, path), ret = -ENOPKG;
	struct kmod_module *module;
	struct kmod_ctx *context;

	*contents = (struct kmod_contents){ 0 };
	if (fd < 0)
		return fd;
	context = load() ? lib.new("/", no_configuration) : NULL;
	if (context) {
		lib.set_log_priority(context, 0);
		ret = lib.module_new_from_path(context, fmt("/proc/self/fd/%d", fd), &module);
		if (!ret) {
			ret = read_module(module, contents);
			lib.module_unref(module);
		}
		lib.unref(context);
	}
	close(fd);
	return ret;
}

const char *kmod_info(const struct kmod_contents *contents, const char *key)
{
	list_each(entry, &contents->info)
		if (text_starts(entry, key) && entry[strlen(key)] == '=')
			return entry + strlen(key) + 1;
	return NULL;
}

struct kmod_symbol *kmod_symbol_find(const kmod_symbols *symbols, const char *name)
{
	const struct kmod_symbol *key = &(struct kmod_symbol){ name, 0 };
	struct kmod_symbol **found;

	if (!symbols->len)
		return NULL;
	found = bsearch(&key, symbols->at, symbols->len, sizeof(void *), compare_symbols);
	return found ? *found : NULL;
}
