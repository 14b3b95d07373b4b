// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "parse/pci_config.h"
#include "parse/sysfs.h"
#include "unit.h"
#include "util/units.h"

static uint8_t *express_port(void)
{
	uint8_t *bytes = pool_alloc(4096);

	bytes[0] = 0x86;
	bytes[0x06] = 0x10;
	bytes[0x34] = 0x40;
	bytes[0x40] = 0x10;
	bytes[0x48] = 0x50;
	bytes[0x52] = 0x84;
	bytes[0x100] = 0x0d;
	bytes[0x106] = 0x1d;
	return bytes;
}

UNIT(config_space_is_decoded)
{
	struct pci_config config = pci_config_parse(express_port(), 4096);

	assert_true(fact_is(config.acs_ctrl, 0x1d));
	assert_true(absent(config.ats_enabled));
	assert_true(fact_is(config.payload_bytes, 512));
	assert_true(fact_is(config.relaxed_ordering, 1));
	assert_true(fact_is(config.speed_mts, 16000));
	assert_true(fact_is(config.width, 8));
}

UNIT(short_or_dead_config_space_never_says_that_acs_is_absent)
{
	uint8_t *bytes = express_port();

	assert_int_equal(pci_config_parse(bytes, 64).acs_ctrl.state, FACT_DENIED);
	assert_true(unread(pci_config_parse(bytes, 256).acs_ctrl));
	assert_true(unread(pci_config_parse(bytes, 0).acs_ctrl));
	assert_true(unread(pci_config_parse(memset(bytes, 0xff, 4096), 4096).acs_ctrl));
	assert_true(unread(pci_config_parse(memset(bytes, 0, 4096), 4096).acs_ctrl));
}

UNIT(capability_lists_that_loop_are_refused)
{
	uint8_t *bytes = express_port();

	bytes[0x100] = 0x01;
	bytes[0x103] = 0x10;
	assert_int_equal(pci_config_parse(bytes, 4096).acs_ctrl.err, EBADMSG);
	bytes[0x40] = 0x05;
	bytes[0x41] = 0x40;
	assert_int_equal(pci_config_parse(bytes, 4096).width.err, EBADMSG);
}

UNIT(pci_addresses_are_parsed_as_people_and_tools_write_them)
{
	static const char *const same[] = { "0000:1a:00.1", "1A:00.1", "00000000:1A:00.1",
					    "0:1a:0.1" };
	static const char *const bad[] = { "",	       "1a",	   "1a:20.0", "1a:00.8",
					   "100:00.0", "1a:00.1x", "::." };
	struct pci_addr addr;

	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		assert_true(pci_addr_parse(same[i], &addr));
		assert_string_equal(pci_addr_text(addr), same[0]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(pci_addr_parse(bad[i], &addr));
}

UNIT(rates_and_speeds_are_parsed_and_other_text_is_unread)
{
	assert_int_equal(parse_thousandths(fact_text("2.5 Gb/sec (1X SDR)"), "Gb/sec").num, 2500);
	assert_int_equal(parse_thousandths(fact_text("8 GT/s"), "GT/s").num, 8000);
	assert_true(unread(parse_thousandths(fact_text("Unknown"), "GT/s")));
	assert_true(unread(parse_thousandths(fact_text("nan GT/s"), "GT/s")));
}

UNIT(sizes_take_a_suffix_but_no_fraction_or_overflow)
{
	int64_t bytes;

	assert_true(size_parse("64k", &bytes) && bytes == 65536);
	assert_true(size_parse("4MiB", &bytes) && bytes == 4 * MIB);
	assert_true(size_parse("010", &bytes) && bytes == 10);
	assert_false(size_parse("M", &bytes));
	assert_false(size_parse("1.5M", &bytes));
	assert_false(size_parse("9999999999999G", &bytes));
}

UNIT(the_best_gid_is_routable_v2_wherever_it_sits)
{
	struct gid gids[] = {
		{ 0, GID_ROCE_V1, { { { 0xfe, 0x80, [15] = 1 } } } },
		{ 1, GID_ROCE_V2, { { { [10] = 0xff, 0xff, 169, 254, 0, 1 } } } },
		{ 3, GID_ROCE_V2, { { { 0x20, 0x01, 0x0d, 0xb8, [15] = 1 } } } },
		{ 4, GID_ROCE_V1, { { { [10] = 0xff, 0xff, 192, 0, 2, 1 } } } },
		{ 7, GID_ROCE_V2, { { { [10] = 0xff, 0xff, 192, 0, 2, 1 } } } },
	};
	static const int best[] = { 0, 1, 3, 3, 7 };
	struct rdma_port port = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(gids); i++) {
		list_add(&port.gids, &gids[i]);
		assert_int_equal(port_best_gid(&port)->index, best[i]);
	}
}

UNIT(shell_words_are_quoted_only_where_needed)
{
	assert_string_equal(shell_line("%s", "eth0.5"), "eth0.5");
	assert_string_equal(shell_line("%s", "a b;$c"), "'a b;$c'");
	assert_string_equal(shell_line("%s", "a'\n\\"), "$'a\\x27\\x0a\\x5c'");
}
