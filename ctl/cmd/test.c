// SPDX-License-Identifier: GPL-2.0
#include "analysis/cause.h"
#include "analysis/plan.h"
#include "cmd/common.h"
#include "collect/activity.h"
#include "render/json.h"
#include "render/text.h"
#include "util/units.h"
#include "xfer/proof.h"
#include "xfer/watchdog.h"

#define DEFAULT_BYTES (4 * MIB)
#define SMALLEST_DEFAULT_BYTES (64 * KIB)
/* Queues are locked memory too. */
#define QUEUE_ALLOWANCE_BYTES MIB
/* So that a missing completion is reported as that, before the watchdog ends the process. */
#define WATCHDOG_GRACE_NS NS_PER_S

static struct {
	strings devices;
	int64_t bytes, timeout_s;
	bool force;
} settings = { .timeout_s = 30 };

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE",
	  "test only this device, by name, name/port or PCI address; may be repeated",
	  .list = &settings.devices },
	{ "size", 's', "BYTES", "bytes for each transfer (4M, or less under a low memlock limit)",
	  .size = &settings.bytes, .min = 1, .max = GIB },
	{ "timeout", 0, "SECONDS", "the time limit of each step (30)",
	  .number = &settings.timeout_s, .min = 1, .max = 3600 },
	{ "force", .help = "test GPUs that other processes are using too",
	  .flag = &settings.force },
	{ 0 },
};

/* A low limit has its own finding; it should not hide whether the hardware works. */
static int64_t default_bytes(const struct node *node)
{
	struct fact limit = process_memlock_bytes(&node->process);
	int64_t bytes = DEFAULT_BYTES;

	while (known(limit) && 2 * bytes + QUEUE_ALLOWANCE_BYTES > limit.num &&
	       bytes > SMALLEST_DEFAULT_BYTES)
		bytes /= 2;
	return bytes;
}

/* Asked once for a GPU's two paths: by the second, we have used it ourselves. */
static bool left_alone(const struct gpu *gpu)
{
	static const struct gpu *asked;
	static bool busy;

	if (asked != gpu)
		busy = !settings.force && gpu_in_use(gpu);
	asked = gpu;
	return busy;
}

/* Runs in the watched process. */
static void run_path(size_t job, void *state, void *data)
{
	const struct test_path *path = ((const test_paths *)data)->at[job];
	const struct gpu *gpu = path->route ? path->route->gpu : NULL;
	const struct proof_spec spec = {
		.port = path->port,
		.gid = port_default_gid(path->port),
		.buffer = { .memory = path->memory, .gpu = gpu ? gpu->pci->bdf : NULL },
		.bytes = settings.bytes,
		.timeout_ns = settings.timeout_s * NS_PER_S,
	};
	struct fault fault;

	if (path->skip)
		return;
	if (gpu && left_alone(gpu)) {
		fault_unsupported(&fault, STEP_OPEN,
				  "another process is using the GPU; --force tests it anyway");
		proof_abandon(state, &fault);
		return;
	}
	proof_run(&spec, state);
}

static void lose_path(void *state, struct fault *why)
{
	struct proof *proof = state;

	why->step = proof->ops[proof->current].done ? STEP_RELEASE :
						      proof->ops[proof->current].fault.step;
	/* A driver that hangs while letting go has not passed. */
	if (proof->ops[proof->current].passed)
		proof->ops[proof->current].done = proof->ops[proof->current].passed = false;
	proof_abandon(proof, why);
}

static struct result *to_result(const struct node *node, const struct test_path *path,
				const struct proof *proof, enum op op)
{
	struct result *result = pool_new(struct result);
	const struct fault *fault = &proof->ops[op].fault;

	*result = (struct result){ path->port, path->route, path->memory, op,
				   .reason = path->skip };
	if (path->skip)
		return result;
	if (proof->ops[op].passed) {
		result->outcome = OUTCOME_PASS;
		result->verified_bytes = settings.bytes;
		result->gbps = proof->ops[op].gbps;
		return result;
	}
	result->fault = *fault;
	result->outcome = OUTCOME_FAIL;
	result->reason = failure_reason(node, result);
	/* An accelerator that is not NVIDIA's is tried in case CUDA knows it, and need not be. */
	if (!result_refused(result) &&
	    (fault->unsupported ||
	     (path->route && path->route->gpu->vendor == GPU_OTHER && fault->cuda_result))) {
		result->outcome = OUTCOME_SKIP;
		result->reason = fmt("%s", fault->text);
	}
	return result;
}

static results run_paths(const struct node *node, test_paths *paths)
{
	const struct watched_jobs jobs = {
		.count = paths->len,
		.state_bytes = sizeof(struct proof),
		.timeout_ns = settings.timeout_s * NS_PER_S + WATCHDOG_GRACE_NS,
		.run = run_path,
		.lost = lose_path,
		.data = paths,
	};
	const struct proof *proofs = watchdog_run(&jobs);
	results list = { 0 };

	for (size_t i = 0; i < paths->len; i++)
		for (enum op op = 0; op < NR_OPS; op++)
			list_add(&list, to_result(node, paths->at[i], &proofs[i], op));
	results_excuse(&list);
	return list;
}

static int run(const strings *operands)
{
	struct evidence evidence = gather_evidence();
	struct diagnosis *diagnosis;
	rdma_ports only = { 0 };
	test_paths paths;
	int status;

	list_each(name, &settings.devices) {
		rdma_ports found = find_ports(evidence.node, name);

		list_each(port, &found)
			list_add(&only, port);
	}
	if (!settings.bytes)
		settings.bytes = default_bytes(evidence.node);
	paths = plan_tests(evidence.node, &evidence.routes, &only);
	evidence.results = run_paths(evidence.node, &paths);
	diagnosis = diagnose(&evidence);

	if (common.json) {
		json_t *report = json_report();

		json_add_diagnosis(report, evidence.node, diagnosis);
		json_add_results(report, &evidence.results);
		json_print(report);
	} else {
		print_results(&evidence.results, diagnosis, common.verbose);
	}
	status = results_count(&evidence.results, OUTCOME_FAIL) ? EXIT_FAILED :
								  exit_status(diagnosis);
	return status || results_count(&evidence.results, OUTCOME_PASS) ? status : EXIT_UNDECIDED;
}

const struct command test_command = {
	.name = "test",
	.summary = "prove it: verified transfers on every active port, from host and GPU memory",
	.description = "Runs RDMA write, read and send between two queue pairs of each active "
		       "port, first "
		       "in host memory, then in each GPU's memory through its nearest NIC, by "
		       "peermem "
		       "and by dma-buf. The destination is poisoned first and every byte is "
		       "compared. "
		       "The data stays inside the NIC: it does not cross the cable.",
	.example = "sudo gdrctl test -d mlx5_0",
	.options = { options, finding_options, report_options },
	.run = run,
};
