// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks the loading and unloading of the peer-memory API's modules. Linking to that API would stop
 * gdr.ko from loading wherever the API is missing, so modules are recognised by their symbol
 * tables.
 */
#include <linux/module.h>
#include <linux/nospec.h>

#include "compat/compat.h"
#include "gdr.h"

#define GDR_PEERMEM_SLOTS 32

/* Guards the table. Taken inside the module notifier chain's lock. */
static DEFINE_MUTEX(gdr_peermem_lock);
static struct gdr_peermem_args gdr_peermem_table[GDR_PEERMEM_SLOTS];

static u32 gdr_peermem_role(struct module *mod)
{
	const Elf_Sym *sym = gdr_module_symbol(mod, "ib_register_peer_memory_client");

	if (sym)
		return sym->st_shndx == SHN_UNDEF ? GDR_PEERMEM_CLIENT : GDR_PEERMEM_EXPORTER;
	if (IS_ENABLED(CONFIG_KALLSYMS) && !strcmp(mod->name, "nvidia_peermem"))
		return GDR_PEERMEM_STUB;
	return 0;
}

static struct gdr_peermem_args *gdr_peermem_find(const char *name)
{
	unsigned int i;

	for (i = 0; i < GDR_PEERMEM_SLOTS; i++)
		if (!strcmp(gdr_peermem_table[i].name, name))
			return &gdr_peermem_table[i];
	return NULL;
}

/* Claims an unused slot, or else the slot of a module that failed or was unloaded. */
static struct gdr_peermem_args *gdr_peermem_claim(const char *name)
{
	struct gdr_peermem_args *entry = gdr_peermem_find("");
	unsigned int i;

	for (i = 0; !entry && i < GDR_PEERMEM_SLOTS; i++)
		if (gdr_peermem_table[i].state >= GDR_MODULE_FAILED)
			entry = &gdr_peermem_table[i];
	if (entry) {
		memset(entry, 0, sizeof(*entry));
		strscpy(entry->name, name, sizeof(entry->name));
	}
	return entry;
}

/* @action is the module notifier's. Returns whether @mod has a role in the peer-memory API. */
bool gdr_peermem_note(struct module *mod, unsigned long action)
{
	u32 role = action == MODULE_STATE_COMING ? gdr_peermem_role(mod) : 0;
	struct gdr_peermem_args *entry;

	mutex_lock(&gdr_peermem_lock);
	entry = gdr_peermem_find(mod->name);
	if (!entry && role)
		entry = gdr_peermem_claim(mod->name);
	if (!entry)
		goto unlock;

	if (role) {
		entry->role = role;
		entry->state = GDR_MODULE_LOADING;
	} else if (action == MODULE_STATE_LIVE && entry->state == GDR_MODULE_LOADING) {
		entry->state = GDR_MODULE_LIVE;
	} else if (action == MODULE_STATE_GOING && entry->state == GDR_MODULE_LOADING) {
		entry->state = GDR_MODULE_FAILED;
		entry->failures++;
	} else if (action == MODULE_STATE_GOING && entry->state == GDR_MODULE_LIVE) {
		entry->state = GDR_MODULE_UNLOADED;
	}
unlock:
	mutex_unlock(&gdr_peermem_lock);
	return entry;
}

int gdr_query_peermem(struct gdr_peermem_args *args)
{
	u32 slot = args->slot;

	if (slot >= GDR_PEERMEM_SLOTS)
		return -ENOENT;
	mutex_lock(&gdr_peermem_lock);
	*args = gdr_peermem_table[array_index_nospec(slot, GDR_PEERMEM_SLOTS)];
	mutex_unlock(&gdr_peermem_lock);
	args->slot = slot;
	return args->name[0] ? 0 : -ENOENT;
}
