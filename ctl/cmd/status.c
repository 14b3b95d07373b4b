// SPDX-License-Identifier: GPL-2.0
#include "cmd/common.h"
#include "render/json.h"
#include "render/text.h"

static int run(const strings *operands)
{
	struct evidence evidence = gather_evidence();
	struct diagnosis *diagnosis = diagnose(&evidence);

	if (common.json) {
		json_t *report = json_report();

		json_add_diagnosis(report, evidence.node, diagnosis);
		json_add_node(report, evidence.node, &evidence.routes);
		json_print(report);
	} else {
		print_status(evidence.node, &evidence.routes, diagnosis, common.verbose);
	}
	return exit_status(diagnosis);
}

const struct command status_command = {
	.name = "status",
	.summary = "what is here, whether RDMA and GPUDirect work, and why not (the default)",
	.description = "Shows the node's GPUs and RDMA ports, each GPU's nearest NIC, the ways to "
		       "register GPU memory, what is wrong, and two verdicts. It only reads: it "
		       "creates no CUDA context and loads no module.",
	.example = "sudo gdrctl status -v",
	.options = { verbose_option, strict_option, report_options, passive_options },
	.run = run,
};
