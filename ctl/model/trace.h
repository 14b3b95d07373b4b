/* SPDX-License-Identifier: GPL-2.0 */
/* Calls that gdr.ko traced, and the registrations that they make up. */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H

#include "model/pci.h"

/* Numbered as the module's enum gdr_call_kind. */
enum call_kind {
	CALL_LOST,
	CALL_ACQUIRE,
	CALL_GET_PAGES,
	CALL_DMA_MAP,
	CALL_DMA_UNMAP,
	CALL_PUT_PAGES,
	CALL_RELEASE,
	CALL_REVOKE,
	CALL_INVALIDATE,
	CALL_GPU_PIN,
	CALL_GPU_PIN_PERSISTENT,
	CALL_GPU_UNPIN,
	CALL_GPU_UNPIN_PERSISTENT,
	CALL_GPU_MAP,
	CALL_GPU_UNMAP,
	CALL_GPU_FREE,
	CALL_PROBES_CHANGED,
	NR_CALL_KINDS,
};

struct call {
	enum call_kind kind;
	int64_t start_ns, duration_ns, lost;
	uint64_t address, bytes, context, ticket;
	int result, pid;
	uint32_t thread;
	bool has_nic, revocable;
	bool has_release; /* the client has the optional release callback */
	struct pci_addr nic;
	char comm[16], module[64];
};

enum refusal {
	REFUSAL_NONE,
	REFUSAL_NO_CLIENT,
	REFUSAL_GPU,
	REFUSAL_BAR1,
	REFUSAL_PIN,
	REFUSAL_MAP,
	NR_REFUSALS,
};

struct registration {
	int64_t number;
	struct call acquire;
	int64_t closed_ns;
	uint64_t ticket;
	bool has_nic;
	struct pci_addr nic;
	size_t nr_declines;
	enum refusal refusal;
	enum call_kind refused_in;
	int err;
	int gpu_err; /* of the GPU driver's call inside the latest callback */
	bool pinned, mapped, unmapped, unpinned, revoked, invalidated;
};

struct call_times {
	int64_t count, total_ns, least_ns, most_ns;
};

struct trace_totals {
	int64_t attempts, mapped, bytes, invalidations;
	int64_t refusals[NR_REFUSALS];
	struct call_times times[CALL_INVALIDATE + 1];
	int64_t lost, missed;
};

/* A module whose callbacks are probed. */
struct traced_client {
	char module[64];
	uint32_t kinds; /* a bit for each enum call_kind */
	enum answer invalidates;
};

const char *call_kind_name(enum call_kind kind);
const char *refusal_name(enum refusal refusal);
const char *refusal_text(enum refusal refusal);
/* "acquire: the GPU driver refused the range, EINVAL (Invalid argument)" */
const char *registration_failure(const struct registration *registration);
/* Also knows the kernel's ENOTSUPP. */
const char *kernel_errno_text(int err);

#endif
