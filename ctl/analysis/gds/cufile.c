// SPDX-License-Identifier: GPL-2.0
/* The types and limits are those that libcufile 1.9 to 1.17 enforce. */
#include "analysis/gds/cufile.h"

#include <inttypes.h>

#include "util/units.h"

/* A later library may have other limits. */
#define LIMITS_APPLY_BELOW "1.18"

struct key_group {
	const char *type, *section, *names;
};

static const struct key_group groups[] = {
	{ "string", "logging", "dir level" },
	{ "boolean", "profile", "nvtx" },
	{ "number", "profile", "cufile_stats io_batchsize" },
	{ "boolean", "execution", "parallel_io" },
	{ "number", "execution",
	  "max_io_queue_depth max_io_threads min_io_threshold_size_kb max_request_parallelism" },
	{ "boolean", "properties",
	  "allow_compat_mode force_compat_mode use_pci_p2pdma use_poll_mode gds_rdma_write_support "
	  "rdma_dynamic_routing force_odirect_mode prefer_iouring allow_system_memory "
	  "gds_fallback_io" },
	{ "number", "properties",
	  "max_direct_io_size_kb max_device_cache_size_kb per_buffer_cache_size_kb io_batchsize "
	  "max_device_pinned_mem_size_kb poll_mode_max_size_kb max_batch_io_timeout_msecs "
	  "rdma_topN_ranks" },
	{ "string", "properties", "io_priority rdma_load_balancing_policy rdma_peer_type" },
	{ "list", "properties",
	  "rdma_dev_addr_list rdma_dynamic_routing_order posix_pool_slab_size_kb "
	  "posix_pool_slab_count" },
	{ NULL, "properties",
	  "rdma_dc_key rdma_access_mask rdma_service_level posix_io_mode "
	  "gpu_bounce_buffer_slab_config.slab_count gpu_bounce_buffer_slab_config.slab_size_kb" },
	{ "boolean", "fs",
	  "generic.posix_unaligned_writes gpfs.gds_write_support gpfs.gds_async_support "
	  "weka.rdma_write_support lustre.use_pci_p2pdma beegfs.use_pci_p2pdma gpfs.use_pci_p2pdma "
	  "nfs.use_pci_p2pdma scatefs.use_pci_p2pdma virtiofs.use_pci_p2pdma" },
	{ "number", "fs",
	  "lustre.posix_gds_min_kb beegfs.posix_gds_min_kb scatefs.posix_gds_min_kb" },
	{ "list", "fs",
	  "lustre.rdma_dev_addr_list beegfs.rdma_dev_addr_list gpfs.rdma_dev_addr_list "
	  "nfs.rdma_dev_addr_list scatefs.rdma_dev_addr_list weka.rdma_dev_addr_list" },
	{ "boolean", "block", "nvme.use_pci_p2pdma nvmeof.use_pci_p2pdma raid.use_pci_p2pdma" },
	{ "list", "denylist", "drivers devices mounts filesystems fsids" },
	{ NULL, "miscellaneous",
	  "api_check_aggressive skip_topology_detection stream_memops_bypass rcu_library_used "
	  "enable_static_routing static_routing_filepath" },
};

static const struct {
	const char *key;
	int64_t step, min, max;
} limits[] = {
	{ "properties.max_direct_io_size_kb", 64, 64, 16384 },
	{ "properties.max_device_cache_size_kb", 4, 0, INT64_MAX },
	{ "properties.max_device_pinned_mem_size_kb", 4, 0, INT64_MAX },
	{ "properties.per_buffer_cache_size_kb", 64, 0, INT64_MAX },
	{ "properties.poll_mode_max_size_kb", 4, 0, INT64_MAX },
	{ "properties.io_batchsize", 1, 1, 256 },
};

struct choice {
	const char *key, *words;
	bool enforced;
};

static const struct choice choices[] = {
	{ "properties.rdma_peer_type", "peer_mem dmabuf", true },
	{ "properties.rdma_dynamic_routing_order", "GPU_MEM_NVLINKS GPU_MEM SYS_MEM P2P", true },
	{ "properties.rdma_load_balancing_policy",
	  "FirstFit MaxMinFit RoundRobin RoundRobinMaxMin Randomized" },
	{ "properties.io_priority", "default low med high" },
	{ "logging.level", "NOTICE ERROR WARN INFO DEBUG TRACE" },
};

static const struct key_group *group_of(const char *key)
{
	static const struct key_group section = { "object" };

	for (const struct key_group *group = groups; group < groups + ARRAY_SIZE(groups); group++) {
		size_t len = strlen(group->section);

		if (text_is(key, group->section))
			return &section;
		if (text_starts(key, group->section) && key[len] == '.' &&
		    text_has_word(group->names, key + len + 1))
			return group;
	}
	return NULL;
}

static const char *wrong_choice(const struct setting *setting, bool enforced)
{
	for (const struct choice *c = choices; c < choices + ARRAY_SIZE(choices); c++) {
		bool valid = text_is(setting->type, "list") ||
			     text_has_word(c->words, setting->value);

		if (c->enforced != enforced || !text_is(setting->name, c->key))
			continue;
		list_each(item, &setting->items)
			valid &= text_has_word(c->words, item);
		if (!valid)
			return fmt("accepts only: %s", c->words);
	}
	return NULL;
}

static const char *wrong_number(const struct setting *setting, bool limits_apply)
{
	int64_t value;

	if (*setting->value == '-')
		return "does not accept negative numbers";
	for (size_t i = 0; limits_apply && i < ARRAY_SIZE(limits); i++) {
		if (!text_is(setting->name, limits[i].key) ||
		    !number_parse(setting->value, 10, &value))
			continue;
		if (value % limits[i].step)
			return fmt("requires a multiple of %" PRId64, limits[i].step);
		if (value < limits[i].min || value > limits[i].max)
			return fmt("accepts only %" PRId64 " to %" PRId64, limits[i].min,
				   limits[i].max);
	}
	return NULL;
}

static const char *why_rejected(const struct storage *storage, const struct setting *setting)
{
	const struct key_group *group = group_of(setting->name);

	if (!group || !group->type)
		return NULL;
	if (!text_is(setting->type, group->type))
		return fmt("expects %s %s", text_is(group->type, "object") ? "an" : "a",
			   group->type);
	if (text_is(setting->name, "logging.dir") && absent(storage->config.log_dir))
		return "requires that directory to exist";
	if (text_is(setting->type, "number"))
		return wrong_number(setting, !known(storage->library_version) ||
						     version_below(storage->library_version,
								   LIMITS_APPLY_BELOW));
	return wrong_choice(setting, true);
}

strings cufile_refusals(const struct storage *storage)
{
	strings lines = { 0 };

	if (storage->config.error)
		list_add(&lines, fmt("%s, %s", storage->config.file.text, storage->config.error));
	list_each(setting, &storage->config.settings) {
		const char *why = why_rejected(storage, setting);

		if (why)
			list_add(&lines,
				 fmt("%s, but cuFile %s", cufile_setting_text(setting), why));
	}
	return lines;
}

strings cufile_mistakes(const struct cufile_config *config)
{
	int64_t cache = cufile_number(config, "properties.max_device_cache_size_kb", 131072);
	int64_t each = cufile_number(config, "properties.per_buffer_cache_size_kb", 1024);
	int64_t batch = cufile_number(config, "properties.io_batchsize", 128);
	strings lines = { 0 };

	if (config->missing)
		list_add(&lines, fmt("CUFILE_ENV_PATH_JSON points to %s, which does not exist",
				     config->missing));
	list_each(setting, &config->settings) {
		const char *why = wrong_choice(setting, false);

		if (why)
			list_add(&lines,
				 fmt("%s, but cuFile %s", cufile_setting_text(setting), why));
	}
	if (each > 0 && cache / each < batch)
		list_add(&lines, fmt("max_device_cache_size_kb has room for %lld buffers of "
				     "per_buffer_cache_size_kb, but io_batchsize needs %lld",
				     (long long)(cache / each), (long long)batch));
	return lines;
}

strings cufile_unknown_keys(const struct cufile_config *config)
{
	strings keys = { 0 };

	list_each(setting, &config->settings)
		if (!group_of(setting->name) && !text_has(setting->name, ".mount_table."))
			list_add(&keys, setting->name);
	return keys;
}

const char *cufile_proper_key(const char *key)
{
	const char *name = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;

	for (const struct key_group *group = groups; group < groups + ARRAY_SIZE(groups); group++)
		if (text_has_word(group->names, name))
			return fmt("%s.%s", group->section, name);
	return NULL;
}
