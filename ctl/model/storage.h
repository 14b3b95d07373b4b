/* SPDX-License-Identifier: GPL-2.0 */
/* Mounts, block devices, nvidia-fs and cuFile's configuration. */
#ifndef MODEL_STORAGE_H
#define MODEL_STORAGE_H

#include "model/fact.h"
#include "model/libs/setting.h"
#include "util/text.h"

#define CUFILE_CONFIG "/etc/cufile.json"
#define NVFS_PROC "/proc/driver/nvidia-fs"
#define NVFS_HOOK_SUFFIX "_register_nvfs_dma_ops"

/* Deeper stacks of block devices are not followed. */
#define BLOCK_DEPTH_MAX 16

struct mount {
	int64_t id, parent_id;
	const char *path, *type, *source;
	const char *options; /* the mount's and the superblock's, with commas between */
	struct fact block; /* its device's name; absent if it has none */
	struct fact journal; /* the data= mode in force on ext4; absent without a journal */
};

struct block_dev {
	const char *name;
	/* "partition", "md", "dm", "nvme", "scsi", "scaleflux", "nvmesh" or "other" */
	const char *kind;
	struct fact variety; /* md's level, device mapper's user, or NVMe's transport */
	bool multipath; /* an NVMe namespace behind the native multipath layer */
	strings lower; /* the names of the devices that it is made of */
	strings functions; /* the PCI addresses of an NVMe namespace's controllers */
};

struct cufile_config {
	struct fact file; /* its path, if it was read */
	const char *missing; /* what CUFILE_ENV_PATH_JSON names, if that is not there */
	const char *error; /* why cuFile cannot parse the file */
	struct fact log_dir; /* absent if logging.dir names no directory */
	LIST(struct setting) settings; /* by key, as "logging.level"; the last counts */
};

struct nvfs {
	struct fact version, installed, source, access;
	struct fact hook_list; /* known when @hooks is complete */
	strings hooks; /* the storage modules that it has found */
	struct fact counting; /* whether it counts the bytes that it moves */
	strings exported; /* registration functions in the running kernel */
	struct fact disk_list; /* known when @on_disk is complete */
	strings on_disk; /* registration functions in this kernel's module files */
};

struct storage {
	struct fact mount_list; /* known when @mounts is complete */
	LIST(struct mount) mounts;
	LIST(struct block_dev) blocks;
	struct nvfs nvfs;
	struct cufile_config config;
	struct fact library, library_version, toolkit, gdscheck, udev;
	struct fact registry; /* the GPU driver's RegistryDwords */
	struct fact nvme_multipath;
	bool p2pdma_mmap; /* the kernel lets a process map peer-to-peer memory */
};

/* What /proc/driver/nvidia-fs/stats counts, for the whole node. */
struct nvfs_counters {
	struct fact read_mib, written_mib, processes;
};

/* The mount that contains @path (absolute, without symbolic links); NULL if there is none. */
const struct mount *storage_mount_of(const struct storage *storage, const char *path);
const struct block_dev *storage_block(const struct storage *storage, const char *name);
/* The value after "@name=", "" for a bare option, or NULL. */
const char *mount_option(const struct mount *mount, const char *name);

/* NULL if it is not set. */
const struct setting *cufile_get(const struct cufile_config *config, const char *key);
/* ANSWER_UNKNOWN if it is not set. */
enum answer cufile_flag(const struct cufile_config *config, const char *key);
int64_t cufile_number(const struct cufile_config *config, const char *key, int64_t otherwise);
/* A list's value: "[a, b]". */
const char *cufile_list_text(const strings *items);
/* "/etc/cufile.json sets properties.use_pci_p2pdma to true" */
const char *cufile_setting_text(const struct setting *setting);

#endif
