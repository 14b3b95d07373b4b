// SPDX-License-Identifier: GPL-2.0
#include "model/snapshot/redact.h"

#include "model/libs/library.h"
#include "model/secrets.h"
#include "model/snapshot/format.h"

#define MOUNT_TABLE ".mount_table."
#define ADDRESS_LIST ".rdma_dev_addr_list"

static const char *redact_prose(struct redaction *r, const char *text)
{
	return pseudonymize_paths(&r->pseudonyms, redact(r->redactor, text));
}

static const char *redact_words(struct redaction *r, const char *text)
{
	return pseudonymize_words(&r->pseudonyms, redact(r->redactor, text));
}

/* A setting may name a device by any prefix of its name. */
static void allow_device(struct redaction *r, const char *name)
{
	const size_t longest = 64;

	name = redact(r->redactor, name);
	for (size_t len = strnlen(name, longest); len; len--)
		pseudonyms_allow(&r->pseudonyms, text_copy(name, len));
}

static bool names_library_setting(const char *written)
{
	const char *name = nccl_intended_name(written);

	return name && is_library_setting(name);
}

struct redaction redaction_start(struct redactor *redactor, const struct node *node)
{
	struct redaction r = { redactor, pseudonyms_new() };

	list_each(dev, &node->rdma)
		allow_device(&r, dev->name);
	list_each(name, &node->interfaces)
		allow_device(&r, name);
	list_each(module, &node->kernel.modules)
		pseudonyms_allow(&r.pseudonyms, module->name);
	list_each(entry, &node->process.environ)
		pseudonyms_allow(&r.pseudonyms, text_copy(entry, strcspn(entry, "=")));
	list_each(setting, &node->nccl.settings)
		if (names_library_setting(setting->name))
			pseudonyms_allow(&r.pseudonyms, setting->name);
	pseudonyms_allow(&r.pseudonyms, node->system.release.text);
	list_each(kernel, &node->kernels)
		pseudonyms_allow(&r.pseudonyms, kernel->release);
	return r;
}

static const char *redact_value(struct redaction *r, const char *value)
{
	const char *address = pseudonymize_ip_text(&r->pseudonyms, value);

	return address ? address : value_is_plain(value) ? value : redact_words(r, value);
}

/* Keys are kept, except that a key under mount_table contains a mount's path. */
static const char *redact_cufile_key(struct redaction *r, const char *key)
{
	const char *path = strstr(key, MOUNT_TABLE), *leaf;

	if (!path)
		return text_is_name(key, "_.") ? key : redact_words(r, key);
	path += strlen(MOUNT_TABLE);
	leaf = text_ends(path, ADDRESS_LIST) ? ADDRESS_LIST : "";
	return fmt("%s" MOUNT_TABLE "%s%s",
		   redact_words(r, text_copy(key, path - key - strlen(MOUNT_TABLE))),
		   redact_words(r, text_copy(path, strlen(path) - strlen(leaf))), leaf);
}

/* Keeps what is before @separator. */
static const char *redact_after(struct redaction *r, const char *text, char separator)
{
	const char *rest = strchr(text, separator);

	return rest ? fmt("%s%s", text_copy(text, rest + 1 - text), redact_value(r, rest + 1)) :
		      text;
}

const char *redact_field(struct redaction *r, unsigned int flags, const char *text)
{
	if (flags & FIELD_PUBLIC)
		return text;
	if (flags & FIELD_PROSE)
		return redact_prose(r, text);
	if (flags & FIELD_HOSTNAME)
		return "[host]";
	if (flags & FIELD_SETTING_VALUE)
		return redact_value(r, text);
	if (flags & FIELD_VARIABLE)
		return redact_after(r, text, '=');
	/* Whoever mounts with FUSE chooses the subtype, as in "fuse.sshfs". */
	if (flags & FIELD_FILESYSTEM)
		return redact_after(r, text, '.');
	if (flags & FIELD_CUFILE_KEY)
		return redact_cufile_key(r, text);
	if (flags & FIELD_SETTING_NAME && names_library_setting(text))
		return text;
	return redact_words(r, flags & FIELD_CMDLINE ? cmdline_for_rdma(text) : text);
}
