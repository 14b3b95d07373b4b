// SPDX-License-Identifier: GPL-2.0
/* Chooses the route in cuFile's order: P2PDMA if it is enabled, then nvidia-fs, then the CPU. */
#include "analysis/gds/cufile.h"
#include "analysis/gds/parts.h"
#include "analysis/platform.h"

static enum answer route_usable(const gds_obstacles *list)
{
	enum answer answer = ANSWER_YES;

	list_each(obstacle, list) {
		if (obstacle->blocks)
			return ANSWER_NO;
		/* ACS and the IOMMU slow a route down, but do not decide which route is taken. */
		if (obstacle->severity == SEV_UNKNOWN && obstacle->cause != GDS_ACS &&
		    obstacle->cause != GDS_IOMMU)
			answer = ANSWER_UNKNOWN;
	}
	return answer;
}

/* A copy of @list with every obstacle lowered to SEV_INFO, and without the unread ones. */
static gds_obstacles as_info(const gds_obstacles *list)
{
	gds_obstacles quiet = { 0 };

	list_each(obstacle, list)
		if (obstacle->severity != SEV_UNKNOWN)
			gds_add(&quiet, obstacle->cause, SEV_INFO, obstacle->subject, "%s",
				obstacle->seen);
	return quiet;
}

static void append(gds_obstacles *to, gds_obstacles from)
{
	list_each(obstacle, &from)
		list_add(to, obstacle);
}

/* Fills c->gpus. If no GPU is usable, returns the route that results; else GDS_UNKNOWN. */
static enum gds_route find_gpus(struct gds_context *c, gds_obstacles *list)
{
	const struct route *best = NULL;

	list_each(route, c->routes) {
		if (c->question->gpu ? route->gpu != c->question->gpu :
				       !gpu_may_use_cuda(route->gpu))
			continue;
		if (route->gpu_state == GPU_USABLE || c->question->p2pmem) {
			list_add(&c->gpus, route->gpu);
			c->coherent |= route->coherent;
		} else if (!best || route->gpu_state > best->gpu_state) {
			best = route;
		}
	}
	if (c->gpus.len)
		return GDS_UNKNOWN;
	if (!known(c->node->pci_list)) {
		gds_add_unread(list, GDS_NO_GPU, NULL, "the list of PCI devices",
			       c->node->pci_list);
		return GDS_UNKNOWN;
	}
	if (best && best->gpu_state == GPU_NO_ACCESS)
		gds_add(list, GDS_NO_ACCESS, SEV_FAIL, best->gpu->pci->bdf,
			"cannot open the device files of any GPU: %s",
			fact_why(best->gpu->node_access));
	else if (best && best->gpu_state == GPU_NO_DRIVER)
		gds_add(list, GDS_GPU_DRIVER, SEV_FAIL, best->gpu->pci->bdf,
			"%s is not bound to the nvidia driver", best->gpu->pci->label);
	else
		gds_add(list, GDS_NO_GPU, SEV_INFO, best ? best->gpu->pci->bdf : NULL, "%s",
			!best ? "there is no NVIDIA GPU" :
			best->gpu_state == GPU_INCAPABLE ?
				"this GPU model does not support GPUDirect" :
				"the GPU is passed through to a VM");
	return best && best->gpu_state == GPU_INCAPABLE ? GDS_CPU : GDS_NONE;
}

static gds_obstacles judge_config(const struct storage *storage)
{
	const struct cufile_config *config = &storage->config;
	const char *force = "properties.force_compat_mode";
	strings refusals = cufile_refusals(storage);
	gds_obstacles list = { 0 };

	if (unread(config->file))
		gds_add_unread(&list, GDS_CONFIG_REJECTED, "cufile.json", "cufile.json",
			       config->file);
	list_each(line, &refusals)
		gds_add(&list, GDS_CONFIG_REJECTED, SEV_FAIL, config->file.text, "%s", line);
	if (!refusals.len && cufile_flag(config, force) == ANSWER_YES)
		gds_add(&list, GDS_COMPAT_FORCED, SEV_FAIL, cufile_get(config, force)->origin, "%s",
			cufile_setting_text(cufile_get(config, force)));
	return list;
}

static void judge_denylist(const struct gds_context *c, struct gds_mount *mount, const char *key,
			   const char *name)
{
	const struct setting *list = cufile_get(&c->storage->config, fmt("denylist.%s", key));

	if (list &&
	    (strings_have(&list->items, name) || strings_have(&list->items, fmt("%s/", name))))
		gds_add(&mount->obstacles, GDS_DENIED, SEV_FAIL, NULL, "%s lists %s in %s",
			list->origin, name, list->name);
}

static void judge_access(const struct gds_context *c, struct gds_mount *mount)
{
	judge_denylist(c, mount, "mounts", mount->mount->path);
	judge_denylist(c, mount, "filesystems", mount->mount->type);
	judge_denylist(c, mount, "drivers", mount->kind->module);
	list_each(block, &mount->layers)
		judge_denylist(c, mount, "devices", fmt("/dev/%s", block->name));
	if (mount->kind->filesystem || mount->kind == &gds_kinds[KIND_NVME_OF])
		gds_judge_rdma(c, mount);
	if (!mount->kind->filesystem && node_in_container(c->node) && absent(c->storage->udev))
		gds_add(&mount->obstacles, GDS_NO_ACCESS, SEV_FAIL, "/run/udev",
			"cuFile identifies drives through /run/udev, which does not exist");
}

/* Mentions P2PDMA as an alternative to nvidia-fs, if the kernel supports it. */
static void suggest_p2pdma(const gds_obstacles *p2pdma, struct gds_mount *mount)
{
	if (p2pdma->len && p2pdma->at[0]->cause == GDS_P2P_KERNEL)
		return;
	gds_add(&mount->obstacles, GDS_P2P_NOT_ENABLED, SEV_INFO, NULL,
		"the kernel supports P2PDMA, but properties.use_pci_p2pdma is not set to true");
	append(&mount->obstacles, as_info(p2pdma));
}

/* libcufile 1.16 reads P2PDMA keys for network filesystems, but NVIDIA lists no such route. */
static bool asks_network_p2pdma(const struct gds_context *c, struct gds_mount *mount)
{
	const char *key = fmt("fs.%s.use_pci_p2pdma",
			      mount->kind->section ? mount->kind->section : "");

	if (!gds_p2pdma_enabled(c->storage) || cufile_flag(&c->storage->config, key) != ANSWER_YES)
		return false;
	gds_add_unread(&mount->obstacles, GDS_P2P_KEYS, key,
		       "the P2PDMA support of this filesystem's client", (struct fact){ 0 });
	return true;
}

static enum gds_route choose_route(const struct gds_context *c, struct gds_mount *mount)
{
	const char *key = mount->kind->p2pdma_key;
	bool asked = key && gds_p2pdma_enabled(c->storage);
	gds_obstacles nvfs = gds_judge_nvfs(c, mount->kind), p2pdma = { 0 };
	enum answer by_nvfs = route_usable(&nvfs);

	if (key)
		p2pdma = gds_judge_p2pdma(c, mount->kind, mount);
	else if (by_nvfs == ANSWER_NO && asks_network_p2pdma(c, mount))
		return GDS_UNKNOWN;
	if (asked && (route_usable(&p2pdma) != ANSWER_NO || by_nvfs == ANSWER_NO)) {
		append(&mount->obstacles, p2pdma);
		if (route_usable(&p2pdma) != ANSWER_NO)
			return route_usable(&p2pdma) == ANSWER_YES ? GDS_P2PDMA : GDS_UNKNOWN;
		/* A node without nvidia-fs does not need to hear about its obstacles. */
		if (!absent(c->storage->nvfs.installed))
			append(&mount->obstacles, as_info(&nvfs));
		return GDS_CPU;
	}
	append(&mount->obstacles, nvfs);
	if (asked)
		append(&mount->obstacles, as_info(&p2pdma));
	else if (key && cufile_flag(&c->storage->config, key) == ANSWER_YES)
		gds_add(&mount->obstacles, GDS_P2P_KEYS, SEV_WARN, key,
			"%s is true, but properties.use_pci_p2pdma is not", key);
	else if (key && by_nvfs == ANSWER_NO)
		suggest_p2pdma(&p2pdma, mount);
	return by_nvfs == ANSWER_YES ? GDS_NVFS : by_nvfs == ANSWER_NO ? GDS_CPU : GDS_UNKNOWN;
}

static void judge_for_p2pmem(const struct gds_context *c, struct gds_mount *mount)
{
	enum answer answer;

	if (mount->kind && route_usable(&mount->obstacles) != ANSWER_NO)
		append(&mount->obstacles, gds_judge_p2pdma(c, mount->kind, mount));
	answer = route_usable(&mount->obstacles);
	mount->route = answer == ANSWER_YES ? GDS_P2PDMA :
		       answer == ANSWER_NO  ? GDS_NONE :
					      GDS_UNKNOWN;
	if (answer != ANSWER_NO)
		gds_judge_paths(c, mount, true);
}

static void judge_for_cufile(const struct gds_context *c, struct gds_mount *mount,
			     enum gds_route without_gpu)
{
	gds_obstacles config = judge_config(c->storage);
	bool refused = cufile_refusals(c->storage).len;
	enum answer shared;

	if (mount->kind)
		judge_access(c, mount);
	append(&mount->obstacles, config);
	shared = route_usable(&mount->obstacles);
	/* If cufile.json cannot be read, the configured route is unknown. */
	if (mount->kind && c->gpus.len && !c->storage->config.error &&
	    !unread(c->storage->config.file)) {
		mount->route = choose_route(c, mount);
		gds_judge_paths(c, mount, mount->route == GDS_P2PDMA);
	}
	if (shared == ANSWER_NO)
		mount->route = GDS_CPU;
	else if (shared == ANSWER_UNKNOWN && mount->route != GDS_CPU)
		mount->route = GDS_UNKNOWN;
	if (without_gpu)
		mount->route = without_gpu;
	if (refused ||
	    (mount->route == GDS_CPU &&
	     cufile_flag(&c->storage->config, "properties.allow_compat_mode") == ANSWER_NO &&
	     cufile_flag(&c->storage->config, "properties.force_compat_mode") != ANSWER_YES))
		mount->route = GDS_NONE;
	/* Without a CPU copy to fall back on, every blocking obstacle makes the read fail. */
	list_each(obstacle, &mount->obstacles)
		if (obstacle->blocks && mount->route == GDS_NONE && !without_gpu)
			obstacle->severity = SEV_FAIL;
}

static bool is_candidate(const struct gds_context *c, const struct gds_plan *plan,
			 const struct gds_mount *mount)
{
	const struct mount *m = mount->mount;
	bool unseen = !known(m->block) &&
		      (text_starts(m->source, "/dev/nvme") || text_starts(m->source, "/dev/md"));

	if ((!mount->kind && !unseen) || text_starts(m->path, "/boot"))
		return false;
	/* Bind mounts show one filesystem many times. */
	list_each(other, &plan->mounts)
		if (text_is(other->mount->source, m->source))
			return false;
	return storage_mount_of(c->storage, m->path) == m;
}

static void add_mount(const struct gds_context *c, struct gds_plan *plan, const struct mount *m,
		      enum gds_route without_gpu)
{
	struct gds_mount *mount = pool_new(struct gds_mount);

	mount->mount = m;
	gds_follow_mount(c, mount);
	if (!c->question->path && !is_candidate(c, plan, mount))
		return;
	if (c->question->p2pmem)
		judge_for_p2pmem(c, mount);
	else
		judge_for_cufile(c, mount, without_gpu);
	list_add(&plan->mounts, mount);
}

/*
 * With no path given, obstacles are only information if the node does not use GDS. So are those of
 * an indirect mount, such as a home directory on NFS, if another mount is direct.
 */
static void demote_irrelevant_obstacles(struct gds_plan *plan)
{
	bool any_direct = false;

	list_each(mount, &plan->mounts)
		any_direct |= gds_route_direct(mount->route);
	list_each(mount, &plan->mounts)
		if (!plan->in_use || (any_direct && !gds_route_direct(mount->route)))
			mount->obstacles = as_info(&mount->obstacles);
	if (!plan->in_use)
		plan->obstacles = as_info(&plan->obstacles);
}

static void judge_support(const struct gds_context *c, struct gds_support *support,
			  const struct gds_kind *kind)
{
	gds_obstacles nvfs = gds_judge_nvfs(c, kind), p2pdma;

	*support = (struct gds_support){ kind, route_usable(&nvfs), ANSWER_NO };
	if (kind->p2pdma_key && c->gpus.len && gds_p2pdma_enabled(c->storage)) {
		p2pdma = gds_judge_p2pdma(c, kind, NULL);
		support->p2pdma = route_usable(&p2pdma);
	}
}

struct gds_plan *gds_predict(const struct node *node, const routes *gpus,
			     const struct gds_question *question)
{
	const struct storage *storage = &node->storage;
	struct gds_context c = { node, storage, gpus, question };
	struct gds_plan *plan = pool_new(struct gds_plan);
	const struct mount *named = question->path ? storage_mount_of(storage, question->path) :
						     NULL;
	enum gds_route without_gpu = find_gpus(&c, &plan->obstacles);

	plan->question = *question;
	plan->in_use = question->path || question->p2pmem || node_module(node, "nvidia_fs") ||
		       known(storage->nvfs.installed) || known(storage->nvfs.source) ||
		       gds_p2pdma_enabled(storage) || !known(storage->mount_list);
	for (size_t i = 0; i < NR_KINDS; i++)
		judge_support(&c, &plan->support[i], &gds_kinds[i]);
	if (!known(storage->mount_list) || (question->path && !named)) {
		gds_add_unread(&plan->obstacles, GDS_MOUNT_UNREAD, NULL, "the mount table",
			       known(storage->mount_list) ? FACT_IS_ABSENT : storage->mount_list);
		return plan;
	}
	list_each(mount, &storage->mounts)
		if (!named || mount == named)
			add_mount(&c, plan, mount, without_gpu);
	if (!named)
		demote_irrelevant_obstacles(plan);
	return plan;
}
