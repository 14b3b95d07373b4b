#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# How the rules explain IOMMU faults on nodes that the lab cannot emulate: bare metal, NVIDIA's GPUs
# and several rails. The faults are written into a snapshot of failed transfers.

load node

RAW='{kind: "unmapped", address: 17592186044416, bar_owner: "0000:03:00.0", bar: 2, code: "test"}'
HOST_FAILS='{result: "fail", reason: "test", fault: {step: "compare"}}'

setup_file() {
	export FAILED=$BATS_FILE_TMPDIR/failed.json
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR setup
	set_acs 0000:02:01.0 0x1d
	put sys/kernel/iommu_groups/1/type DMA-FQ
	link sys/kernel/iommu_groups/1 "$(pci_dir 0000:04:00.0)/iommu_group"
	link sys/kernel/iommu_groups/1 "$(pci_dir 0001:04:00.0)/iommu_group"
	MOCK_VERBS_FAULT=status MOCK_VERBS_ONLY=gpu BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR live snapshot --test -o "$FAILED"
	exits 0
}

# judge ACCESS FAULT [FILTER]: every GPU path has that symptom, and only the first has a logged fault.
judge() {
	jq "(.results[] | select(.gpu)).fault.dma = {access: \"$1\", shift_bytes: -4096} |
		(.results[] | select(.gpu == \"0000:03:00.0\" and .memory == \"peermem\")).fault.dma.iommu = $2 | ${3:-.}" \
		"$FAILED" >"$BATS_TEST_TMPDIR/edited.json"
	run --separate-stderr "$GDRCTL" report --json --from "$BATS_TEST_TMPDIR/edited.json"
}

@test "without a logged fault, ACS and the translating IOMMU remain the suspects" {
	judge no-read '{}'
	alarms iommu.translated:fail iommu.translated:warn pcie.acs-redirect:fail
}

@test "a logged fault is the one failure, also for a rail whose faults the kernel did not log" {
	judge no-read "$RAW"
	alarms iommu.unmapped:fail pcie.acs-redirect:warn
	finding iommu.unmapped .subjects '["mlx5_0/1","0000:03:00.0","mlx5_1/1","0001:03:00.0"]'
	says 'in BAR 2 of 0000:03:00.0'
	says NVreg_DmaRemapPeerMmio
	finding iommu.unmapped '.fix | contains("iommu=pt")' true
}

@test "a rail that no IOMMU translates is not blamed on another's fault" {
	judge no-read "$RAW" '(.node.pci[] | select(.address == "0001:04:00.0")).iommu_type = "identity"'
	alarms iommu.unmapped:fail pcie.acs-redirect:warn xfer.failed:fail
	finding xfer.failed .subjects '["mlx5_1/1","0001:03:00.0"]'
}

@test "iommu=pt is advised neither on Arm nor where it is already set" {
	local edit
	for edit in '.node.system.arch = "aarch64"' '.node.host.cmdline = "ro iommu=pt"'; do
		judge no-read "$RAW" "$edit"
		finding iommu.unmapped '.fix | [contains("dma_map_resource()"), contains("iommu=pt")]' '[true,false]'
	done
}

@test "a refused write is called read-only only where reads were seen to work" {
	judge no-write '{kind: "denied", write: true, code: "test"}'
	alarms iommu.read-only:fail pcie.acs-redirect:warn
	judge untried '{kind: "denied", write: true, code: "test"}'
	never_says iommu.read-only
	never_says iommu.unmapped
}

@test "a fault of a kind that gdrctl does not know is not explained, and not blamed on ACS" {
	judge no-read '{kind: "other"}' '.results |= map(select(.port == "mlx5_0/1" and .memory != "dmabuf"))'
	alarms iommu.translated:warn pcie.acs-redirect:warn xfer.failed:fail
	says 'gdrctl does not know the cause of this IOMMU fault'
}

@test "an address that happens to lie in another device's BAR does not blame that device" {
	judge no-read '{kind: "unmapped", bar_owner: "0001:04:00.0"}'
	finding iommu.unmapped '.fix | startswith("A driver did not map")' true
}

@test "a path that fails differently from the one with the fault is still reported" {
	judge no-read "$RAW" '(.results[] | select(.memory == "dmabuf")).fault.dma = {} |
		(.node.pci[] | select(.address == "0000:02:01.0")).config.acs_ctrl = 0'
	alarms iommu.unmapped:fail xfer.failed:fail
}

@test "a rail that is dead in host memory too is not blamed on another's fault" {
	judge no-read "$RAW" "(.results[] | select(.port == \"mlx5_1/1\" and .memory == \"host\")) += $HOST_FAILS"
	finding iommu.unmapped .subjects '["mlx5_0/1","0000:03:00.0"]'
}

@test "misplaced data is named in spite of a fault, but not where host memory fails too" {
	judge misplaced '{kind: "unmapped"}'
	alarms iommu.translated:warn pcie.acs-redirect:warn xfer.misplaced:fail
	finding xfer.misplaced '.evidence[0] | contains("4 KiB before")' true
	judge misplaced '{}' "(.results[] | select(.gpu | not)) += $HOST_FAILS"
	never_says xfer.misplaced
}
