/* SPDX-License-Identifier: GPL-2.0 */
/* Module files, compressed or not, through libkmod. Nothing is loaded. */
#ifndef SYS_KMOD_H
#define SYS_KMOD_H

#include "sys/fs.h"

struct kmod_symbol {
	const char *name;
	uint32_t crc; /* 0 without symbol versions */
};

/* Sorted by name. */
typedef LIST(struct kmod_symbol) kmod_symbols;

struct kmod_contents {
	strings info; /* "key=value", as modinfo has them */
	kmod_symbols imports; /* without the weak ones, which may stay unresolved */
	kmod_symbols exports;
};

/* Gives 0 or -errno: ENOPKG without libkmod, and EBADMSG if the file is not a module. */
int kmod_read(const struct fs *fs, const char *path, struct kmod_contents *contents);
/* The first value with that key, or NULL. */
const char *kmod_info(const struct kmod_contents *contents, const char *key);
struct kmod_symbol *kmod_symbol_find(const kmod_symbols *symbols, const char *name);

#endif
