// SPDX-License-Identifier: GPL-2.0
/*
 * The cases in which a region outlives its descriptor, its memory or its process. The NIC only ever
 * reads memory that was freed, since a faulty driver may have given it to someone else.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/descriptor.h"
#include "sys/subprocess.h"
#include "xfer/suite/traffic.h"

/* An allocator need not hand out the latest memory first. */
#define NEW_BUFFERS 4

static bool memory_is_fixed(const struct case_context *ctx)
{
	return ctx->spec->memory.source && ctx->spec->memory.source->is_fixed;
}

static int skip_fixed_memory(struct case_context *ctx)
{
	return fault_unsupported(ctx->fault, STEP_ALLOCATE,
				 "gdrctl cannot release memory that it inherited; use "
				 "--memory-plugin");
}

/*
 * Judges @traffic on memory that was freed. Either the region still has its old data, or the NIC
 * refuses to use it.
 */
static int judge_freed(struct case_context *ctx, const struct traffic *traffic, const char *when)
{
	if (traffic->ret && traffic->fault.step == STEP_COMPARE)
		return case_broke(ctx->state, RULE_LIFETIME,
				  "%s, the NIC could still read the region, and found other data "
				  "in it",
				  when);
	if (traffic->ret && traffic->fault.step != STEP_COMPLETE) {
		*ctx->fault = traffic->fault;
		return traffic->ret;
	}
	snprintf(ctx->state->note, sizeof(ctx->state->note), "%s",
		 traffic->ret ? "the NIC lost its access to the memory" :
				"the memory stayed valid while it was registered");
	return 0;
}

/* Fills new buffers, which would take the freed memory's place, and reads the old region again. */
static int check_not_reused(struct case_context *ctx, const struct traffic *before)
{
	struct traffic again = { ctx, before->region, before->stream };
	const struct pattern other = { pattern_new_stream() };
	struct buffer buffers[NEW_BUFFERS] = { 0 };
	int ret = 0;

	for (int i = 0; !ret && i < NEW_BUFFERS; i++) {
		ret = case_allocate(ctx, &buffers[i], CASE_BUFFER_BYTES);
		if (!ret)
			ret = buffer_fill(&buffers[i], 0, CASE_BUFFER_BYTES, other, ctx->fault);
		/* A small device may have room for only one. */
		if (ret && i) {
			ret = 0;
			break;
		}
	}
	if (!ret) {
		traffic_read_once(&again);
		ret = judge_freed(ctx, &again,
				  "after the buffer was freed and new ones were filled");
		ctx->state->reuse_checked = !ret;
	}
	for (int i = 0; i < NEW_BUFFERS; i++)
		buffer_free(&buffers[i]);
	return ret;
}

int run_freed(struct case_context *ctx)
{
	struct region region;
	struct traffic traffic = { ctx, &region };
	int ret = traffic_register(&traffic);

	if (!ret)
		buffer_free(&ctx->memory);
	if (!ret && !memory_is_fixed(ctx))
		ret = check_not_reused(ctx, &traffic);
	region_deregister(&region, &ctx->nic);
	return ret;
}

int run_fork(struct case_context *ctx)
{
	struct region region;
	int ret = case_register_checked(ctx, &region, 0, MIB);
	pid_t child = ret ? -1 : fork();

	if (!child)
		_exit(0);
	if (!ret && (child < 0 || waitpid(child, NULL, 0) < 0))
		ret = fault_set(ctx->fault, STEP_OPEN, errno, "fork");
	if (!ret)
		ret = case_verify(ctx, &region);
	region_deregister(&region, &ctx->nic);
	return ret;
}

int run_killed(struct case_context *ctx)
{
	struct region region;
	int ret = case_register_checked(ctx, &region, 0, MIB);

	ctx->state->passed = !ret;
	if (!ret)
		raise(SIGKILL);
	region_deregister(&region, &ctx->nic);
	return ret;
}

int run_closed(struct case_context *ctx)
{
	struct region region;
	int ret;

	if (memory_is_fixed(ctx))
		return skip_fixed_memory(ctx);
	ret = case_register(ctx, &region, &ctx->memory, 0, MIB);
	if (!ret)
		ret = case_verify(ctx, &region);
	buffer_close_dmabuf(&ctx->memory);
	if (!ret)
		ret = case_blame(ctx, case_verify(ctx, &region), RULE_LIFETIME,
				 "after the descriptor was closed");
	region_deregister(&region, &ctx->nic);
	return ret;
}

/* Ends the traffic that ran while the memory was released. @ret says whether it had started. */
static int finish_freed(struct case_context *ctx, struct traffic *traffic, int ret,
			const char *when)
{
	traffic_finish(traffic);
	if (!ret)
		ret = judge_freed(ctx, traffic, when);
	if (!ret)
		ret = check_not_reused(ctx, traffic);
	region_deregister(traffic->region, &ctx->nic);
	return ret;
}

int run_freed_under_traffic(struct case_context *ctx)
{
	struct region region;
	struct traffic traffic = { ctx, &region };
	int ret;

	if (memory_is_fixed(ctx))
		return skip_fixed_memory(ctx);
	ret = traffic_register(&traffic);
	if (!ret)
		ret = traffic_start(&traffic);
	if (!ret)
		buffer_free(&ctx->memory);
	return finish_freed(ctx, &traffic, ret, "after the buffer was freed");
}

/* What the owner of a dma-buf sends with it. */
struct shared_buffer {
	uint64_t address, offset;
	uint32_t stream;
};

struct buffer_owner {
	struct case_context *ctx;
	int sockets[2];
};

/* Uses its buffer, and shares it, until it is killed. A fault goes to the case's shared state. */
static void run_owner(void *unused, void *data)
{
	const struct buffer_owner *owner = data;
	struct case_context *ctx = owner->ctx;
	struct region region;
	struct traffic traffic = { ctx, &region };
	struct shared_buffer shared = { 0 };

	if (case_open(ctx) || traffic_register(&traffic) || traffic_start(&traffic))
		return;
	shared.address = ctx->memory.address;
	shared.offset = ctx->memory.dmabuf_offset;
	shared.stream = traffic.stream;
	if (!descriptor_send(owner->sockets[1], ctx->memory.dmabuf, &shared, sizeof(shared)))
		pause();
}

static int import_from_owner(struct case_context *ctx, int socket, struct traffic *traffic)
{
	struct buffer theirs = { .spec = ctx->spec->memory };
	struct shared_buffer shared;
	int ret;

	theirs.dmabuf = descriptor_receive(socket, &shared, sizeof(shared));
	if (theirs.dmabuf < 0 && *ctx->fault->text)
		return -EIO;
	if (theirs.dmabuf < 0)
		return case_broke(ctx->state, RULE_RETURN,
				  "the process that was to export the buffer died");
	theirs.address = shared.address;
	theirs.dmabuf_offset = shared.offset;
	traffic->stream = shared.stream;
	ret = nic_open(&ctx->nic, &ctx->spec->nic, ctx->fault);
	if (!ret)
		ret = case_register(ctx, traffic->region, &theirs, 0, TRAFFIC_BYTES);
	close(theirs.dmabuf);
	return ret ? ret : traffic_start(traffic);
}

/* A GPU runtime does not survive a fork, so the owner starts before this process has used one. */
int run_owner_killed(struct case_context *ctx)
{
	struct buffer_owner owner = { ctx };
	struct region region = { 0 };
	struct traffic traffic = { ctx, &region };
	pid_t pid;
	int ret;

	if (memory_is_fixed(ctx))
		return skip_fixed_memory(ctx);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, owner.sockets))
		return fault_set(ctx->fault, STEP_OPEN, errno, "socketpair");
	pid = subprocess_start(&(struct subprocess){ .run = run_owner, .data = &owner },
			       STDOUT_FILENO, STDERR_FILENO, SIGKILL);
	close(owner.sockets[1]);
	ret = pid < 0 ? fault_set(ctx->fault, STEP_OPEN, -pid, "fork") :
			import_from_owner(ctx, owner.sockets[0], &traffic);
	close(owner.sockets[0]);
	if (pid > 0 && !kill(pid, SIGKILL))
		waitpid(pid, NULL, 0);
	ret = finish_freed(ctx, &traffic, ret, "after the buffer's process was killed");
	if (!ret)
		ret = case_allocate(ctx, &ctx->memory, CASE_BUFFER_BYTES);
	return ret ? ret : run_aligned(ctx);
}
