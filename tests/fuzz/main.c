// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry points. Without $GDR_FUZZ it lists the targets, and seeds $GDR_FUZZ_SEEDS. */
#include <stdio.h>

#include "fuzz.h"

const struct node *fuzz_node;
static fuzz_target *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

void fuzz_add(const char *name, fuzz_target *target)
{
	if (!getenv("GDR_FUZZ"))
		puts(name);
	else if (text_is(name, getenv("GDR_FUZZ")))
		chosen = target;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	MUST(getenv("GDR_FUZZ_ROOT"), "tests/fuzz/run starts this program");
	fuzz_node = collect_all(getenv("GDR_FUZZ_ROOT"));
	if (!getenv("GDR_FUZZ")) {
		wire_write_seeds(getenv("GDR_FUZZ_SEEDS"));
		exit(0);
	}
	MUST(chosen && freopen("/dev/null", "w", stdout), "there is no such target");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	struct pool_mark mark = pool_mark();

	chosen(text_copy((const char *)data, len), len);
	pool_release(mark);
	return 0;
}
