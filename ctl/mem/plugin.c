// SPDX-License-Identifier: GPL-2.0
/* The row of the memory table that a plug-in fills. Each operation calls the plug-in's own. */
#include <dlfcn.h>
#include <errno.h>
#include <gdr/memory_plugin.h>
#include <unistd.h>

#include "mem/source.h"

struct plugin_buffer {
	struct gdr_buffer public;
	bool allocated;
	uint64_t start; /* the address of its first byte in work requests */
};

static const struct gdr_memory_plugin *plugin_of(const struct buffer *buffer)
{
	return buffer->spec.source->private;
}

static struct gdr_buffer *public_of(const struct buffer *buffer)
{
	return &((struct plugin_buffer *)buffer->private)->public;
}

/* Turns what the plug-in's @function returned into a fault. */
static int outcome(struct buffer *buffer, enum step step, const char *function, int ret,
		   struct fault *fault)
{
	char *error = public_of(buffer)->error;
	const char *text;

	if (!ret)
		return 0;
	text = fmt("the plug-in's %s()%s%.*s", function, *error ? ": " : "",
		   (int)sizeof(public_of(buffer)->error), error);
	*error = '\0';
	if (ret == -EOPNOTSUPP)
		return fault_unsupported(fault, step, fmt("%s: not supported", text));
	if (ret > 0 || ret < -4095)
		return fault_set(fault, step, 0, "%s returned %d, which is neither 0 nor -errno",
				 text, ret);
	return fault_set(fault, step, -ret, "%s", text);
}

static int plugin_alloc(struct buffer *buffer, struct fault *fault)
{
	struct plugin_buffer *own = buffer->private = pool_new(struct plugin_buffer);
	bool is_device_memory;
	const char *problem;
	int ret;

	own->public = (struct gdr_buffer){ buffer->spec.gpu, whole_gpu_pages(buffer->bytes) };
	ret = outcome(buffer, STEP_ALLOCATE, "allocate", plugin_of(buffer)->allocate(&own->public),
		      fault);
	own->allocated = !ret;
	buffer->address = own->start = own->public.address;
	if (ret || buffer->spec.memory != MEMORY_PEERMEM)
		return ret;
	if (!buffer->address)
		return fault_unsupported(fault, STEP_ALLOCATE,
					 "the plug-in gives no address for a peer-memory client");
	problem = classify_address(buffer->address, &is_device_memory);
	if (problem)
		return fault_unsupported(fault, STEP_ALLOCATE, problem);
	if (!is_device_memory)
		return fault_unsupported(fault, STEP_ALLOCATE,
					 "the plug-in's address is in ordinary host memory, which "
					 "no peer-memory client is asked about");
	return 0;
}

static void plugin_free(struct buffer *buffer)
{
	if (((struct plugin_buffer *)buffer->private)->allocated)
		plugin_of(buffer)->free(public_of(buffer));
}

static int plugin_export(struct buffer *buffer, struct fault *fault)
{
	struct plugin_buffer *own = buffer->private;
	int fd = -1, ret;

	ret = outcome(buffer, STEP_EXPORT, "export_dmabuf",
		      plugin_of(buffer)->export_dmabuf(&own->public, &fd, &buffer->dmabuf_offset),
		      fault);
	if (ret)
		return ret;
	if (fd < 0)
		return fault_set(fault, STEP_EXPORT, 0,
				 "the plug-in's export_dmabuf() returned 0, but gave no "
				 "descriptor");
	buffer->dmabuf = fd;
	/* The NIC needs some address, with the same position in its page as the offset has. */
	if (!own->start)
		buffer->address = own->start = buffer->dmabuf_offset;
	return 0;
}

/* @buffer may be a part of the plug-in's. */
static size_t whole_offset(const struct buffer *buffer, size_t offset)
{
	return buffer->address - ((const struct plugin_buffer *)buffer->private)->start + offset;
}

static int plugin_write(struct buffer *buffer, size_t offset, const void *data, size_t bytes,
			struct fault *fault)
{
	return outcome(buffer, STEP_ALLOCATE, "write",
		       plugin_of(buffer)->write(public_of(buffer), whole_offset(buffer, offset),
						data, bytes),
		       fault);
}

static int plugin_read(struct buffer *buffer, size_t offset, void *data, size_t bytes,
		       struct fault *fault)
{
	return outcome(buffer, STEP_ALLOCATE, "read",
		       plugin_of(buffer)->read(public_of(buffer), whole_offset(buffer, offset),
					       data, bytes),
		       fault);
}

static int plugin_revoke(struct buffer *buffer, struct fault *fault)
{
	return outcome(buffer, STEP_RELEASE, "revoke", plugin_of(buffer)->revoke(public_of(buffer)),
		       fault);
}

static int plugin_move(struct buffer *buffer, struct fault *fault)
{
	return outcome(buffer, STEP_RELEASE, "move", plugin_of(buffer)->move(public_of(buffer)),
		       fault);
}

static const char *why_unusable(const struct gdr_memory_plugin *plugin)
{
	if (!plugin)
		return "it does not define gdr_memory_plugin; see <gdr/memory_plugin.h>";
	if (!plugin->version)
		return "its version is 0; set it to GDR_MEMORY_PLUGIN_VERSION";
	if (plugin->version > GDR_MEMORY_PLUGIN_VERSION)
		return fmt("it has version %u of the interface, and this gdrctl knows only up to "
			   "%d; upgrade gdrctl, or rebuild the plug-in with its header",
			   plugin->version, GDR_MEMORY_PLUGIN_VERSION);
	if (!plugin->allocate || !plugin->free)
		return fmt("it has no %s()", plugin->allocate ? "free" : "allocate");
	if (!plugin->read || !plugin->write)
		return fmt("it has no %s()", plugin->read ? "write" : "read");
	return NULL;
}

const char *source_open_plugin(struct memory_source *source, const char *library)
{
	/* dlopen() would not look in the current directory. */
	void *handle = dlopen(strchr(library, '/') || access(library, F_OK) ? library :
									      fmt("./%s", library),
			      RTLD_NOW);
	struct memory_ops *ops = pool_new(struct memory_ops);
	struct gdr_memory_plugin *plugin;

	if (!handle)
		return fmt("cannot load the memory plug-in: %s", dlerror());
	plugin = dlsym(handle, "gdr_memory_plugin");
	if (why_unusable(plugin))
		return fmt("%s is not a usable memory plug-in: %s", library, why_unusable(plugin));
	*ops = (struct memory_ops){
		.alloc = plugin_alloc,
		.free = plugin_free,
		.export = plugin->export_dmabuf ? plugin_export : NULL,
		.revoke = plugin->revoke ? plugin_revoke : NULL,
		.move = plugin->move ? plugin_move : NULL,
		.write = plugin_write,
		.read = plugin_read,
	};
	*source = (struct memory_source){ ops,
					  text_basename(library),
					  .has_address = true,
					  .has_dmabuf = plugin->export_dmabuf,
					  .dmabuf = -1,
					  .private = plugin };
	return NULL;
}
