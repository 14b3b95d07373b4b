// SPDX-License-Identifier: GPL-2.0
/* One result for a scheduler or a monitor, in time, whatever the node does. */
#include <errno.h>
#include <strings.h>
#include <sys/resource.h>
#include <time.h>

#include "analysis/ceiling.h"
#include "analysis/expect.h"
#include "cmd/output.h"
#include "cmd/prove.h"
#include "cmd/replay.h"
#include "collect/counters.h"
#include "parse/expect.h"
#include "render/health.h"
#include "sys/errand.h"
#include "util/units.h"

#define SHORT_BYTES (256 * KIB)
/* What is kept back from the time limit to start, to write and to exit. */
#define MARGIN_NS (200 * NS_PER_MS)

struct format {
	const char *name;
	void (*write)(FILE *out, const struct health *health);
	int status[HEALTH_FAIL + 1], strict_status[HEALTH_FAIL + 1]; /* ok, warn, unknown, fail */
	int usage_status;
	bool shows_counters;
};

static const struct format formats[] = {
	{ "line", write_health_line, { 0, 0, 0, 1 }, { 0, 1, 3, 1 }, EXIT_USAGE },
	{ "json", write_health_json, { 0, 0, 0, 1 }, { 0, 1, 3, 1 }, EXIT_USAGE },
	{ "nagios", write_health_nagios, { 0, 1, 3, 2 }, { 0, 2, 3, 2 }, 3 },
	{ "npd", write_health_npd, { 0, 0, 2, 1 }, { 0, 1, 2, 1 }, EXIT_USAGE },
	{ "prometheus", write_health_prometheus, { 0 }, { 0 }, EXIT_USAGE, true },
	{ "junit", write_health_junit, { 0, 0, 0, 1 }, { 0, 1, 3, 1 }, EXIT_USAGE },
};

static const char *format_name, *output, *expect_file;
static int64_t timeout_s, start_ns;
static bool test, learn, force, junit;
static const struct format *format = formats;

static const struct option_spec options[] = {
	{ "format", 0, "NAME", "nagios, npd, prometheus or junit, instead of one line",
	  .text = &format_name },
	{ "junit", .help = "the same as --format junit", .flag = &junit },
	{ "output", 'o', "FILE", "replace this file, whole or not at all, instead of printing",
	  .text = &output },
	{ "timeout", 0, "SECONDS",
	  "answer within this time, if need be with unknown (4; 600 with --learn)",
	  .number = &timeout_s, .min = 1, .max = 3600 },
	{ "test", .help = "add short verified transfers", .flag = &test },
	{ "force", .help = "with --test, use GPUs and ports that jobs are using too",
	  .flag = &force },
	{ "expect", 0, "FILE", "hold the node to this expectations file", .text = &expect_file },
	{ "learn", .help = "write an expectations file that describes this node", .flag = &learn },
	{ 0 },
};

static const struct format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return &formats[i];
	return NULL;
}

/* To Nagios, 2 would mean that the node is down. */
static int usage_status(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const char *name = text_starts(argv[i], "--format=") ? strchr(argv[i], '=') + 1 :
				   text_is(argv[i - 1], "--format")  ? argv[i] :
								       "";

		if (find_format(name))
			return find_format(name)->usage_status;
	}
	return EXIT_USAGE;
}

static const char *render(struct health *health, const struct learnt *learnt)
{
	struct draft draft;
	FILE *out = draft_open(&draft);

	health->seconds = (double)(clock_ns() - start_ns) / NS_PER_S;
	health->time_s = time(NULL);
	if (learnt)
		write_expectations(out, learnt);
	else
		format->write(out, health);
	return draft_close(&draft);
}

/* Gives a message for each mistake. The lines without one are in @list. */
static strings read_expectations(const char *path, expectations *list)
{
	strings mistakes = { 0 };
	FILE *file = stream_open(path);
	size_t len = 0;
	char *data = NULL;
	int ret = file ? read_to_end(fileno(file), EXPECT_FILE_MAX, &data, &len) : -errno;

	if (file)
		fclose(file);
	if (!ret)
		return expectations_parse(data, len, path, list);
	list_add(&mistakes, ret == -EFBIG ? fmt("cannot read %s: it is larger than 64 KiB", path) :
					    why_unreadable(path, ret));
	return mistakes;
}

/* It looks at the output alone: the file of --expect may be on a server that hangs. */
static void check_output(void)
{
	expectations held = { 0 };

	if (!learn && output_is_file(output))
		read_expectations(output, &held);
	if (held.len)
		die(EXIT_USAGE, "%s holds expectations, which would be lost; name another file",
		    output);
	output_check(output);
	snapshot_refuse_as_output(output);
}

/*
 * A job's cgroup may refuse a process, a thread or a descriptor, or kill it for its memory. Under
 * ulimit -v libraries fail or crash in ways of their own, and CUDA reserves gigabytes.
 */
static bool hit_own_limit(const struct fault *fault)
{
	bool died = fault->kind == FAULT_DRIVER && !fault->err;
	struct rlimit space;

	if ((died || fault->step <= STEP_ALLOCATE || fault->err == ENOMEM) &&
	    !getrlimit(RLIMIT_AS, &space) && space.rlim_cur != RLIM_INFINITY)
		return true;
	return fault->starved || fault->err == EAGAIN || fault->err == EMFILE ||
	       (fault->err == ENOMEM && fault->step == STEP_ALLOCATE);
}

static void run_transfers(struct evidence *evidence)
{
	test_paths paths = plan_tests(evidence->node, &evidence->routes, &(rdma_ports){ 0 });
	struct prove_options settings = { .timeout_s = PROVE_TIMEOUT_S,
					  .force = force,
					  .bandwidth = learn,
					  .threshold = learn ? SLOW_BELOW_PERCENT : 0 };

	list_each(e, &evidence->expected)
		settings.bandwidth |= e->key == EXPECT_MIN_GBPS;
	settings.bytes = MIN(prove_default_bytes(evidence->node),
			     settings.bandwidth ? MIB : SHORT_BYTES);
	evidence->results = prove_paths(evidence, &paths, &settings);
	list_each(result, &evidence->results)
		if (result->outcome == OUTCOME_FAIL && hit_own_limit(&result->fault))
			result->outcome = OUTCOME_SKIP;
}

static void answer(struct errand_board *board, struct health health,
		   const struct evidence *evidence, const char *problem)
{
	health.diagnosis = diagnose(evidence);
	health.results = evidence->results;
	if (problem) {
		strings problems = { 0 };

		list_each(earlier, &health.problems)
			list_add(&problems, earlier);
		list_add(&problems, problem);
		health.problems = problems;
	}
	errand_answer(board, render(&health, NULL), (int)health_state(&health));
}

static void answer_learnt(struct errand_board *board, struct health health,
			  const struct evidence *evidence)
{
	const struct node *node = evidence->node;
	struct learnt learnt = expect_learn(node, &evidence->routes, &evidence->judgements);

	if (evidence->site_mistakes.len)
		die(EXIT_USAGE, "correct " SITE_FILE " first: its mistake may hide a failure");
	health.diagnosis = diagnose(evidence);
	list_each(f, &health.diagnosis->findings)
		if (finding_drains(f))
			die(EXIT_FAILED,
			    "this node is no model for others: %s: %s. See gdrctl status, or give "
			    "--ignore %s",
			    f->id, f->summary, f->id);
	list_each(f, &health.diagnosis->findings)
		if (f->severity >= SEV_WARN)
			complain("mind that it was learnt from a node with a warning: %s: %s (%s).",
				 f->id, f->summary, strings_brief(&f->subjects, 3));
	list_each(note, &learnt.notes)
		complain("%s", note);
	if (unread(node->pci_list) || unread(node->rdma_list))
		die(EXIT_UNDECIDED, "this node's devices could not be listed; see gdrctl status");
	errand_answer(board, render(&health, &learnt), HEALTH_OK);
}

/* In the child. Even the expectations file may be on a server that hangs. */
static void examine(struct errand_board *board, void *data)
{
	expectations expected = { 0 };
	struct health health = { 0 };
	struct evidence evidence;

	if (expect_file)
		health.problems = read_expectations(expect_file, &expected);
	list_each(mistake, &health.problems)
		complain("%s", mistake);
	common.under_watch = true;
	evidence = gather_evidence();
	evidence.expected = expected;
	list_each(mistake, &evidence.site_mistakes)
		list_add(&health.problems, mistake);
	health.node = evidence.node;
	/* What is known already stands, should the rest not finish. */
	if (!learn && test)
		answer(board, health, &evidence,
		       "the transfers did not finish in time; they may need a longer --timeout");
	if (format->shows_counters && !common.from) {
		struct fs fs = open_sysroot();

		health.counters = collect_counters(&fs, evidence.node, &evidence.routes);
	}
	if (test)
		run_transfers(&evidence);
	if (learn)
		answer_learnt(board, health, &evidence);
	else
		answer(board, health, &evidence,
		       test && results_count(&evidence.results, OUTCOME_SKIP) ==
					       evidence.results.len ?
			       fmt("no transfer could be tried%s",
				   evidence.results.len ?
					   fmt(": %s", evidence.results.at[0]->reason) :
					   "") :
			       NULL);
}

static void read_options(void)
{
	const char *shorthand = junit ? "junit" : common.json ? "json" : NULL;
	strings names = { 0 };

	if (format_name || shorthand)
		format = find_format(format_name ? format_name : shorthand);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		list_add(&names, formats[i].name);
	if (!format)
		die(EXIT_USAGE, "--format takes one of %s, not '%s'", strings_join(&names, ", "),
		    format_name);
	if ((junit && common.json) || (shorthand && !text_is(format->name, shorthand)))
		die(EXIT_USAGE, "give one of --json, --junit and --format");
	if (learn && (expect_file || format != formats))
		die(EXIT_USAGE,
		    "--learn writes a file of its own, and takes neither --expect nor a format");
	if (!timeout_s)
		timeout_s = learn ? 600 : 4;
	check_test_options(test, force);
	check_output();
	list_each(id, &common.ignored)
		find_rule(id, "--ignore");
	if (common.sysroot) {
		struct fs fs = open_sysroot();

		fs_close(&fs);
	}
}

/* The child's words, as one line. */
static const char *said(const struct errand_end *end)
{
	strings words = text_split(end->messages, " \n");

	if (words.len && text_is(words.at[0], "gdrctl:"))
		words = (strings){ words.at + 1, words.len - 1 };
	return words.len ? strings_join(&words, " ") : NULL;
}

static int run(const strings *operands)
{
	struct errand errand = { .run = examine };
	struct health silent = { 0 };
	struct errand_end end;

	start_ns = clock_ns();
	read_options();
	errand.deadline_ns = start_ns + timeout_s * NS_PER_S - MARGIN_NS;
	errand.lock = common.from ? -1 : errand_lock(common.sysroot);
	if (common.from)
		list_add(&errand.inputs, common.from);
	if (expect_file)
		list_add(&errand.inputs, expect_file);
	end = errand_run(&errand);
	if (end.status > 0 && said(&end))
		end.problem = said(&end);
	if (!end.answer && (learn || (common.from && end.status > 0)))
		die(end.status > 0 ? end.status : EXIT_UNDECIDED, "%s",
		    end.problem ? end.problem : "no answer");
	if (*end.messages)
		fprintf(stderr, "%s%s", end.messages, text_ends(end.messages, "\n") ? "" : "...\n");
	else if (end.answer && end.problem)
		complain("%s", end.problem);
	if (!end.answer) {
		list_add(&silent.problems, end.problem ? end.problem : "the answer was too long");
		end.answer = render(&silent, NULL);
		end.code = HEALTH_UNKNOWN;
	}
	if (!output_write(output, end.answer))
		return format->usage_status;
	return (common.strict ? format->strict_status : format->status)[end.code];
}

const struct command check_command = {
	.name = "check",
	.summary = "one result for a scheduler or a monitor",
	.description =
		"Prints one line, and exits with 1 only if the node itself has failed: not for the "
		"fabric, this job's limits, a warning, a mistake in the expectations file or a "
		"time-out. With --format, output and exit status are that consumer's.",
	.example = "gdrctl check --learn -o good.conf && gdrctl check --expect good.conf",
	.options = { options, strict_option, report_options, passive_options },
	.usage_status = usage_status,
	.run = run,
};
