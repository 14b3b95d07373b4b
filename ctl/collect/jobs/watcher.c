// SPDX-License-Identifier: GPL-2.0
#include "collect/jobs/watcher.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/fs.h"
#include "sys/subprocess.h"

/* The pause grows by a quarter each time, so a long job is rarely disturbed. */
#define FIRST_PAUSE_MS 100
#define PAUSE_MAX_MS 60000
#define STOP_WAIT_MS 1000

/* Grows as a job sets itself up, and falls as it shuts down. */
static size_t fullness(const struct job_listing *listing)
{
	size_t sum = listing->without_rdma.len;

	list_each(job, &listing->jobs) {
		sum += 1 + job->regions[REGION_HOST] + job->regions[REGION_GPU] +
		       job->regions[REGION_UNKNOWN];
		list_each(port, &job->ports)
			sum += job_port_qps(port);
	}
	return sum;
}

/* The pointers to ports stay valid, because the node was collected before the fork. */
static void write_jobs(FILE *out, const rdma_jobs *jobs)
{
	list_each(job, jobs) {
		fwrite(job, sizeof(*job), 1, out);
		list_each(port, &job->ports)
			fwrite(port, sizeof(*port), 1, out);
	}
}

static void *read_item(FILE *in, size_t bytes)
{
	void *item = pool_alloc(bytes);

	return fread(item, bytes, 1, in) ? item : NULL;
}

static bool read_jobs(FILE *in, rdma_jobs *jobs)
{
	jobs->at = pool_alloc(jobs->len * sizeof(void *));
	for (size_t i = 0; i < jobs->len; i++) {
		struct rdma_job *job = jobs->at[i] = read_item(in, sizeof(*job));

		if (!job)
			return false;
		job->ports.at = pool_alloc(job->ports.len * sizeof(void *));
		for (size_t port = 0; port < job->ports.len; port++) {
			job->ports.at[port] = read_item(in, sizeof(struct job_port));
			if (!job->ports.at[port])
				return false;
		}
	}
	return true;
}

static void save(FILE *out, const struct job_listing *listing)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	rewind(out);
	fwrite(listing, sizeof(*listing), 1, out);
	write_jobs(out, &listing->jobs);
	write_jobs(out, &listing->without_rdma);
	fflush(out);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

static void watch(void *unused, void *data)
{
	const struct job_watcher *watcher = data;
	FILE *out = fdopen(watcher->file, "w");
	size_t best = 0;
	sigset_t others;

	/* Other signals are the job's, such as Slurm's warning, and stay blocked. */
	sigfillset(&others);
	sigdelset(&others, SIGRTMIN);
	signal(SIGRTMIN, SIG_DFL);
	sigprocmask(SIG_SETMASK, &others, NULL);
	for (int pause_ms = FIRST_PAUSE_MS; out;
	     pause_ms = MIN(pause_ms + pause_ms / 4, PAUSE_MAX_MS)) {
		struct pool_mark mark = pool_mark();
		const struct job_listing *listing =
			collect_jobs(watcher->node, (struct job_selection){ watcher->job });

		if (fullness(listing) >= best) {
			best = fullness(listing);
			save(out, listing);
		}
		pool_release(mark);
		poll(NULL, 0, pause_ms);
	}
}

static bool keeps_fd(int fd, void *watcher)
{
	return fd == ((const struct job_watcher *)watcher)->file;
}

void job_watcher_start(struct job_watcher *watcher, const struct node *node, int job)
{
	*watcher = (struct job_watcher){ node, job,
					 node->rdma.len ? memfd_create("listing", MFD_CLOEXEC) :
							  -1 };
	if (watcher->file >= 0)
		watcher->pid = subprocess_start(
			&(struct subprocess){ .run = watch, .data = watcher, .keeps_fd = keeps_fd },
			-1, -1, SIGKILL);
}

struct job_listing *job_watcher_stop(struct job_watcher *watcher)
{
	struct job_listing *listing;
	FILE *in;

	if (watcher->pid <= 0)
		return NULL;
	kill(watcher->pid, SIGRTMIN);
	for (int waited_ms = 0; waited_ms < STOP_WAIT_MS && !waitpid(watcher->pid, NULL, WNOHANG);
	     waited_ms++)
		poll(NULL, 0, 1);
	in = must(fdopen(watcher->file, "r"));
	rewind(in);
	listing = read_item(in, sizeof(*listing));
	if (listing && (!read_jobs(in, &listing->jobs) || !read_jobs(in, &listing->without_rdma)))
		listing = NULL;
	fclose(in);
	return listing;
}
