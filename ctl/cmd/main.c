// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "cmd/common.h"
#include "cmd/gds.h"
#include "cmd/report.h"

static const struct command *const commands[] = {
	&status_command,    &topo_command,   &test_command,	 &bw_command,
	&lat_command,	    &ping_command,   &rxe_command,	 &nccl_command,
	&explain_command,   &report_command, &gds_check_command, &gds_verify_command,
	&gds_bench_command,
};

static int show_commands(void)
{
	puts("Usage: gdrctl [COMMAND] [OPTION...]\n"
	     "       gdrctl --version\n\n"
	     "Tells whether RDMA and GPUDirect RDMA work on this node, and why not.\n\n"
	     "Commands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
	puts("\nEach command has --help and --json. Exit status: 0 nothing failed, 1 something "
	     "failed,\n"
	     "2 bad usage, 3 a deciding fact could not be read.\n\n"
	     "Example:\n  sudo gdrctl status && sudo gdrctl test");
	return EXIT_FINE;
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (text_is(name, commands[i]->name))
			return commands[i];
	die(EXIT_USAGE, "there is no command '%s'; gdrctl --help lists them", name);
}

static int dispatch(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "status";
	const struct command *command = &status_command;
	strings operands;

	if (text_is(first, "help") && argc > 2)
		options_parse(find_command(argv[2]), 2, (char *[]){ argv[0], fmt("--help"), NULL });
	if (text_is(first, "--help") || text_is(first, "-h") || text_is(first, "help"))
		return show_commands();
	if (text_is(first, "--version")) {
		puts("gdrctl " GDR_VERSION);
		return EXIT_FINE;
	}
	for (size_t i = 0; *first == '-' && i < ARRAY_SIZE(commands); i++)
		if (text_is(argv[argc - 1], commands[i]->name) && !text_is(argv[argc - 2], "--"
											   "sysroo"
											   "t"))
			die(EXIT_USAGE, "the command comes before its options: gdrctl %s %s",
			    commands[i]->name, first);
	if (argc > 1 && *first != '-') {
		command = find_command(first);
		argc--;
		argv++;
	}
	operands = options_parse(command, argc, argv);
	return command->run(&operands);
}

int main(int argc, char **argv)
{
	int status = dispatch(argc, argv);

	if (fflush(stdout) || ferror(stdout))
		die(EXIT_USAGE, "cannot write the output: %s", strerror(errno));
	return status;
}
