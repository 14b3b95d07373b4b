// SPDX-License-Identifier: GPL-2.0
#include "analysis/reg_tracker.h"

#include <errno.h>

/* Makes room for one more item. The array doubles whenever @len is a power of two. */
static void *grow_array(void *items, size_t len, size_t item_bytes)
{
	if (len & (len - 1))
		return items;
	return must(reallocarray(items, MAX(2 * len, 1), item_bytes));
}

static void remove_item(void *items, size_t *len, size_t index, size_t item_bytes)
{
	char *item = (char *)items + index * item_bytes;

	memmove(item, item + item_bytes, (--*len - index) * item_bytes);
}

static bool is_followed(const struct reg_tracker *tracker, const struct call *call)
{
	return !tracker->only_pid || call->pid == tracker->only_pid;
}

static int64_t end_of(const struct call *call)
{
	return call->start_ns + call->duration_ns;
}

static void record_gpu_hold(struct reg_tracker *tracker, const struct call *call)
{
	if (!is_followed(tracker, call))
		return;
	tracker->gpu_calls[tracker->nr_gpu_calls++ % TRACKER_RECENT] = *call;
	if (call->result)
		return;
	tracker->nr_pins += call->kind != CALL_GPU_MAP;
	tracker->holds = grow_array(tracker->holds, tracker->nr_holds, sizeof(*tracker->holds));
	tracker->holds[tracker->nr_holds++] = (struct gpu_hold){ call->context, end_of(call),
								 call->kind == CALL_GPU_MAP };
}

/*
 * A call is recorded when it returns, and by then another thread may have reused the pointer that
 * it freed. So match the newest hold on that pointer that predates the start of the call.
 */
static void release_gpu_hold(struct reg_tracker *tracker, const struct call *call)
{
	for (size_t i = tracker->nr_holds; !call->result && i--;) {
		if (tracker->holds[i].context == call->context &&
		    tracker->holds[i].since_ns <= call->start_ns) {
			remove_item(tracker->holds, &tracker->nr_holds, i, sizeof(*tracker->holds));
			return;
		}
	}
}

static struct registration *find_open(const struct reg_tracker *tracker, const struct call *call)
{
	for (size_t i = tracker->nr_open; i--;) {
		struct registration *r = &tracker->open[i];

		if (end_of(&r->acquire) <= call->start_ns &&
		    (call->kind == CALL_INVALIDATE ?
			     r->pinned && r->ticket == call->ticket :
			     r->acquire.context == call->context &&
				     text_is(r->acquire.module, call->module)))
			return r;
	}
	return NULL;
}

/* The last call into the GPU driver that was made inside the callback @call. */
static const struct call *inner_call(const struct reg_tracker *tracker, const struct call *call)
{
	for (size_t back = 1; back <= MIN(tracker->nr_gpu_calls, TRACKER_RECENT); back++) {
		const struct call *inner =
			&tracker->gpu_calls[(tracker->nr_gpu_calls - back) % TRACKER_RECENT];

		if (inner->thread == call->thread && inner->start_ns >= call->start_ns)
			return inner;
	}
	return NULL;
}

static void set_refusal(struct reg_tracker *tracker, struct registration *r, enum refusal refusal,
			const struct call *call, int err)
{
	tracker->totals.refusals[r->refusal] -= r->refusal != REFUSAL_NONE;
	tracker->totals.refusals[refusal] += refusal != REFUSAL_NONE;
	r->refusal = refusal;
	r->refused_in = call->kind;
	r->err = err;
}

static enum refusal gpu_refusal(int err)
{
	return err == ENOMEM ? REFUSAL_BAR1 : REFUSAL_GPU;
}

/* The RDMA core asks each client in turn. Those calls count as one registration attempt. */
static struct registration *find_declined(struct reg_tracker *tracker, const struct call *call)
{
	for (size_t back = 1; back <= MIN(tracker->nr_declined, TRACKER_RECENT); back++) {
		struct registration *r =
			&tracker->declined[(tracker->nr_declined - back) % TRACKER_RECENT];

		if (r->acquire.thread != call->thread)
			continue;
		return r->refusal && r->nr_declines < tracker->nr_clients &&
				       r->acquire.address == call->address &&
				       r->acquire.bytes == call->bytes ?
			       r :
			       NULL;
	}
	return NULL;
}

static struct registration *take_acquire(struct reg_tracker *tracker, const struct call *call)
{
	struct registration *r = find_declined(tracker, call);
	const struct call *inner = inner_call(tracker, call);

	if (!r) {
		r = &tracker->declined[tracker->nr_declined++ % TRACKER_RECENT];
		*r = (struct registration){ .number = ++tracker->totals.attempts };
	}
	r->acquire = *call;
	r->gpu_err = inner ? -inner->result : 0;
	if (call->result <= 0) {
		if (r->gpu_err)
			set_refusal(tracker, r, gpu_refusal(r->gpu_err), call, r->gpu_err);
		else if (!r->refusal)
			set_refusal(tracker, r, REFUSAL_NO_CLIENT, call, 0);
		r->nr_declines++;
		return r;
	}
	set_refusal(tracker, r, REFUSAL_NONE, call, 0);
	tracker->open = grow_array(tracker->open, tracker->nr_open, sizeof(*r));
	tracker->open[tracker->nr_open] = *r;
	return &tracker->open[tracker->nr_open++];
}

static void take_pin(struct reg_tracker *tracker, struct registration *r, const struct call *call,
		     const struct call *inner)
{
	r->ticket = call->ticket;
	r->pinned = !call->result;
	if (inner)
		tracker->revocable = inner->revocable ? ANSWER_YES : ANSWER_NO;
	if (call->result)
		set_refusal(tracker, r, r->gpu_err ? gpu_refusal(r->gpu_err) : REFUSAL_PIN, call,
			    r->gpu_err ? r->gpu_err : -call->result);
}

static void take_map(struct reg_tracker *tracker, struct registration *r, const struct call *call)
{
	r->has_nic = call->has_nic;
	r->nic = call->nic;
	r->mapped = !call->result;
	tracker->totals.mapped += r->mapped;
	tracker->totals.bytes += r->mapped ? (int64_t)r->acquire.bytes : 0;
	if (call->result)
		set_refusal(tracker, r, REFUSAL_MAP, call, -call->result);
}

/* With PEER_MEM_INVALIDATE_UNMAPS, the core skips dma_unmap and put_pages after invalidation. */
static struct registration *close_registration(struct reg_tracker *tracker, struct registration *r,
					       const struct call *call)
{
	struct registration *closed = &tracker->closed[tracker->nr_closed++ % TRACKER_RECENT];
	bool taken_back = r->revoked || r->invalidated;

	tracker->nr_unfinished += !taken_back &&
				  (r->mapped > r->unmapped || r->pinned > r->unpinned);
	tracker->nr_uninvalidated += r->mapped && !r->invalidated;
	*closed = *r;
	closed->closed_ns = call->start_ns;
	remove_item(tracker->open, &tracker->nr_open, r - tracker->open, sizeof(*r));
	return closed;
}

/*
 * The RDMA core may release the whole region inside the invalidate call, whose record then arrives
 * last.
 */
static struct registration *take_late_invalidation(struct reg_tracker *tracker,
						   const struct call *call)
{
	for (size_t i = 0; i < MIN(tracker->nr_closed, TRACKER_RECENT); i++) {
		struct registration *r = &tracker->closed[i];

		if (r->ticket != call->ticket || r->closed_ns < call->start_ns || r->invalidated)
			continue;
		r->invalidated = true;
		tracker->nr_uninvalidated -= r->mapped;
		tracker->totals.invalidations += !r->revoked;
		return r;
	}
	return NULL;
}

static bool ends_region(const struct registration *r, const struct call *call)
{
	if (r->acquire.has_release)
		return call->kind == CALL_RELEASE;
	return call->kind == CALL_PUT_PAGES || call->kind == CALL_INVALIDATE ||
	       (call->kind == CALL_GET_PAGES && call->result);
}

static struct registration *take_callback(struct reg_tracker *tracker, const struct call *call)
{
	struct registration *r = find_open(tracker, call);
	const struct call *inner = inner_call(tracker, call);

	if (!r)
		return call->kind == CALL_INVALIDATE ? take_late_invalidation(tracker, call) : NULL;
	r->gpu_err = inner ? -inner->result : 0;
	if (call->kind == CALL_GET_PAGES)
		take_pin(tracker, r, call, inner);
	else if (call->kind == CALL_DMA_MAP)
		take_map(tracker, r, call);
	else if (call->kind == CALL_REVOKE || call->kind == CALL_INVALIDATE)
		tracker->totals.invalidations += !r->revoked && !r->invalidated;
	r->unmapped |= call->kind == CALL_DMA_UNMAP;
	r->unpinned |= call->kind == CALL_PUT_PAGES;
	r->revoked |= call->kind == CALL_REVOKE;
	r->invalidated |= call->kind == CALL_INVALIDATE;
	return ends_region(r, call) ? close_registration(tracker, r, call) : r;
}

static void add_time(struct call_times *times, int64_t ns)
{
	times->least_ns = times->count++ ? MIN(times->least_ns, ns) : ns;
	times->most_ns = MAX(times->most_ns, ns);
	times->total_ns += ns;
}

const struct registration *reg_tracker_take(struct reg_tracker *tracker, const struct call *call)
{
	struct registration *r = NULL;

	tracker->totals.lost += call->lost;
	if (call->kind == CALL_GPU_PIN || call->kind == CALL_GPU_PIN_PERSISTENT ||
	    call->kind == CALL_GPU_MAP)
		record_gpu_hold(tracker, call);
	else if (call->kind > CALL_INVALIDATE && call->kind <= CALL_GPU_FREE)
		release_gpu_hold(tracker, call);
	else if (call->kind == CALL_ACQUIRE)
		r = is_followed(tracker, call) ? take_acquire(tracker, call) : NULL;
	else if (call->kind != CALL_LOST && call->kind <= CALL_INVALIDATE)
		r = take_callback(tracker, call);
	if (r)
		add_time(&tracker->totals.times[call->kind], call->duration_ns);
	return r;
}

static const char *leak_text(size_t count, const char *noun)
{
	return fmt("%s leaked in the GPU driver", text_count(count, noun));
}

const char *reg_tracker_imbalance(const struct reg_tracker *tracker)
{
	size_t nr_mappings = 0;
	strings parts = { 0 };

	for (size_t i = 0; i < tracker->nr_holds; i++)
		nr_mappings += tracker->holds[i].is_mapping;
	if (tracker->nr_open)
		list_add(&parts, fmt("%s never released", text_count(tracker->nr_open, "region")));
	if (tracker->nr_unfinished)
		list_add(&parts, fmt("%s released without dma_unmap or put_pages",
				     text_count(tracker->nr_unfinished, "region")));
	if (tracker->nr_holds > nr_mappings)
		list_add(&parts, leak_text(tracker->nr_holds - nr_mappings, "pin"));
	if (nr_mappings)
		list_add(&parts, leak_text(nr_mappings, "DMA mapping"));
	return parts.len ? strings_join(&parts, "; ") : NULL;
}

void reg_tracker_free(struct reg_tracker *tracker)
{
	free(tracker->open);
	free(tracker->holds);
	*tracker = (struct reg_tracker){ 0 };
}
