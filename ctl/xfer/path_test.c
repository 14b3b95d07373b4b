// SPDX-License-Identifier: GPL-2.0
#include "xfer/path_test.h"

#include "xfer/access.h"

void path_test_abandon(struct path_test *test, const struct fault *fault)
{
	const struct fault copy = *fault;

	for (int op = 0; op < NR_OPS; op++) {
		if (!test->ops[op].done)
			test->ops[op].fault = copy;
		test->ops[op].done = true;
	}
}

bool path_test_failed(const struct path_test *test, bool (*matches)(const struct fault *fault))
{
	for (int op = 0; op < NR_OPS; op++)
		if (!test->ops[op].passed && matches(&test->ops[op].fault))
			return true;
	return false;
}

void path_test_run(const struct path_test_spec *spec, struct path_test *test)
{
	struct fault *fault = &test->ops[0].fault;
	struct region from = { 0 }, to = { 0 };
	struct nic nic;
	struct transfer transfer = { &nic, &from, &to, spec->bytes, spec->timeout_ns };

	if (spec->buffer.memory != MEMORY_HOST)
		nic_expect_gpu_memory();
	if (nic_open(&nic, &spec->nic, fault) ||
	    region_open(&from, &nic, &spec->buffer, spec->bytes, fault) ||
	    region_open(&to, &nic, &spec->buffer, spec->bytes, fault))
		path_test_abandon(test, fault);
	memcpy(test->provider, nic.provider, sizeof(test->provider));
	for (int op = 0; op < NR_OPS && !test->ops[op].done; op++) {
		test->current = op;
		test->ops[op].passed = !transfer_run(&transfer, op, &test->ops[op].fault);
		test->ops[op].gbps = transfer.gbps;
		test->ops[op].done = true;
	}
	if (spec->buffer.memory != MEMORY_HOST && path_test_failed(test, fault_is_bad_dma))
		access_check(&transfer, &test->dma, &test->access_progress);
	region_close(&from, &nic);
	region_close(&to, &nic);
	nic_close(&nic);
}

void path_test_provoke_fault(const struct path_test_spec *spec, struct path_test *test)
{
	struct nic nic;

	if (!nic_open(&nic, &spec->nic, &test->access_progress))
		access_repeat(&nic, &spec->buffer, test->dma.access, spec->timeout_ns,
			      &test->access_progress);
	nic_close(&nic);
}
