// SPDX-License-Identifier: GPL-2.0
/* cufile-config LIBRARY: whether that real libcufile gets past its configuration. It needs no GPU.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "sys/cufile.h"

int main(int argc, char **argv)
{
	void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
	void *symbol = library ? dlsym(library, "cuFileDriverOpen") : NULL;
	cufile_status (*open_driver)(void);

	if (!symbol)
		return 2;
	memcpy(&open_driver, &symbol, sizeof(symbol));
	/* A bad configuration gives -EINVAL; anything later gives one of cuFile's own codes. */
	puts((int)open_driver().err < 0 ? "rejected" : "accepted");
	return 0;
}
