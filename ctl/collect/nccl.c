// SPDX-License-Identifier: GPL-2.0
/* The libnccl that a job would load, and the settings that it would find. */
#include <errno.h>

#include "collect/sources.h"
#include "parse/nccl.h"

#define SONAME "libnccl.so.2"
#define DELETED " (deleted)"
#define VIRTUAL_TOPOLOGY "/var/run/nvidia-topologyd/virtualTopology.xml"

static void take_mapping(char *line, void *data)
{
	const char *path = strchr(line, '/');

	if (path && !known(*(struct fact *)data) && text_starts(text_basename(path), "libnccl.so"))
		*(struct fact *)data = fact_text(text_copy(
			path, strlen(path) - (text_ends(path, DELETED) ? strlen(DELETED) : 0)));
}

/* Packages put the version in the file's name. A Python wheel has it only inside. */
static struct fact library_version(const struct fs *job, const char *path)
{
	char *target, *text;

	if (!fs_readlink(job, path, &target) && text_has(target, SONAME "."))
		path = target;
	if (text_has(path, SONAME "."))
		return nccl_version_parse(strstr(path, SONAME ".") + strlen("libnccl.so."));
	if (fs_find_text(job, path, "NCCL version 2.", &text))
		return (struct fact){ 0 };
	text += strlen("NCCL version ");
	return nccl_version_parse(text_copy(text, strspn(text, "0123456789.")));
}

static const char *home_directory(const struct fs *job, const struct node *node)
{
	strings users = text_split(read_text(job, "/etc", "passwd").text, "\n");
	const char *home = process_getenv(&node->process, "HOME");

	if (nccl_version(&node->nccl) >= NCCL_VERSION(2, 30, 0))
		return home;
	list_each(user, &users) {
		const char *shell = strrchr(user, ':'), *ids = strchr(user, ':');
		const char *dir = shell ? memrchr(user, ':', shell - user) : NULL;

		ids = ids ? strchr(ids + 1, ':') : NULL;
		if (dir && ids && fact_is(node->process.uid, strtol(ids + 1, NULL, 10)))
			return text_copy(dir + 1, shell - dir - 1);
	}
	/* Not in /etc/passwd: the account is in a directory service, from which login set HOME. */
	return home;
}

static const char *from_directory(const char *cwd, const char *path)
{
	return cwd && *path != '/' ? fmt("%s/%s", cwd, path) : path;
}

static void read_conf(const struct fs *job, struct node *node, const char *path)
{
	/*
	 * NCCL ignores a file that it may not read. Started from our shell, it has our permissions.
	 */
	bool same_rights = node->live && !job->user;
	struct nccl_config *config = &node->nccl;
	size_t len;
	char *data;
	int ret = text_is(path, "/dev/null") ? -ENOENT : fs_read(job, path, &data, &len);

	if (!ret) {
		nccl_conf_parse(data, len, path, nccl_version(config), &config->settings);
	} else if (ret != -ENOENT && ret != -ENOTDIR && !(ret == -EACCES && same_rights)) {
		config->unread_file = path;
		config->unread_why = fact_error(ret);
	}
}

static void read_settings(const struct fs *job, const char *cwd, struct node *node)
{
	const char *own = process_getenv(&node->process, "NCCL_CONF_FILE"),
		   *home = home_directory(job, node);
	struct nccl_config *config = &node->nccl;

	config->settings = settings_from_environment(&node->process.environ, "NCCL_");
	if (own && *own && nccl_version(config) >= NCCL_VERSION(2, 23, 0))
		config->user_file = from_directory(cwd, own);
	else if (home)
		config->user_file = fmt("%s/.nccl.conf", home);
	if (config->user_file)
		read_conf(job, node, config->user_file);
	if (!text_is(config->user_file, NCCL_SYSTEM_FILE))
		read_conf(job, node, NCCL_SYSTEM_FILE);
}

static struct fact find_plugin(const struct fs *job, const struct node *node)
{
	const struct setting *setting = nccl_get(&node->nccl, "NCCL_NET_PLUGIN");
	strings names = text_split(setting ? setting->value : "libnccl-net.so", ",");

	if (setting && !strcasecmp(setting->value, "none"))
		return FACT_IS_ABSENT;
	list_each(name, &names) {
		struct fact found = find_library(job, node, name);

		if (!known(found))
			found = find_library(job, node, fmt("libnccl-net-%s.so", name));
		if (known(found))
			return found;
	}
	return FACT_IS_ABSENT;
}

static void read_topology(const struct fs *job, const char *cwd, struct nccl_config *config)
{
	const struct setting *setting = nccl_get(config, "NCCL_TOPO_FILE");
	size_t len;
	char *data;
	int ret;

	if (!setting && !fs_exists(job, VIRTUAL_TOPOLOGY))
		return;
	config->topo_path = setting ? from_directory(cwd, setting->value) : VIRTUAL_TOPOLOGY;
	ret = fs_read(job, config->topo_path, &data, &len);
	if (!ret && !nccl_topology_parse(data, len, &config->places))
		ret = -EBADMSG;
	config->topo = ret ? fact_error(ret) : fact_num(1);
}

void collect_nccl(const struct fs *host, const struct fs *job, struct node *node,
		  const struct collect_options *options)
{
	struct nccl_config *config = &node->nccl;
	char *cwd;

	if (!options->pid || fs_readlink(host, fmt("%s/cwd", node->process.dir), &cwd))
		cwd = NULL;
	if (options->pid)
		fs_each_line(host, fmt("%s/maps", node->process.dir), take_mapping,
			     &config->library);
	if (!known(config->library))
		config->library = find_library(job, node, SONAME);
	config->version = options->nccl_version;
	config->version_given = known(config->version);
	if (!known(config->version))
		config->version = known(config->library) ?
					  library_version(job, config->library.text) :
					  FACT_IS_ABSENT;
	read_settings(job, cwd, node);
	config->plugin = find_plugin(job, node);
	read_topology(job, cwd, config);
}
