// SPDX-License-Identifier: GPL-2.0
/* nccl-environ LIBRARY: lets a real libnccl read its files, and prints the environment that
 * results. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	void *library = argc > 1 ? dlopen(argv[1], RTLD_LAZY) : NULL;
	int (*get_unique_id)(void *) = library ? dlsym(library, "ncclGetUniqueId") : NULL;
	FILE *out = fdopen(dup(STDOUT_FILENO), "w");
	char id[128];

	if (!get_unique_id) {
		fprintf(stderr, "%s\n", dlerror());
		return 1;
	}
	/* NCCL logs to standard output. It has read the files whether or not this succeeds. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	get_unique_id(id);
	for (char **entry = environ; *entry; entry++)
		fprintf(out, "%s%c", *entry, 0);
	_exit(fclose(out));
}
