/* SPDX-License-Identifier: GPL-2.0 */
/* UNIT(name) { ... } defines a cmocka test and adds it to the one program. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "util/text.h"

void unit_add(const char *name, CMUnitTestFunction test);

#define UNIT(name)                                                \
	static void name(void **state);                           \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		unit_add(#name, name);                            \
	}                                                         \
	static void name(void **state)

#define assert_has(text, part) assert_string_equal(text_has(text, part) ? (part) : (text), part)

#endif
