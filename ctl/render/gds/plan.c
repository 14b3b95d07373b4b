// SPDX-License-Identifier: GPL-2.0
/* gds check, as text and as JSON. */
#include "render/cells.h"
#include "render/gds/gds.h"
#include "render/json/json.h"
#include "render/terminal.h"
#include "render/text.h"

#define LABEL_COLUMNS 11

static const char *layer_text(const struct block_dev *block)
{
	if (text_is(block->kind, "partition"))
		return block->name;
	if (text_is(block->kind, "nvme") && text_is(block->variety.text, "pcie"))
		return block->multipath ? fmt("%s (multipath)", block->name) : block->name;
	return known(block->variety) ? fmt("%s (%s)", block->name, block->variety.text) :
				       block->name;
}

static const char *module_text(const struct node *node)
{
	const struct nvfs *nvfs = &node->storage.nvfs;

	if (!node_module(node, "nvidia_fs"))
		return absent(nvfs->installed) ? "not installed" : "not loaded";
	return fmt("%s; drivers found: %s", known(nvfs->version) ? nvfs->version.text : "loaded",
		   !known(nvfs->hook_list) ? "unknown" :
		   nvfs->hooks.len	   ? strings_join(&nvfs->hooks, ", ") :
					     "none");
}

static void print_software(const struct node *node)
{
	const struct storage *s = &node->storage;

	print_wrapped(stdout, "nvidia-fs", LABEL_COLUMNS, module_text(node));
	print_wrapped(stdout, "cuFile", LABEL_COLUMNS,
		      fmt("%s; %s; CUDA toolkit %s; gdscheck %s",
			  known(s->library_version) ? s->library_version.text :
			  known(s->library)	    ? s->library.text :
			  absent(s->library)	    ? "not found" :
						      "unknown",
			  known(s->config.file)	 ? s->config.file.text :
			  absent(s->config.file) ? "no cufile.json" :
						   "cufile.json not read",
			  known(s->toolkit) ? "found" : "not found",
			  known(s->gdscheck) ? "found" : "not found"));
	putchar('\n');
}

static void print_support(const struct gds_plan *plan)
{
	struct table *table = table_new("STORAGE|SET UP FOR NVIDIA-FS|SET UP FOR P2PDMA");

	for (const struct gds_support *s = plan->support; s < plan->support + NR_KINDS; s++)
		table_row(table, s->kind->name, answer_name(s->nvfs),
			  s->kind->p2pdma_key ? answer_name(s->p2pdma) : NULL);
	table_print(table);
}

static void print_mounts(const struct gds_plan *plan)
{
	struct table *table = table_new("MOUNT|TYPE|ON|ROUTE");

	list_each(mount, &plan->mounts) {
		strings layers = { 0 };

		list_each(block, &mount->layers)
			list_add(&layers, layer_text(block));
		table_row(table, mount->mount->path, mount->mount->type,
			  layers.len ? strings_brief(&layers, 3) : mount->mount->source,
			  gds_route_name(mount->route));
	}
	table_print(table);
}

static strings bridge_names(const struct gds_drive *drive)
{
	strings names = { 0 };

	list_each(bridge, &drive->bridges)
		list_add(&names, bridge->bdf);
	return names;
}

static void print_drives(const struct gds_plan *plan, bool verbose)
{
	struct table *table = table_new(fmt("DRIVE|PCI|NEAREST GPU|PATH|ACS|IOMMU|KERNEL P2PDMA%s",
					    verbose ? "|THROUGH" : ""));
	strings shown = { 0 };

	list_each(mount, &plan->mounts) {
		list_each(drive, &mount->drives) {
			strings bridges = bridge_names(drive);
			const char *key = drive->pci ? fmt("%s %s", drive->block->name,
							   drive->pci->bdf) :
						       NULL;

			if (!key || strings_have(&shown, key))
				continue;
			list_add(&shown, key);
			table_row(table, drive->block->name, drive->pci->bdf,
				  drive->gpu ? drive->gpu->pci->label : NULL,
				  drive->gpu ? distance_name(drive->distance) : NULL,
				  cell_switch(drive->acs, "redirect", "direct"),
				  absent(drive->pci->iommu_type) ?
					  "off" :
					  cell_text(drive->pci->iommu_type),
				  !drive->gpu			  ? NULL :
				  drive->p2pdma == P2PDMA_UNKNOWN ? "needs gdr.ko" :
								    cell_p2pdma(drive->p2pdma),
				  strings_join(&bridges, " "));
		}
	}
	table_print(table);
}

static const char *remark(const struct node *node, const struct gds_plan *plan)
{
	bool no_library = absent(node->storage.library) && !plan->question.p2pmem;
	size_t direct = 0;

	if (!plan->in_use)
		return plan->mounts.len ? "not in use" :
					  "not in use, and no suitable storage is mounted";
	if (plan->question.path && plan->mounts.len && plan->mounts.at[0]->route == GDS_NONE)
		return "a read into the device's memory fails";
	if (plan->question.path && plan->mounts.len)
		return fmt("%sa read goes %s",
			   no_library ? "if a program brings its own libcufile, " : "",
			   gds_route_text(plan->mounts.at[0]->route));
	list_each(mount, &plan->mounts)
		direct += gds_route_direct(mount->route);
	return plan->mounts.len ? fmt("%zu of %s with a direct route", direct,
				      text_count(plan->mounts.len, "mount")) :
				  NULL;
}

void print_gds_plan(const struct node *node, const struct gds_plan *plan,
		    const struct diagnosis *diagnosis, bool verbose)
{
	if (!plan->question.p2pmem) {
		print_software(node);
		if (verbose || !plan->question.path)
			print_support(plan);
	}
	print_mounts(plan);
	print_drives(plan, verbose);
	print_findings(stdout, diagnosis, verbose);
	print_verdict("GDS:", diagnosis->gpudirect, diagnosis->gpudirect_reason,
		      remark(node, plan));
}

static json_t *drive_object(const struct gds_drive *drive)
{
	strings bridges = bridge_names(drive);
	const struct pci_dev *gpu = drive->gpu ? drive->gpu->pci : NULL;

	return json_pack("{so so so so so so so so}", "name", json_text(drive->block->name), "pci",
			 json_text(drive->pci ? drive->pci->bdf : NULL), "gpu",
			 json_text(gpu ? gpu->bdf : NULL), "path",
			 json_text(gpu ? distance_name(drive->distance) : NULL), "bridges",
			 json_strings(&bridges), "acs_redirect", json_flag(drive->acs), "iommu",
			 json_text(!drive->pci			  ? NULL :
				   absent(drive->pci->iommu_type) ? "none" :
								    drive->pci->iommu_type.text),
			 "p2pdma", json_text(gpu ? p2pdma_name(drive->p2pdma) : NULL));
}

static json_t *mount_object(const struct gds_mount *mount)
{
	json_t *layers = json_array(), *drives = json_array();
	const struct mount *m = mount->mount;

	list_each(block, &mount->layers)
		json_array_append_new(layers,
				      json_pack("{so so so so}", "name", json_text(block->name),
						"kind", json_text(block->kind), "variety",
						json_fact(block->variety), "lower",
						json_strings(&block->lower)));
	list_each(drive, &mount->drives)
		json_array_append_new(drives, drive_object(drive));
	return json_pack("{so so so so so ss so so}", "path", json_text(m->path), "type",
			 json_text(m->type), "source", json_text(m->source), "journal",
			 json_fact(m->journal), "storage",
			 json_text(mount->kind ? mount->kind->name : NULL), "route",
			 gds_route_name(mount->route), "layers", layers, "drives", drives);
}

static json_t *software_object(const struct node *node)
{
	const struct storage *s = &node->storage;
	json_t *settings = json_object();

	list_each(setting, &s->config.settings)
		json_object_set_new(settings, setting->name, json_text(setting->value));
	return json_pack("{s{sb so so so so} s{so so so so so so}}", "nvidia_fs", "loaded",
			 !!node_module(node, "nvidia_fs"), "version", json_fact(s->nvfs.version),
			 "installed", json_fact(s->nvfs.installed), "drivers",
			 known(s->nvfs.hook_list) ? json_strings(&s->nvfs.hooks) : json_null(),
			 "counting", json_flag(s->nvfs.counting), "cufile", "library",
			 json_fact(s->library), "version", json_fact(s->library_version), "toolkit",
			 json_fact(s->toolkit), "gdscheck", json_fact(s->gdscheck), "config",
			 json_fact(s->config.file), "settings", settings);
}

void json_add_gds_plan(json_t *report, const struct node *node, const struct gds_plan *plan,
		       const struct diagnosis *diagnosis)
{
	json_t *mounts = json_array(), *support = json_array();

	list_each(mount, &plan->mounts)
		json_array_append_new(mounts, mount_object(mount));
	for (const struct gds_support *s = plan->support; s < plan->support + NR_KINDS; s++)
		json_array_append_new(support, json_pack("{ss ss ss}", "storage", s->kind->name,
							 "nvidia_fs", answer_name(s->nvfs),
							 "p2pdma", answer_name(s->p2pdma)));
	json_object_update_new(report,
			       json_pack("{s{ss} sb so so}", "verdict", "gds",
					 verdict_name(diagnosis->gpudirect), "in_use", plan->in_use,
					 "mounts", mounts, "support", support));
	json_add_findings(report, diagnosis);
	json_object_update_new(report, software_object(node));
}
