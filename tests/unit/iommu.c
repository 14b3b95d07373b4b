// SPDX-License-Identifier: GPL-2.0
/* The IOMMUs' messages, and whether DMA to a BAR's raw addresses reaches an IOMMU. */
#include <inttypes.h>

#include "analysis/cause.h"
#include "analysis/dma.h"
#include "parse/log/iommu_fault.h"

#include "unit.h"

/* The last fault in @lines of the PCI function at @bdf, or "none". */
static const char *fault_of(const char *bdf, const char *lines)
{
	static const char *const kinds[] = { "none", "other", "denied", "unmapped" };
	strings split = text_split(lines, "\n");
	struct iommu_log log = { 0 };
	const char *found = "none";
	struct pci_addr addr;

	assert_true(pci_addr_parse(bdf, &addr));
	list_each(line, &split)
		if (iommu_log_take(&log, line) && iommu_log_names(&log, addr))
			found = fmt("%s %s %" PRIx64, kinds[log.fault.kind],
				    log.fault.write ? "write" : "read", log.fault.address);
	return found;
}

#define assert_fault(bdf, lines, expected) assert_string_equal(fault_of(bdf, lines), expected)

/* The lines in these tests are constructed from the kernels' format strings. */
UNIT(intel_faults_are_read_in_each_kernels_format)
{
	const char *newest = "DMAR: [DMA Read NO_PASID] Request device [0001:04:00.0] fault addr "
			     "0xd0000000 [fault reason 0x06] PTE Read access is not set";

	assert_fault("0001:04:00.0", newest, "denied read d0000000");
	assert_fault("0000:04:00.0", newest, "none");
	assert_fault("0001:04:00.1", newest, "none");
	assert_fault("0001:9b:00.1",
		     "DMAR: [DMA Write] Request device [9b:00.1] PASID ffffffff fault addr "
		     "38bfe0200000 [fault reason 05] PTE Write access is not set",
		     "denied write 38bfe0200000");
	assert_fault("9b:00.1",
		     "DMAR: [DMA Write] Request device [9b:00.1] fault addr ff000 [fault reason "
		     "113] SM: Present bit in first-level paging entry is clear",
		     "unmapped write ff000");
	assert_fault("9b:00.1",
		     "DMAR: [DMA Read NO_PASID] Request device [0x9b:0x00.1] fault addr 0x1000 "
		     "[fault reason 0x02] Present bit in context entry is clear",
		     "other read 1000");
	assert_fault("9b:00.1",
		     "DMAR: [INTR-REMAP] Request device [9b:00.1] fault index 0x17 [fault reason "
		     "0x26] Blocked an interrupt request due to source-id verification failure",
		     "none");
}

UNIT(amd_faults_are_read_with_the_device_before_or_inside_the_brackets)
{
	assert_fault("0000:41:00.0",
		     "mlx5_core 0000:41:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0012 "
		     "address=0x26000200000 flags=0x0020]",
		     "unmapped write 26000200000");
	/* Old kernels log the opening bracket as a message of its own. */
	assert_fault("0000:41:00.0",
		     "IO_PAGE_FAULT device=41:00.0 domain=0x0014 address=0x0000000020001000 "
		     "flags=0x0050]",
		     "denied read 20001000");
	assert_fault("0000:41:00.0",
		     "AMD-Vi: Event logged [IO_PAGE_FAULT device=41:00.0 domain=0x0012 "
		     "address=0x00000000ffe00000 flags=0x0070]",
		     "denied write ffe00000");
	assert_fault("0000:41:00.0",
		     "AMD-Vi: Event logged [IO_PAGE_FAULT device=0000:41:00.0 domain=0x0000 "
		     "address=0xfffffffdf8000000 flags=0x0008]",
		     "none");
}

static const char *smmu_event(unsigned int event, bool read)
{
	const char *prefix = "arm-smmu-v3 arm-smmu-v3.4.auto: ";

	return fmt("%sevent 0x%02x "
		   "received:\n%s\\x090x00020300000000%02x\n%s\\x090x000002%02x00000000\n"
		   "%s\\x090x0000661000200000\n%s\\x090x0000000000000000\n",
		   prefix, event, prefix, event, prefix, read ? 8 : 0, prefix, prefix);
}

UNIT(smmu_events_are_put_together_from_their_words)
{
	assert_fault("0002:03:00.0", smmu_event(0x10, true), "unmapped read 661000200000");
	assert_fault("0002:03:00.0", smmu_event(0x13, false), "denied write 661000200000");
	assert_fault("0002:04:00.0", smmu_event(0x10, true), "none");
	assert_string_equal(iommu_log_smmu(smmu_event(0x10, true)), "arm-smmu-v3.4.auto");
	/* A bad stream table entry has no address. */
	assert_fault("0002:03:00.0", smmu_event(0x04, true), "none");
	assert_fault("0002:81:00.0",
		     fmt("%sarm-smmu-v3 arm-smmu-v3.4.auto: event: F_TRANSLATION client: "
			 "0002:81:00.0 sid: 0x20300 ssid: 0x0 iova: 0x661000200000 ipa: 0x0",
			 smmu_event(0x10, false)),
		     "unmapped write 661000200000");
}

UNIT(a_fault_of_an_unknown_kind_is_still_shown)
{
	const struct result result = {
		.outcome = OUTCOME_FAIL,
		.fault = { STEP_COMPLETE,
			   .dma.iommu = { IOMMU_FAULT_OTHER, .code = "reason 0x02" } },
	};

	assert_has(failure_reason(pool_new(struct node), &result),
		   "the IOMMU refused the NIC's read at I/O address 0x0 (reason 0x02)");
}

static const char *judge(const struct node *node, const struct pci_dev *gpu,
			 const struct pci_dev *nic, int64_t iova_bytes)
{
	struct mapping mapping = { .provider = gpu,
				   .nic = nic,
				   .state = MAPPING_MAPPED,
				   .translated = true,
				   .iova_bytes = iova_bytes,
				   .located_bytes[LOCATION_BAR] = 65536 };

	mapping_judge_addresses(node, &mapping);
	return mapping.state == MAPPING_UNREACHABLE ? "unreachable" :
	       mapping.reason			    ? "unknown" :
						      "fine";
}

UNIT(raw_bar_addresses_work_only_where_a_switch_routes_them_directly)
{
	struct pci_dev upstream = { .bdf = "up" }, root_port = { .bdf = "root" };
	struct pci_dev gpu_port = { .bdf = "left", .parent = &upstream };
	struct pci_dev nic_port = { .bdf = "right", .parent = &upstream };
	const struct pci_dev gpu = { .parent = &gpu_port }, near = { .parent = &nic_port };
	const struct pci_dev far = { .parent = &root_port };
	struct node node = { .system.guest = fact_num(0) };

	assert_string_equal(judge(&node, &gpu, &far, 65536), "fine");
	assert_string_equal(judge(&node, &gpu, &far, 61440), "unreachable");
	assert_string_equal(judge(&node, &gpu, &near, 0), "unknown");
	nic_port.config.acs_ctrl = fact_num(ACS_REQUEST_REDIRECT);
	assert_string_equal(judge(&node, &gpu, &near, 0), "unreachable");
	nic_port.config.acs_ctrl = fact_num(0);
	gpu_port.config.acs_ctrl = fact_num(ACS_REDIRECT);
	assert_string_equal(judge(&node, &gpu, &near, 0), "fine");
	node.system.guest = fact_num(1);
	assert_string_equal(judge(&node, &gpu, &near, 0), "unknown");
}
