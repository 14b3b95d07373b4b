// SPDX-License-Identifier: GPL-2.0
#include "cmd/common.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/routes.h"
#include "cmd/replay.h"
#include "collect/collect.h"
#include "parse/site.h"
#include "render/text.h"
#include "rules/silences.h"
#include "sys/process.h"
#include "util/units.h"

struct common common;

const struct option_spec report_options[] = {
	{ "json", .help = "print one JSON object", .flag = &common.json },
	{ "gpu", .value_name = "BDF", .help = "treat this PCI function as a GPU; may be repeated",
	  .list = &common.accelerators },
	{ 0 },
};

const struct option_spec job_options[] = {
	{ "pid", 0, "PID", "judge that running job's limits, environment, namespaces and NCCL",
	  .number = &common.pid, .min = 1, .max = INT32_MAX },
	{ "nccl-version", 0, "X.Y.Z",
	  "follow this NCCL's rules, as for one inside a Python environment",
	  .text = &common.nccl_version },
	{ 0 },
};

const struct option_spec passive_options[] = {
	{ "sysroot", .value_name = "DIR",
	  .help = "read a tree captured in DIR instead of this node", .text = &common.sysroot },
	{ "from", 0, "FILE", "replay a snapshot instead of reading this node",
	  .text = &common.from },
	{ 0 },
};

const struct option_spec verbose_option[] = {
	{ "verbose", 'v', .help = "show the kernel-side detail and all evidence",
	  .flag = &common.verbose },
	{ 0 },
};

const struct option_spec strict_option[] = {
	{ "strict", .help = "exit with 1 on a warning too", .flag = &common.strict },
	{ "ignore", 0, "ID", "silence this finding; may be repeated", .list = &common.ignored },
	{ 0 },
};

struct fs open_sysroot(void)
{
	struct fs fs = FS_LIVE;
	int ret;

	if (!common.sysroot)
		return fs;
	ret = fs_open_root(&fs, common.sysroot);
	if (ret == -ENOSYS)
		die(EXIT_USAGE, "--sysroot needs openat2(), which came in Linux 5.6");
	if (ret)
		die(EXIT_USAGE, "cannot open the sysroot %s: %s", common.sysroot, strerror(-ret));
	if (fs_stat(&fs, "/sys", &(struct stat){ 0 }) == -EACCES)
		die(EXIT_USAGE, "cannot look into the sysroot %s: %s", common.sysroot,
		    strerror(EACCES));
	if (!fs_exists(&fs, "/sys"))
		die(EXIT_USAGE, "%s is not a sysroot: it has no sys directory", common.sysroot);
	return fs;
}

const struct explanation *find_rule(const char *id, const char *origin)
{
	const char *mistake = rule_id_mistake(id);

	if (mistake)
		die(EXIT_USAGE, "%s: %s", origin, mistake);
	return rule_resembling(id);
}

static void add_ignored(silences *list)
{
	list_each(id, &common.ignored) {
		struct silence *silence = pool_new(struct silence);

		*silence = (struct silence){ .id = find_rule(id, "--ignore")->id,
					     .origin = "--ignore" };
		list_add(list, silence);
	}
}

/* A mistake in the site file is reported, and stops neither the command nor the other lines. */
static void finish_silences(struct evidence *evidence, const char *file_problem)
{
	evidence->site_mistakes = silences_mistakes(&evidence->silences);
	if (file_problem)
		list_add(&evidence->site_mistakes, file_problem);
	list_each(mistake, &evidence->site_mistakes)
		complain("%s", mistake);
	add_ignored(&evidence->silences);
}

void read_silences(struct evidence *evidence)
{
	struct fs fs = open_sysroot();
	size_t len;
	char *data;
	int ret = fs_read(&fs, SITE_FILE, &data, &len);

	fs_close(&fs);
	finish_silences(evidence, !ret ? silences_parse(data, len, SITE_FILE, &evidence->silences) :
				  ret != -ENOENT ? why_unreadable(SITE_FILE, ret) :
						   NULL);
}

static bool has_own_mounts(const struct fs *fs, const char *dir)
{
	char *own, *other;

	return !fs_readlink(fs, "/proc/self/ns/mnt", &own) &&
	       !fs_readlink(fs, fmt("%s/ns/mnt", dir), &other) && !text_is(own, other);
}

/* Returns the job's root if that is not ours; its network namespace becomes ours. */
static struct fs enter_job(const struct fs *fs)
{
	const char *dir = fmt("/proc/%d", (int)common.pid);
	struct fs root = FS_LIVE;
	struct stat own, other;
	int ret;

	if (!fs_exists(fs, dir))
		die(EXIT_USAGE, "there is no process %d", (int)common.pid);
	ret = fs_is_live(fs) ? netns_join((int)common.pid) : 0;
	if (!ret && !fs_stat(fs, fmt("%s/root", dir), &other) && !fs_stat(fs, "/", &own) &&
	    (own.st_dev != other.st_dev || own.st_ino != other.st_ino || has_own_mounts(fs, dir)))
		ret = fs_open_below(&root, fs, fmt("%s/root", dir));
	if (ret)
		die(EXIT_USAGE,
		    "cannot look into process %d: %s; that takes root, or its own user and "
		    "namespaces",
		    (int)common.pid, strerror(-ret));
	return root;
}

struct fs open_job_root(void)
{
	struct fs fs = open_sysroot(), job = common.pid ? enter_job(&fs) : FS_LIVE;

	if (fs_is_live(&job))
		return fs;
	fs_close(&fs);
	return job;
}

static struct evidence replay_evidence(void)
{
	struct evidence evidence;

	if (common.sysroot || common.pid || common.nccl_version || common.accelerators.len)
		die(EXIT_USAGE, "--sysroot, --pid, --gpu and --nccl-version choose what is read, "
				"so they go with gdrctl snapshot and not with its replay");
	evidence = snapshot_evidence(snapshot_open(common.from, common.copies_snapshot));
	finish_silences(&evidence, NULL);
	if (!common.json && isatty(STDERR_FILENO))
		complain("replaying %s, taken %s", common.from, evidence.snapshot->taken);
	return evidence;
}

static struct evidence collect_evidence(void)
{
	static bool probed;
	static strings hung_devices;
	struct collect_options options = { 0 };
	struct fs fs = open_sysroot(), job = common.pid ? enter_job(&fs) : FS_LIVE;
	struct evidence evidence;
	struct node *node;

	options.pid = (int)common.pid;
	options.job_root = fs_is_live(&job) ? NULL : &job;
	if (common.nccl_version)
		options.nccl_version = nccl_version_parse(common.nccl_version);
	if (common.nccl_version && !known(options.nccl_version))
		die(EXIT_USAGE, "--nccl-version takes a version such as 2.27.5, not '%s'",
		    common.nccl_version);

	list_each(text, &common.accelerators) {
		struct pci_addr *addr = pool_new(struct pci_addr);

		if (!pci_addr_parse(text, addr))
			die(EXIT_USAGE, "--gpu takes a PCI address such as 0000:19:00.0, not '%s'",
			    text);
		list_add(&options.accelerators, addr);
	}
	if (!probed && !common.under_watch && fs_is_live(&fs))
		hung_devices = collect_hung_devices();
	probed = true;
	options.hung_devices = hung_devices;
	options.with_storage = common.with_storage;
	options.without_symbols = common.host_memory_only;
	options.module_files = common.module_files;
	options.all_kernels = common.all_kernels;
	options.kernel = common.kernel;
	options.former_accelerators = common.former_accelerators;
	node = collect_node(&fs, &options);
	fs_close(&fs);
	fs_close(&job);
	if (node_excess(node))
		die(EXIT_USAGE, "%s has %s, which is past the limits in gdrctl(1)",
		    common.sysroot ? common.sysroot : "this node", node_excess(node));
	list_each(addr, &options.accelerators)
		if (!pci_find(&node->pci, *addr))
			die(EXIT_USAGE, "there is no PCI function %s; lspci -D lists them",
			    pci_addr_text(*addr));
	list_each(gpu, &node->gpus)
		list_each(addr, &options.accelerators)
			if (gpu_maker_is_known(gpu) && !pci_addr_compare(*addr, gpu->pci->addr) &&
			    !common.gpu_option_chooses && isatty(STDERR_FILENO))
				complain("%s is a GPU already; --gpu does not choose one. See "
					 "NAMING DEVICES in gdrctl(1).",
					 gpu->pci->bdf);
	evidence = (struct evidence){ .node = node, .routes = routes_find(node) };
	read_silences(&evidence);
	return evidence;
}

struct evidence gather_evidence(void)
{
	return common.from ? replay_evidence() : collect_evidence();
}

void require_module(const struct evidence *evidence)
{
	struct evidence unsilenced = { .node = evidence->node, .routes = evidence->routes };
	struct diagnosis reason = { 0 }, *all;

	if (known(evidence->node->module.version))
		return;
	all = diagnose_loading(&unsilenced);
	list_each(f, &all->findings) {
		f->summary = "this command needs gdr.ko";
		f->severity = SEV_UNKNOWN;
		if (text_starts(f->id, "module."))
			list_add(&reason.findings, f);
	}
	print_findings(stderr, &reason, true);
	exit(EXIT_UNDECIDED);
}

int exit_status(const struct diagnosis *diagnosis)
{
	if (diagnosis_count(diagnosis, SEV_FAIL) ||
	    (common.strict && diagnosis_count(diagnosis, SEV_WARN)))
		return EXIT_FAILED;
	if (diagnosis->site_file_wrong)
		return EXIT_USAGE;
	if (diagnosis->rdma == VERDICT_UNKNOWN || diagnosis->gpudirect == VERDICT_UNKNOWN)
		return EXIT_UNDECIDED;
	return EXIT_FINE;
}
