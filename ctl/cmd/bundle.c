// SPDX-License-Identifier: GPL-2.0
/* Runs each active command in a process of its own, and keeps what they say in one snapshot. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/common.h"
#include "cmd/output.h"
#include "cmd/replay.h"
#include "collect/identity.h"
#include "render/json.h"
#include "sys/process.h"
#include "util/units.h"

#define DEFAULT_FILE "gdr-bundle.json"
#define MESSAGES_BYTES 4096

enum need { NEED_PORT = 1, NEED_PEERMEM = 2, NEED_DMABUF = 4, NEED_MODULE = 8, NEED_DIR = 16 };

/* What runs a client's or an exporter's kernel code in unusual ways comes last. */
static const struct task {
	const char *words;
	unsigned int needs;
} steps[] = {
	{ "test --bandwidth" },
	{ "bw write --loopback -D 2", NEED_PORT },
	{ "bw read --loopback -D 2", NEED_PORT },
	{ "bw send --loopback -D 2", NEED_PORT },
	{ "lat write --loopback -D 1", NEED_PORT },
	{ "lat read --loopback -D 1", NEED_PORT },
	{ "lat send --loopback -D 1", NEED_PORT },
	{ "bw write --loopback -D 2 --use_cuda=nearest", NEED_PEERMEM },
	{ "bw write --loopback -D 2 --use_cuda=nearest --use_cuda_dmabuf", NEED_DMABUF },
	{ "gds verify DIR", NEED_DIR },
	{ "gds bench -D DIR -s 256M --compare", NEED_DIR },
	{ "test --trace", NEED_PEERMEM | NEED_MODULE },
	{ "dmabuf", NEED_DMABUF | NEED_MODULE },
	{ "peermem test", NEED_PEERMEM },
};

static const char *output = DEFAULT_FILE, *gds_dir;
static bool force;

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "write there (" DEFAULT_FILE ")", .text = &output },
	{ "gds", 0, "DIR", "also try GPUDirect Storage, on temporary files there",
	  .text = &gds_dir },
	{ "force", .help = "use GPUs and ports that jobs are using too", .flag = &force },
	{ 0 },
};

static unsigned int needs_met(const struct evidence *evidence)
{
	unsigned int met = gds_dir ? NEED_DIR : 0;

	met |= known(evidence->node->module.version) ? NEED_MODULE : 0;
	list_each(port, &evidence->node->ports)
		met |= port_active(port) ? NEED_PORT : 0;
	list_each(route, &evidence->routes) {
		met |= route->peermem.usable != ANSWER_NO ? NEED_PEERMEM : 0;
		met |= route->dmabuf.usable != ANSWER_NO ? NEED_DMABUF : 0;
	}
	return met;
}

static const char *why_skipped(unsigned int unmet)
{
	if (unmet & NEED_DIR)
		return "--gds names no directory";
	if (unmet & NEED_PORT)
		return "no port is active";
	if (unmet & (NEED_PEERMEM | NEED_DMABUF))
		return fmt("no GPU can use %s", unmet & NEED_PEERMEM ? "peermem" : "dma-buf");
	return unmet ? "gdr.ko does not answer" : NULL;
}

static strings command_line(const char *text)
{
	strings words = text_split(text, " "), line = { 0 };

	list_add(&line, "/proc/self/exe");
	list_each(word, &words)
		list_add(&line, text_is(word, "DIR") ? gds_dir : word);
	list_add(&line, "--json");
	if (force)
		list_add(&line, "--force");
	list_each(address, &common.accelerators)
		list_add(&line, fmt("--gpu=%s", address));
	return line;
}

struct ending {
	int status; /* as a shell gives it */
	json_t *output; /* NULL if it printed no JSON */
	const char *messages;
};

static struct ending run_self(const char *text)
{
	int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC), status;
	const strings line = command_line(text);
	pid_t child = out < 0 || err < 0 ? -errno : child_start(&line, out, err);
	char *messages = pool_alloc(MESSAGES_BYTES);
	struct ending end;

	if (child < 0 || waitpid(child, &status, 0) < 0)
		die(EXIT_UNDECIDED, "cannot run gdrctl %s: %s", text,
		    strerror(child < 0 ? -child : errno));
	lseek(out, 0, SEEK_SET);
	end = (struct ending){ WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
			       json_loadfd(out, 0, NULL),
			       pread(err, messages, MESSAGES_BYTES - 1, 0) > 0 ? messages : NULL };
	close(out);
	close(err);
	return end;
}

/* They quote mounts and servers. The snapshot has those disguised, and replays to the same. */
static void drop_storage_findings(json_t *report)
{
	json_t *findings = json_object_get(report, "findings");

	for (size_t i = json_array_size(findings); i--;)
		if (text_starts(json_string_value(
					json_object_get(json_array_get(findings, i), "id")),
				"gds."))
			json_array_remove(findings, i);
}

static json_t *take_step(const struct task *step, const char *skip, struct redactor *redactor)
{
	static const char *const words[] = { "pass", "fail", "fail", "unknown" };
	json_t *record = json_pack("{ss ss}", "command", step->words, "result", "skip");
	struct ending end = skip ? (struct ending){ .messages = skip } : run_self(step->words);
	const char *result = end.status <= EXIT_UNDECIDED ? words[end.status] : "fail";

	if (!common.json)
		printf("%-8s %s%s%s\n", skip ? "skip" : result, step->words, skip ? ": " : "",
		       skip ? skip : "");
	fflush(stdout);
	json_object_set_new(record, "messages", json_text(redact(redactor, end.messages)));
	if (skip)
		return record;
	drop_storage_findings(end.output);
	redact_json(redactor, end.output);
	json_object_update_new(record, json_pack("{ss si so?}", "result", result, "exit_status",
						 end.status, "output", end.output));
	return record;
}

static void take_gds_dir(struct redactor *redactor)
{
	char *real = realpath(gds_dir, NULL);

	if (!real || access(fmt("%s/.", real), W_OK))
		die(EXIT_USAGE, "--gds takes a directory that can be written, and %s: %s", gds_dir,
		    strerror(errno));
	gds_dir = fmt("%s", real);
	free(real);
	if (!text_is(gds_dir, "/"))
		list_add(&redactor->homes, gds_dir);
}

static void save(json_t *bundle)
{
	if (!snapshot_write(output, json_incref(bundle)))
		exit(EXIT_USAGE);
}

static void announce(json_t *records)
{
	json_t *report;

	if (!common.json) {
		printf("\nWrote %s. Read it before you send it.\n", text_safe(output));
		return;
	}
	report = json_report();
	json_object_update_new(report,
			       json_pack("{so sO}", "file", json_text(output), "steps", records));
	json_print(report);
}

static int run(const strings *operands)
{
	struct redactor *redactor;
	struct evidence evidence;
	struct ending snapshot;
	json_t *records;

	if (!*output || text_is(output, "-"))
		die(EXIT_USAGE, "-o takes a file name: the bundle is saved after each step");
	output_check(output);
	evidence = gather_evidence();
	redactor = collect_identity(&FS_LIVE, evidence.node);
	if (gds_dir)
		take_gds_dir(redactor);
	snapshot = run_self("snapshot --test --redact");
	if (!snapshot.output)
		die(EXIT_UNDECIDED,
		    "gdrctl snapshot --test ended with status %d; run it to see why",
		    snapshot.status);
	records = json_array();
	json_object_set_new(snapshot.output, "steps", records);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		const char *skip = why_skipped(steps[i].needs & ~needs_met(&evidence));

		/* What was done stands, should a driver bring the node down. */
		save(snapshot.output);
		json_array_append_new(records, take_step(&steps[i], skip, redactor));
	}
	save(snapshot.output);
	announce(records);
	json_decref(snapshot.output);
	return EXIT_FINE;
}

const struct command bundle_command = {
	.name = "bundle",
	.summary = "run every test on this node, and save a redacted file to send to the project",
	.description =
		"Takes a redacted snapshot, runs test, bw, lat, dmabuf, peermem test and the "
		"storage tests, and adds what each said. It exits with 0 whenever it could write. "
		"A faulty driver runs in the kernel: use a drained node that can be rebooted.",
	.example = "sudo gdrctl bundle --gds /scratch",
	.options = { options, report_options },
	.run = run,
};
