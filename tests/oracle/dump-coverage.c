// SPDX-License-Identifier: GPL-2.0
/* A child that ends with _exit() would take its line counts with it. */
void __gcov_dump(void);
_Noreturn void __real__exit(int status);
_Noreturn void __wrap__exit(int status);

void __wrap__exit(int status)
{
	__gcov_dump();
	__real__exit(status);
}
