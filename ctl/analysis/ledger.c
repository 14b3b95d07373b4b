// SPDX-License-Identifier: GPL-2.0
#include "analysis/ledger.h"

#include <errno.h>

/* Makes room for one more, doubling at powers of two. */
static void *grown(void *items, size_t len, size_t item_bytes)
{
	if (len & (len - 1))
		return items;
	return must(reallocarray(items, MAX(2 * len, 1), item_bytes));
}

static void drop(void *items, size_t *len, size_t index, size_t item_bytes)
{
	char *item = (char *)items + index * item_bytes;

	memmove(item, item + item_bytes, (--*len - index) * item_bytes);
}

static bool is_followed(const struct ledger *ledger, const struct call *call)
{
	return !ledger->only_pid || call->pid == ledger->only_pid;
}

static int64_t end_of(const struct call *call)
{
	return call->start_ns + call->duration_ns;
}

static void take_gpu_grant(struct ledger *ledger, const struct call *call)
{
	if (!is_followed(ledger, call))
		return;
	ledger->gpu_calls[ledger->nr_gpu_calls++ % LEDGER_RECENT] = *call;
	if (call->result)
		return;
	ledger->nr_pins += call->kind != CALL_GPU_MAP;
	ledger->holds = grown(ledger->holds, ledger->nr_holds, sizeof(*ledger->holds));
	ledger->holds[ledger->nr_holds++] = (struct gpu_hold){ call->context, end_of(call),
							       call->kind == CALL_GPU_MAP };
}

/*
 * A record is made when its call returns, and by then a freed pointer may serve another thread.
 * So a call belongs with the newest holder of that pointer from before the call began.
 */
static void take_gpu_return(struct ledger *ledger, const struct call *call)
{
	for (size_t i = ledger->nr_holds; !call->result && i--;) {
		if (ledger->holds[i].context == call->context &&
		    ledger->holds[i].since_ns <= call->start_ns) {
			drop(ledger->holds, &ledger->nr_holds, i, sizeof(*ledger->holds));
			return;
		}
	}
}

static struct registration *find_open(const struct ledger *ledger, const struct call *call)
{
	for (size_t i = ledger->nr_open; i--;) {
		struct registration *r = &ledger->open[i];

		if (end_of(&r->acquire) <= call->start_ns &&
		    (call->kind == CALL_INVALIDATE ?
			     r->pinned && r->ticket == call->ticket :
			     r->acquire.context == call->context &&
				     text_is(r->acquire.module, call->module)))
			return r;
	}
	return NULL;
}

/* The GPU driver's last answer inside that callback. */
static const struct call *inner_call(const struct ledger *ledger, const struct call *call)
{
	for (size_t back = 1; back <= MIN(ledger->nr_gpu_calls, LEDGER_RECENT); back++) {
		const struct call *inner =
			&ledger->gpu_calls[(ledger->nr_gpu_calls - back) % LEDGER_RECENT];

		if (inner->thread == call->thread && inner->start_ns >= call->start_ns)
			return inner;
	}
	return NULL;
}

static void set_refusal(struct ledger *ledger, struct registration *r, enum refusal refusal,
			const struct call *call, int err)
{
	ledger->totals.refusals[r->refusal] -= r->refusal != REFUSAL_NONE;
	ledger->totals.refusals[refusal] += refusal != REFUSAL_NONE;
	r->refusal = refusal;
	r->refused_in = call->kind;
	r->err = err;
}

static enum refusal gpu_refusal(int err)
{
	return err == ENOMEM ? REFUSAL_BAR1 : REFUSAL_GPU;
}

/* The core asks each client in turn, which is one attempt and not several. */
static struct registration *find_declined(struct ledger *ledger, const struct call *call)
{
	for (size_t back = 1; back <= MIN(ledger->nr_declined, LEDGER_RECENT); back++) {
		struct registration *r =
			&ledger->declined[(ledger->nr_declined - back) % LEDGER_RECENT];

		if (r->acquire.thread != call->thread)
			continue;
		return r->refusal && r->nr_declines < ledger->nr_clients &&
				       r->acquire.address == call->address &&
				       r->acquire.bytes == call->bytes ?
			       r :
			       NULL;
	}
	return NULL;
}

static struct registration *take_acquire(struct ledger *ledger, const struct call *call)
{
	struct registration *r = find_declined(ledger, call);
	const struct call *inner = inner_call(ledger, call);

	if (!r) {
		r = &ledger->declined[ledger->nr_declined++ % LEDGER_RECENT];
		*r = (struct registration){ .number = ++ledger->totals.attempts };
	}
	r->acquire = *call;
	r->gpu_err = inner ? -inner->result : 0;
	if (call->result <= 0) {
		if (r->gpu_err)
			set_refusal(ledger, r, gpu_refusal(r->gpu_err), call, r->gpu_err);
		else if (!r->refusal)
			set_refusal(ledger, r, REFUSAL_NO_CLIENT, call, 0);
		r->nr_declines++;
		return r;
	}
	set_refusal(ledger, r, REFUSAL_NONE, call, 0);
	ledger->open = grown(ledger->open, ledger->nr_open, sizeof(*r));
	ledger->open[ledger->nr_open] = *r;
	return &ledger->open[ledger->nr_open++];
}

static void take_pin(struct ledger *ledger, struct registration *r, const struct call *call,
		     const struct call *inner)
{
	r->ticket = call->ticket;
	r->pinned = !call->result;
	if (inner)
		ledger->revocable = inner->revocable ? ANSWER_YES : ANSWER_NO;
	if (call->result)
		set_refusal(ledger, r, r->gpu_err ? gpu_refusal(r->gpu_err) : REFUSAL_PIN, call,
			    r->gpu_err ? r->gpu_err : -call->result);
}

static void take_map(struct ledger *ledger, struct registration *r, const struct call *call)
{
	r->has_nic = call->has_nic;
	r->nic = call->nic;
	r->mapped = !call->result;
	ledger->totals.mapped += r->mapped;
	ledger->totals.bytes += r->mapped ? (int64_t)r->acquire.bytes : 0;
	if (call->result)
		set_refusal(ledger, r, REFUSAL_MAP, call, -call->result);
}

/* With PEER_MEM_INVALIDATE_UNMAPS the core calls neither after an invalidation. */
static struct registration *close_registration(struct ledger *ledger, struct registration *r,
					       const struct call *call)
{
	struct registration *closed = &ledger->closed[ledger->nr_closed++ % LEDGER_RECENT];
	bool taken_back = r->revoked || r->invalidated;

	ledger->nr_unfinished += !taken_back &&
				 (r->mapped > r->unmapped || r->pinned > r->unpinned);
	ledger->nr_uninvalidated += r->mapped && !r->invalidated;
	*closed = *r;
	closed->closed_ns = call->start_ns;
	drop(ledger->open, &ledger->nr_open, r - ledger->open, sizeof(*r));
	return closed;
}

/* A core may undo the whole region inside the invalidation, whose own record then comes last. */
static struct registration *take_late_invalidation(struct ledger *ledger, const struct call *call)
{
	for (size_t i = 0; i < MIN(ledger->nr_closed, LEDGER_RECENT); i++) {
		struct registration *r = &ledger->closed[i];

		if (r->ticket != call->ticket || r->closed_ns < call->start_ns || r->invalidated)
			continue;
		r->invalidated = true;
		ledger->nr_uninvalidated -= r->mapped;
		ledger->totals.invalidations += !r->revoked;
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

static struct registration *take_callback(struct ledger *ledger, const struct call *call)
{
	struct registration *r = find_open(ledger, call);
	const struct call *inner = inner_call(ledger, call);

	if (!r)
		return call->kind == CALL_INVALIDATE ? take_late_invalidation(ledger, call) : NULL;
	r->gpu_err = inner ? -inner->result : 0;
	if (call->kind == CALL_GET_PAGES)
		take_pin(ledger, r, call, inner);
	else if (call->kind == CALL_DMA_MAP)
		take_map(ledger, r, call);
	else if (call->kind == CALL_REVOKE || call->kind == CALL_INVALIDATE)
		ledger->totals.invalidations += !r->revoked && !r->invalidated;
	r->unmapped |= call->kind == CALL_DMA_UNMAP;
	r->unpinned |= call->kind == CALL_PUT_PAGES;
	r->revoked |= call->kind == CALL_REVOKE;
	r->invalidated |= call->kind == CALL_INVALIDATE;
	return ends_region(r, call) ? close_registration(ledger, r, call) : r;
}

static void add_time(struct call_times *times, int64_t ns)
{
	times->least_ns = times->count++ ? MIN(times->least_ns, ns) : ns;
	times->most_ns = MAX(times->most_ns, ns);
	times->total_ns += ns;
}

const struct registration *ledger_take(struct ledger *ledger, const struct call *call)
{
	struct registration *r = NULL;

	ledger->totals.lost += call->lost;
	if (call->kind == CALL_GPU_PIN || call->kind == CALL_GPU_PIN_PERSISTENT ||
	    call->kind == CALL_GPU_MAP)
		take_gpu_grant(ledger, call);
	else if (call->kind > CALL_INVALIDATE && call->kind <= CALL_GPU_FREE)
		take_gpu_return(ledger, call);
	else if (call->kind == CALL_ACQUIRE)
		r = is_followed(ledger, call) ? take_acquire(ledger, call) : NULL;
	else if (call->kind != CALL_LOST && call->kind <= CALL_INVALIDATE)
		r = take_callback(ledger, call);
	if (r)
		add_time(&ledger->totals.times[call->kind], call->duration_ns);
	return r;
}

static const char *leak_text(size_t count, const char *noun)
{
	return fmt("%s leaked in the GPU driver", text_count(count, noun));
}

const char *ledger_imbalance(const struct ledger *ledger)
{
	size_t nr_mappings = 0;
	strings parts = { 0 };

	for (size_t i = 0; i < ledger->nr_holds; i++)
		nr_mappings += ledger->holds[i].is_mapping;
	if (ledger->nr_open)
		list_add(&parts, fmt("%s never released", text_count(ledger->nr_open, "region")));
	if (ledger->nr_unfinished)
		list_add(&parts, fmt("%s released without dma_unmap or put_pages",
				     text_count(ledger->nr_unfinished, "region")));
	if (ledger->nr_holds > nr_mappings)
		list_add(&parts, leak_text(ledger->nr_holds - nr_mappings, "pin"));
	if (nr_mappings)
		list_add(&parts, leak_text(nr_mappings, "DMA mapping"));
	return parts.len ? strings_join(&parts, "; ") : NULL;
}

void ledger_free(struct ledger *ledger)
{
	free(ledger->open);
	free(ledger->holds);
	*ledger = (struct ledger){ 0 };
}
