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

const struct option_spec report_options[] = {
	{ "json", .help = "print one JSON object", .common = COMMON_JSON },
	{ "gpu", .value_name = "BDF", .help = "treat this PCI function as a GPU; may be repeated",
	  .common = COMMON_ACCELERATORS },
	{ 0 },
};

const struct option_spec job_options[] = {
	{ "pid", 0, "PID",
	  "check the limits, environment, namespaces and libraries of this running job",
	  .common = COMMON_PID },
	{ "nccl-version", 0, "X.Y.Z",
	  "assume this NCCL version, for example one installed in a container",
	  .common = COMMON_NCCL_VERSION },
	{ 0 },
};

const struct option_spec passive_options[] = {
	{ "sysroot", .value_name = "DIR",
	  .help = "read the copy of /sys and /proc in DIR instead of this node",
	  .common = COMMON_SYSROOT },
	{ "from", 0, "FILE", "replay a snapshot instead of reading this node",
	  .common = COMMON_FROM },
	{ 0 },
};

const struct option_spec verbose_option[] = {
	{ "verbose", 'v', .help = "show the kernel-side detail and all evidence",
	  .common = COMMON_VERBOSE },
	{ 0 },
};

const struct option_spec strict_option[] = {
	{ "strict", .help = "exit with 1 on a warning too", .common = COMMON_STRICT },
	{ "ignore", 0, "ID", "silence this finding; may be repeated", .common = COMMON_IGNORED },
	{ 0 },
};

struct fs open_sysroot(const struct invocation *cli)
{
	struct fs fs = FS_LIVE;
	int ret;

	if (!cli->sysroot)
		return fs;
	ret = fs_open_root(&fs, cli->sysroot);
	if (ret == -ENOSYS)
		die(EXIT_USAGE, "--sysroot needs openat2(), which requires Linux 5.6 or later");
	if (ret)
		die(EXIT_USAGE, "cannot open the sysroot %s: %s", cli->sysroot, strerror(-ret));
	if (fs_stat(&fs, "/sys", &(struct stat){ 0 }) == -EACCES)
		die(EXIT_USAGE, "cannot read the sysroot %s: %s", cli->sysroot, strerror(EACCES));
	if (!fs_exists(&fs, "/sys"))
		die(EXIT_USAGE, "%s is not a sysroot: it has no sys directory", cli->sysroot);
	return fs;
}

const struct explanation *find_rule(const char *id, const char *origin)
{
	const char *mistake = rule_id_mistake(id);

	if (mistake)
		die(EXIT_USAGE, "%s: %s", origin, mistake);
	return rule_nearest(id);
}

static void add_ignored(const struct invocation *cli, silences *list)
{
	list_each(id, &cli->ignored) {
		struct silence *silence = pool_new(struct silence);

		*silence = (struct silence){ .id = find_rule(id, "--ignore")->id,
					     .origin = "--ignore" };
		list_add(list, silence);
	}
}

/* A mistake in the site file is reported, and stops neither the command nor the other lines. */
static void finish_silences(const struct invocation *cli, struct evidence *evidence,
			    const char *file_problem)
{
	evidence->site_mistakes = silences_mistakes(&evidence->silences);
	if (file_problem)
		list_add(&evidence->site_mistakes, file_problem);
	list_each(mistake, &evidence->site_mistakes)
		print_warning("%s", mistake);
	add_ignored(cli, &evidence->silences);
}

void read_silences(const struct invocation *cli, struct evidence *evidence)
{
	struct fs fs = open_sysroot(cli);
	size_t len;
	char *data;
	int ret = fs_read(&fs, SITE_FILE, &data, &len);

	fs_close(&fs);
	finish_silences(cli, evidence,
			!ret	       ? silences_parse(data, len, SITE_FILE, &evidence->silences) :
			ret != -ENOENT ? why_unreadable(SITE_FILE, ret) :
					 NULL);
}

static bool has_own_mounts(const struct fs *fs, const char *dir)
{
	char *own, *other;

	return !fs_readlink(fs, "/proc/self/ns/mnt", &own) &&
	       !fs_readlink(fs, fmt("%s/ns/mnt", dir), &other) && !text_is(own, other);
}

/*
 * Joins the job's network namespace. Returns the job's root directory, or FS_LIVE if the job shares
 * ours.
 */
static struct fs enter_job(const struct invocation *cli, const struct fs *fs)
{
	const char *dir = fmt("/proc/%d", (int)cli->pid);
	struct fs root = FS_LIVE;
	struct stat own, other;
	int ret;

	if (!fs_exists(fs, dir))
		die(EXIT_USAGE, "there is no process %d", (int)cli->pid);
	ret = fs_is_live(fs) ? netns_join((int)cli->pid) : 0;
	if (!ret && !fs_stat(fs, fmt("%s/root", dir), &other) && !fs_stat(fs, "/", &own) &&
	    (own.st_dev != other.st_dev || own.st_ino != other.st_ino || has_own_mounts(fs, dir)))
		ret = fs_open_below(&root, fs, fmt("%s/root", dir));
	if (ret)
		die(EXIT_USAGE,
		    "cannot inspect process %d: %s; run as root, or as the same user in the same "
		    "namespaces",
		    (int)cli->pid, strerror(-ret));
	return root;
}

struct fs open_job_root(const struct invocation *cli)
{
	struct fs fs = open_sysroot(cli), job = cli->pid ? enter_job(cli, &fs) : FS_LIVE;

	if (fs_is_live(&job))
		return fs;
	fs_close(&fs);
	return job;
}

static struct evidence replay_evidence(const struct invocation *cli, bool whole)
{
	struct evidence evidence;

	if (cli->sysroot || cli->pid || cli->nccl_version || cli->accelerators.len)
		die(EXIT_USAGE,
		    "--sysroot, --pid, --gpu and --nccl-version cannot be used when replaying a "
		    "snapshot; pass them to gdrctl snapshot when you take it");
	evidence = snapshot_evidence(snapshot_open(cli->from, whole));
	finish_silences(cli, &evidence, NULL);
	if (!cli->json && isatty(STDERR_FILENO))
		print_warning("replaying %s, taken %s", cli->from, evidence.snapshot->taken);
	return evidence;
}

static struct evidence collect_evidence(const struct invocation *cli, struct needs needs)
{
	static bool probed;
	static strings hung_devices;
	struct collect_options options = { 0 };
	struct fs fs = open_sysroot(cli), job = cli->pid ? enter_job(cli, &fs) : FS_LIVE;
	struct evidence evidence;
	struct node *node;

	options.pid = (int)cli->pid;
	options.job_root = fs_is_live(&job) ? NULL : &job;
	if (cli->nccl_version)
		options.nccl_version = nccl_version_parse(cli->nccl_version);
	if (cli->nccl_version && !known(options.nccl_version))
		die(EXIT_USAGE, "--nccl-version takes a version such as 2.27.5, not '%s'",
		    cli->nccl_version);

	list_each(text, &cli->accelerators) {
		struct pci_addr *addr = pool_new(struct pci_addr);

		if (!pci_addr_parse(text, addr))
			die(EXIT_USAGE, "--gpu takes a PCI address such as 0000:19:00.0, not '%s'",
			    text);
		list_add(&options.accelerators, addr);
	}
	if (!probed && !needs.survives_hangs && fs_is_live(&fs))
		hung_devices = collect_hung_devices();
	probed = true;
	options.hung_devices = hung_devices;
	options.with_storage = needs.with_storage;
	options.without_symbols = needs.host_memory_only;
	options.module_files = needs.module_files;
	options.finds_clients = needs.finds_clients;
	options.peer_modules = needs.peer_modules;
	options.all_kernels = needs.all_kernels;
	options.kernel = needs.kernel;
	options.former_accelerators = needs.former_accelerators;
	node = collect_node(&fs, &options);
	fs_close(&fs);
	fs_close(&job);
	if (node_exceeded_limit(node))
		die(EXIT_USAGE, "%s has %s, which exceeds the limits listed in gdrctl(1)",
		    cli->sysroot ? cli->sysroot : "this node", node_exceeded_limit(node));
	list_each(addr, &options.accelerators)
		if (!pci_find(&node->pci, *addr))
			die(EXIT_USAGE, "there is no PCI function %s; lspci -D lists them",
			    pci_addr_text(*addr));
	list_each(gpu, &node->gpus)
		list_each(addr, &options.accelerators)
			if (gpu_maker_is_known(gpu) && !pci_addr_compare(*addr, gpu->pci->addr) &&
			    !needs.gpu_option_chooses && isatty(STDERR_FILENO))
				print_warning("%s is already known as a GPU, and --gpu does not "
					      "select "
					      "GPUs. See NAMING DEVICES in gdrctl(1).",
					      gpu->pci->bdf);
	evidence = (struct evidence){ .node = node, .routes = routes_find(node) };
	read_silences(cli, &evidence);
	return evidence;
}

struct evidence gather_evidence(const struct invocation *cli, struct needs needs)
{
	return cli->from ? replay_evidence(cli, needs.copies_snapshot) :
			   collect_evidence(cli, needs);
}

struct invocation with_accelerator(const struct invocation *cli, const char *address)
{
	struct invocation copy = *cli;

	copy.accelerators = (strings){ 0 };
	list_each(other, &cli->accelerators)
		list_add(&copy.accelerators, other);
	strings_add_once(&copy.accelerators, address);
	return copy;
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

int exit_status(const struct invocation *cli, const struct diagnosis *diagnosis)
{
	if (diagnosis_count(diagnosis, SEV_FAIL) ||
	    (cli->strict && diagnosis_count(diagnosis, SEV_WARN)))
		return EXIT_FAILED;
	if (diagnosis->site_file_wrong)
		return EXIT_USAGE;
	if (diagnosis->rdma == VERDICT_UNKNOWN || diagnosis->gpudirect == VERDICT_UNKNOWN)
		return EXIT_UNDECIDED;
	return EXIT_FINE;
}

int job_exit_status(const struct invocation *cli, const struct diagnosis *diagnosis)
{
	int status = exit_status(cli, diagnosis);

	return status || !diagnosis_count(diagnosis, SEV_UNKNOWN) ? status : EXIT_UNDECIDED;
}

int test_exit_status(const struct invocation *cli, const results *list,
		     const struct diagnosis *diagnosis)
{
	int status = results_count(list, OUTCOME_FAIL) ? EXIT_FAILED : exit_status(cli, diagnosis);

	return status || results_verify_rdma(list) ? status : EXIT_UNDECIDED;
}

void check_test_options(const struct invocation *cli, bool with_tests, bool force)
{
	if (with_tests && (cli->sysroot || cli->from))
		die(EXIT_USAGE, "--test runs transfers on this node, so it cannot be used with %s",
		    cli->sysroot ? "--sysroot" : "a saved snapshot");
	if (force && !with_tests)
		die(EXIT_USAGE, "--force needs --test");
}
