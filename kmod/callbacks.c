// SPDX-License-Identifier: GPL-2.0
/* The names of a peer-memory client's callbacks, from its table of them. */
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "compat/probing.h"
#include "gdr.h"
#include "trace.h"

/* sprint_symbol() gives "name+0x0/0x40 [module]" for the start of a module's symbol. */
unsigned long gdr_symbol_at(unsigned long address, char symbol[GDR_SYMBOL_MAX])
{
	char *text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL), *offset, *module;
	unsigned long bytes = 0;

	if (!text)
		return 0;
	/* It prints the module's name after its own lookup, and we hold no reference. */
	rcu_read_lock();
	sprint_symbol(text, address);
	rcu_read_unlock();
	offset = strstr(text, "+0x0/");
	module = strchr(text, '[');
	if (offset && module) {
		*offset = '\0';
		module[strcspn(module, " ]")] = '\0';
		if (sscanf(offset + 1, "0x0/%lx ", &bytes) != 1 ||
		    snprintf(symbol, GDR_SYMBOL_MAX, "%s:%s", module + 1, text) >= GDR_SYMBOL_MAX)
			bytes = 0;
	}
	kfree(text);
	return bytes;
}

static bool gdr_is_client_name(const char *name, size_t room)
{
	size_t i;

	for (i = 0; i < room && name[i]; i++)
		if (name[i] < ' ' || name[i] > '~')
			return false;
	return i && i < room;
}

static int gdr_name_callbacks(const struct gdr_peer_client *client, struct gdr_callbacks_args *args)
{
	const unsigned long functions[GDR_NR_CALLBACKS] = {
		client->acquire,   client->get_pages, client->dma_map,
		client->dma_unmap, client->put_pages, client->release,
	};
	unsigned int i;

	for (i = 0; i < GDR_NR_CALLBACKS - !client->release; i++)
		if (!gdr_symbol_at(functions[i], args->functions[i]))
			return -ENOENT;
	strscpy(args->name, client->name, sizeof(args->name));
	strscpy(args->version, client->version, sizeof(args->version));
	return 0;
}

/* Only a module's own variable is read, so the address cannot be a device's register. */
int gdr_query_callbacks(struct gdr_callbacks_args *args)
{
	unsigned long address = args->address;
	struct gdr_peer_client client;
	char variable[GDR_SYMBOL_MAX];

	if (!capable(CAP_SYS_ADMIN) || gdr_kprobes_locked_down())
		return -EPERM;
	if (gdr_symbol_at(address, variable) < sizeof(client) ||
	    gdr_peek(&client, (const void *)address, sizeof(client)) ||
	    !gdr_is_client_name(client.name, sizeof(client.name)))
		return -ENOENT;
	return gdr_name_callbacks(&client, args);
}
