// SPDX-License-Identifier: GPL-2.0
/*
 * Peer-memory clients that gdrctl does not know by name, and that gdr.ko did not see load. The RDMA
 * core does not list its clients. But each has a table of callbacks among its variables, which
 * gdr.ko can recognise.
 */
#include <unistd.h>

#include "collect/sources.h"
#include "sys/gdrdev.h"

struct search {
	struct node *node;
	strings modules;
	int fd;
};

static void take_client(struct peermem *peermem, const char *module,
			const struct gdr_callbacks_args *args)
{
	const char *name = fmt("%s", args->name);
	bool listed = strings_have(&peermem->clients, module) ||
		      strings_have(&peermem->registered, name);
	struct peer_client *client = peer_client_of_module(peermem, module, name);

	/* A second table in one module is another client. */
	if (client->callbacks.len || (client->name && !text_is(client->name, name))) {
		list_each(other, &peermem->details)
			if (text_is(other->name, name))
				client = other;
		if (!text_is(client->name, name))
			list_add(&peermem->details, client = pool_new(struct peer_client));
	}
	client->name = name;
	client->module = module;
	client->unconfirmed = !listed;
	if (*args->version)
		client->version = fact_text(fmt("%s", args->version));
	for (size_t i = 0; i < GDR_NR_CALLBACKS && *args->functions[i]; i++)
		list_add(&client->callbacks, fmt("%s", args->functions[i]));
}

/* "address type name", then a tab and "[module]". */
static void try_symbol(char *line, void *data)
{
	const struct search *search = data;
	char *type, *module = strchr(line, '[');
	struct gdr_callbacks_args args = { .address = strtoull(line, &type, 16) };

	if (!module || !args.address || *type != ' ' || !strchr("bBdDrR", type[1]))
		return;
	*strchrnul(++module, ']') = '\0';
	if (strings_have(&search->modules, module) &&
	    !gdrdev_query(search->fd, GDR_IOC_CALLBACKS, &args))
		take_client(&search->node->peermem, fmt("%s", module), &args);
}

static bool drives_a_nic(const struct node *node, const char *module)
{
	list_each(dev, &node->rdma)
		if (text_is(dev->driver.text, module))
			return true;
	return false;
}

/* The modules that link to the exporter, apart from those whose files show that they are no
 * clients. */
static strings possible_clients(const struct fs *fs, const struct node *node)
{
	strings holders = { 0 }, possible = { 0 };

	if (known(node->peermem.exporter))
		read_dir(fs, fmt("/sys/module/%s/holders", node->peermem.exporter.text), &holders);
	list_each(name, &holders) {
		const struct module_file *file = kernel_module(&node->installed, name);

		if (file && known(file->contents) ?
			    file->imports_peer_api :
			    !text_matches(name, "gdr ib_* iw_* rdma_* mlx[45]_*") &&
				    !drives_a_nic(node, name))
			list_add(&possible, name);
	}
	return possible;
}

void collect_other_clients(const struct fs *fs, struct node *node, const strings *named)
{
	struct peermem *peermem = &node->peermem;
	strings possible = possible_clients(fs, node);
	struct search search = { node };

	list_each(name, &possible)
		if (!text_has_word(gpu_makers[GPU_NVIDIA]->peer_modules, name))
			list_add(&search.modules, name);
	list_each(name, named)
		if (node_module(node, name))
			strings_add_once(&search.modules, name);
	search.fd = search.modules.len && known(node->module.version) ? gdrdev_open() : -1;
	if (search.fd >= 0) {
		fs_each_line(fs, "/proc/kallsyms", try_symbol, &search);
		close(search.fd);
	}
	list_each(name, &possible)
		if (!peer_client_in(peermem, name))
			list_add(&peermem->undecided, name);
}
