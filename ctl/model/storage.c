// SPDX-License-Identifier: GPL-2.0
#include "model/storage.h"

#include "util/units.h"

static bool path_under(const char *path, const char *dir)
{
	size_t len = strlen(dir);

	return text_is(dir, "/") || (text_starts(path, dir) && (!path[len] || path[len] == '/'));
}

/* Among the mounts on @above that contain @path, the outermost hides the others. */
static const struct mount *next_mount(const struct storage *storage, const struct mount *above,
				      const char *path)
{
	const struct mount *next = NULL;

	list_each(mount, &storage->mounts)
		if (mount != above && (!above || mount->parent_id == above->id) &&
		    path_under(path, mount->path) &&
		    (!next || strlen(mount->path) < strlen(next->path)))
			next = mount;
	return next;
}

const struct mount *storage_mount_of(const struct storage *storage, const char *path)
{
	const struct mount *found = NULL, *next;

	for (size_t n = 0; n < storage->mounts.len && (next = next_mount(storage, found, path));
	     n++)
		found = next;
	return found;
}

const struct block_dev *storage_block(const struct storage *storage, const char *name)
{
	list_each(block, &storage->blocks)
		if (text_is(name, block->name))
			return block;
	return NULL;
}

const char *mount_option(const struct mount *mount, const char *name)
{
	strings options = text_split(mount->options, ",");
	size_t len = strlen(name);

	list_each(option, &options)
		if (text_starts(option, name) && (!option[len] || option[len] == '='))
			return option + len + !!option[len];
	return NULL;
}

const struct setting *cufile_get(const struct cufile_config *config, const char *key)
{
	const struct setting *found = NULL;

	list_each(setting, &config->settings)
		if (text_is(setting->name, key))
			found = setting;
	return found;
}

enum answer cufile_flag(const struct cufile_config *config, const char *key)
{
	const struct setting *setting = cufile_get(config, key);

	if (!setting)
		return ANSWER_UNKNOWN;
	return text_is(setting->value, "true") ? ANSWER_YES : ANSWER_NO;
}

int64_t cufile_number(const struct cufile_config *config, const char *key, int64_t otherwise)
{
	const struct setting *setting = cufile_get(config, key);
	int64_t value;

	return setting && number_parse(setting->value, 10, &value) ? value : otherwise;
}

const char *cufile_list_text(const strings *items)
{
	return fmt("[%s]", strings_brief(items, 8));
}

const char *cufile_setting_text(const struct setting *setting)
{
	return fmt("%s sets %s to %s", setting->origin, setting->name,
		   text_is(setting->type, "string") ? fmt("\"%s\"", setting->value) :
						      setting->value);
}
