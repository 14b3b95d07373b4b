// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "model/log/kernel.h"

#include "model/gpu/maker.h"

#define UNKNOWN_FIX "For an unknown error, read the lines around it in dmesg, and run gdrctl test."

/* A line belongs to the first row that matches it. */
const struct kernel_signature kernel_signatures[] = {
	[LOG_IOMMU_FAULT] = {
		.patterns = { "IO_PAGE_FAULT", "DMAR: [DMA", "F_TRANSLATION", "F_PERMISSION" },
		.cause = "the IOMMU refused a DMA of a NIC or a GPU",
		.key = "log_iommu_fault",
		.explains = CAUSE_IOMMU,
		.evidence_for = "iommu.translated",
		.finding = "iommu.kernel-log",
		.fix = "Run gdrctl test. If it passes, the job probably used memory that it had already freed.",
		.alarming = true,
		.own_devices_only = true,
	},
	[LOG_PEERMEM_CRC] = {
		.patterns = { "disagrees about version of symbol ib_register_peer" },
		.key = "log_peermem_crc",
	},
	[LOG_UNSIGNED] = {
		.patterns = { "unsigned module is rejected", "unsigned module loading is restricted", "module with unavailable key" },
		.key = "log_unsigned",
	},
	[LOG_NVFS_REFUSED] = {
		.patterns = { "nvidia_fs: Unknown symbol", "nvidia_fs: disagrees", "nvidia_fs: module using GPL-only" },
		.key = "log_nvfs_refused",
	},
	[LOG_NVFS] = {
		.patterns = { "nvidia-fs:" },
		.key = "log_nvfs",
	},
	[LOG_PEER_API_REFUSED] = {
		.patterns = { "failing symbol_get of non-GPLONLY symbol ib_register_peer_memory_client" },
		.key = "log_peer_api_refused",
	},
	{
		.patterns = { "detected invalid context", "free_callback*invalid page_table" },
		.cause = "nvidia-peermem was called with an unknown memory region",
		.key = "log_peermem_context",
		.finding = "peermem.kernel-log",
	},
	{
		.patterns = { " in libnccl.so" },
		.cause = "a process crashed inside NCCL",
		.key = "log_nccl_crash",
		.finding = "peermem.kernel-log",
	},
	{
		.patterns = { "Detected insufficient power on the PCIe slot" },
		.cause = "a NIC's PCIe slot supplies too little power",
		.key = "log_nic_power",
		.finding = "port.kernel-log",
		.fix = "For low slot power, check the slot's limit, and measure the NIC with gdrctl test --bandwidth.",
		.normal_with = GPU_NICS_LOG_LOW_POWER,
	},
	{
		.patterns = { "High Temperature", "High temperature on sensors" },
		.cause = "a NIC or its transceiver ran too hot",
		.key = "log_nic_heat",
		.explains = CAUSE_LINK,
		.finding = "port.kernel-log",
		.fix = "For heat, check the NIC's cooling.",
		.alarming = true,
	},
	{
		.patterns = { "health compromised", "Will cause a leak of a command resource",
			      "PCI slot is unavailable", "ACCESS_REG(0x805) timeout", "firmware internal error", "unrecoverable hardware error", "QPLIB: cmdq*timedout" },
		.cause = "a NIC's firmware failed or stopped answering",
		.key = "log_nic_health",
		.explains = CAUSE_FIRMWARE,
		.evidence_for = "pcie.not-responding",
		.finding = "port.kernel-log",
		.fix = "For failed firmware, power-cycle the node. If it fails again, check the NIC's seating and cooling, and update its firmware.",
		.alarming = true,
	},
	{
		.patterns = { "ACCESS_REG(0x805) op_mod" },
		.cause = "a NIC's firmware refused to read or write a register",
		.key = "log_nic_firmware",
		.finding = "port.kernel-log",
		.fix = "A refused register is usually harmless: monitoring tools ask for some that a port does not have.",
	},
	{
		.patterns = { "CREATE_MKEY(0x200)*no resources", "CREATE_MKEY(0x200)*limits exceeded" },
		.cause = "a NIC ran out of memory keys, so a registration failed",
		.key = "log_nic_memory_keys",
		.explains = CAUSE_MEMORY_KEYS,
		.finding = "port.kernel-log",
		.fix = "Find the process that holds the memory keys with rdma resource show mr. If none does, reload mlx5_ib or reboot. The memlock limit is not the cause.",
		.alarming = true,
	},
	{
		.patterns = { "Port module event*Cable error" },
		.cause = "a NIC rejected its cable or transceiver",
		.key = "log_nic_cable",
		.explains = CAUSE_LINK,
		.evidence_for = "port.down",
		.finding = "port.kernel-log",
		.fix = "Reseat or replace the rejected cable. mlxlink shows why it was rejected.",
	},
	{
		.patterns = { "mlx5_cmd_out_err", "mlx5_cmd_check", "Cmd Error][op_code=", "QPLIB: cmdq*status", "Failed to process command" },
		.cause = "a NIC's firmware refused a command",
		.key = "log_nic_command",
		.finding = "port.kernel-log",
		.fix = "If a job failed when a command was refused, give that message to the NIC's vendor.",
	},
	{
		.patterns = { "umem get failed", "ib_umem_get*failed", "async reg mr failed", "Failed to register mr", "nvidia_p2p_get_pages*failed" },
		.cause = "a program's memory could not be pinned or registered",
		.key = "log_registration",
		.finding = "port.kernel-log",
		.fix = "gdrctl test shows whether registration still fails, and why.",
	},
	{
		.patterns = { "topology not supported for mapping type FORCE_PCIE" },
		.cause = "the GPU's driver refused a Data Direct mapping, because the NIC is not in the GPU's IOMMU group",
		.key = "log_gpu_data_direct",
		.explains = CAUSE_DMABUF_REFUSED,
		.evidence_for = "pcie.data-direct",
		.finding = "gpu.kernel-log",
		.fix = "Run rdma_topo check from rdma-core. Use Data Direct only between a GPU and its own NIC, which gdrctl topo shows.",
		.alarming = true,
	},
	{
		.patterns = { "PCI topology not supported for dma-buf", "importer unable to handle MMIO without struct page" },
		.cause = "the GPU's driver refused to map a dma-buf for a device that cannot reach the GPU's memory",
		.key = "log_gpu_dmabuf",
		.explains = CAUSE_DMABUF_REFUSED,
		.finding = "gpu.kernel-log",
		.fix = "Use a NIC under the GPU's own PCIe switch. gdrctl topo shows the pairs.",
		.alarming = true,
	},
	{
		.patterns = { "NVRM:*alloc VA space for mapping" },
		.cause = "a GPU's address space for mappings, such as BAR1, was full",
		.key = "log_gpu_bar1",
		.explains = CAUSE_BAR1,
		.finding = "gpu.kernel-log",
		.fix = "Register less GPU memory at a time. nvidia-smi -q -d MEMORY shows how much of BAR1 is in use.",
		.alarming = true,
	},
	{
		.patterns = { "fallen off the bus", "RmInitAdapter failed", "NV_ERR_GPU_IS_LOST" },
		.cause = "a GPU left the PCI bus, or its driver could not start it",
		.key = "log_gpu_lost",
		.evidence_for = "pcie.not-responding",
		.finding = "gpu.kernel-log",
		.fix = "Power-cycle the node. If the message recurs, check the GPU's seating, power and cooling.",
		.alarming = true,
	},
	{
		.patterns = { "amdgpu*GPU reset begin", "amdgpu*unrecoverable state" },
		.cause = "a GPU hung, and its driver had to reset it",
		.key = "log_gpu_reset",
		.finding = "gpu.kernel-log",
		.fix = "After a reset, check the GPU with amd-smi, and run gdrctl test.",
		.alarming = true,
	},
	{
		.patterns = { "NVRM: Xid", "amdgpu*page fault" },
		.cause = "a GPU reported an error, which may be a job's own",
		.key = "log_gpu_error",
		.finding = "gpu.kernel-log",
		.fix = "gdrctl does not judge a GPU's health. Use DCGM, nvidia-smi or amd-smi for that.",
	},
	{
		.patterns = { "PCIe Bus Error: severity=Uncorrect", "AER:*Uncorrect*error*received" },
		.cause = "a PCIe request on the path to a GPU or NIC was lost or blocked",
		.key = "log_pcie_uncorrected",
		.finding = "pcie.kernel-log",
		.fix = "Read the lines that follow in dmesg. For ACSViol or UnsupReq, check ACS with gdrctl topo --tree. Otherwise reseat the card and its riser.",
		.alarming = true,
		.own_devices_only = true,
	},
	{
		.patterns = { "PCIe Bus Error: severity=Correct" },
		.cause = "a PCIe link on the path to a GPU or NIC corrected an error",
		.key = "log_pcie_corrected",
		.finding = "pcie.kernel-log",
		.fix = "A few corrected errors are normal. gdrctl status --watch 60 shows whether they keep coming.",
		.own_devices_only = true,
	},
	/* The lines after a PCIe error's first. Snapshots keep them. */
	{
		.patterns = { "AER:", "error status/mask", "TLP Header", ":    [", "pcieport " },
		.key = "log_pcie_detail",
		.own_devices_only = true,
	},
	/* Errors that no row above knows. */
	{
		.patterns = { "amdgpu", "kfd", "nvidia" },
		.cause = "gdrctl does not know this error",
		.key = "log_gpu_unknown",
		.finding = "gpu.kernel-log",
		.fix = UNKNOWN_FIX,
		.errors_only = true,
	},
	/* NVIDIA's driver logs everything at one level. */
	{
		.patterns = { "NVRM:*fail", "NVRM:*Fail", "NVRM:*error", "NVRM:*NV_ERR", "NVRM:*mismatch", "NVRM:*invalid" },
		.cause = "gdrctl does not know this error",
		.key = "log_nvrm_unknown",
		.finding = "gpu.kernel-log",
		.fix = UNKNOWN_FIX,
	},
	{
		.patterns = { "mlx5_", "mlx4_", "infiniband ", "ib_device", "bnxt_re", "irdma", "peermem", "nv_mem" },
		.cause = "gdrctl does not know this error",
		.key = "log_nic_unknown",
		.finding = "port.kernel-log",
		.fix = UNKNOWN_FIX,
		.errors_only = true,
	},
	/* An RDMA driver may log under the name of the NIC's Ethernet driver. */
	{
		.patterns = { ":" },
		.cause = "gdrctl does not know this error",
		.key = "log_device_unknown",
		.finding = "port.kernel-log",
		.fix = UNKNOWN_FIX,
		.errors_only = true,
		.own_devices_only = true,
	},
};

const size_t nr_kernel_signatures = ARRAY_SIZE(kernel_signatures);

_Static_assert(ARRAY_SIZE(kernel_signatures) <= KERNEL_SIGNATURES_MAX, "raise that limit");

/*
 * Older kernels leave the domain out, as in "device=04:00.0", and Linux 5.14 writes
 * "[0x04:0x00.0]". NVIDIA's driver leaves the function out.
 */
bool log_line_names(const char *line, const struct pci_dev *dev)
{
	const char *brief = strchr(dev->bdf, ':') + 1;
	char spelling[32];

	if (text_has(line, dev->bdf))
		return true;
	if (text_has(line, "PCI:")) {
		snprintf(spelling, sizeof(spelling), "PCI:%.*s)", (int)strlen(dev->bdf) - 2,
			 dev->bdf);
		return text_has(line, spelling);
	}
	if (dev->addr.domain)
		return false;
	if (text_has(line, "device [0x")) {
		snprintf(spelling, sizeof(spelling), "[0x%.3s0x%s]", brief, brief + 3);
		return text_has(line, spelling);
	}
	return text_has(line, brief) && !text_has(line, fmt(":%s", brief));
}
