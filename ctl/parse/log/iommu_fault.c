// SPDX-License-Identifier: GPL-2.0
#include "parse/log/iommu_fault.h"

#include <stdio.h>

/* Bits of an IO_PAGE_FAULT's flags. */
enum { AMD_INTERRUPT = 0x08, AMD_PRESENT = 0x10, AMD_WRITE = 0x20 };

/* The SMMU's events about an address, and the bit of the second word that marks a read. */
enum { SMMU_TRANSLATION = 0x10, SMMU_ADDRESS_SIZE, SMMU_ACCESS, SMMU_PERMISSION };
#define SMMU_READ (UINT64_C(1) << 35)
#define SMMU_WORDS_USED 3
#define SMMU_PREFIX "arm-smmu-v3 "

/* NULL if @line lacks @label. */
static const char *after(const char *line, const char *label)
{
	const char *found = strstr(line, label);

	return found ? found + strlen(label) : NULL;
}

/* Linux 5.14 writes "0x04:0x00.0". */
static bool take_device(struct iommu_log *log, const char *text)
{
	char address[24];
	size_t len = 0;

	for (; text && *text && !strchr(" ]", *text) && len < sizeof(address) - 1; text++) {
		if (text_starts(text, "0x"))
			text++;
		else
			address[len++] = *text;
	}
	len -= len && address[len - 1] == ':';
	address[len] = '\0';
	log->has_domain = strchr(address, ':') != strrchr(address, ':');
	return pci_addr_parse(address, &log->device);
}

static void set_fault(struct iommu_log *log, enum iommu_fault_kind kind, bool write,
		      const char *code)
{
	log->fault.kind = kind;
	log->fault.write = write;
	snprintf(log->fault.code, sizeof(log->fault.code), "%s", code);
}

/* Reasons from 0x30 on are those of the scalable mode. */
static enum iommu_fault_kind intel_kind(unsigned long reason)
{
	switch (reason) {
	case 0x04: /* beyond the IOMMU's address width */
	case 0x80:
	case 0x83:
	case 0x71: /* no page table entry */
		return IOMMU_FAULT_UNMAPPED;
	case 0x05: /* the entry forbids the access, or is empty */
	case 0x06:
	case 0x79:
	case 0x85:
	case 0x86:
		return IOMMU_FAULT_DENIED;
	default:
		return IOMMU_FAULT_OTHER;
	}
}

/* "DMAR: [DMA Read NO_PASID] Request device [04:00.0] fault addr 0xd000 [fault reason 0x06] ..." */
static bool take_intel(struct iommu_log *log, const char *line)
{
	const char *address = after(line, "fault addr "), *reason = after(line, "[fault reason ");
	unsigned long number;

	if (!address || !reason || !take_device(log, after(line, "Request device [")))
		return false;
	/* Before Linux 5.14 it is decimal, with a leading zero. */
	number = strtoul(reason, NULL, text_starts(reason, "0x") ? 16 : 10);
	log->fault.address = strtoull(address, NULL, 16);
	set_fault(log, intel_kind(number), text_has(line, "[DMA Write"),
		  fmt("DMAR fault reason 0x%02lx", number));
	return true;
}

/*
 * "mlx5_core 0000:04:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x7 address=0xd000
 * flags=0x20]". Some messages lack the device prefix, and have "device=04:00.0" in the brackets.
 */
static bool take_amd(struct iommu_log *log, const char *line)
{
	const char *address = after(line, " address="), *flags = after(line, " flags=");
	const char *device = after(line, " device=");
	unsigned long bits = flags ? strtoul(flags, NULL, 16) : 0;

	if (!address || !flags || bits & AMD_INTERRUPT ||
	    !take_device(log, device ? device : after(line, " ")))
		return false;
	log->fault.address = strtoull(address, NULL, 16);
	set_fault(log, bits & AMD_PRESENT ? IOMMU_FAULT_DENIED : IOMMU_FAULT_UNMAPPED,
		  bits & AMD_WRITE, fmt("IO_PAGE_FAULT flags 0x%04lx", bits));
	return true;
}

/* Firmware assigns the stream ids. On servers, the low 16 bits are the PCI requester id. */
static bool take_smmu_word(struct iommu_log *log, uint64_t word)
{
	unsigned int event = word & 0xff;

	switch (SMMU_WORDS_USED - log->smmu_words_left--) {
	case 0:
		log->device = (struct pci_addr){ 0, word >> 40, word >> 32 };
		log->has_domain = false;
		set_fault(log,
			  event == SMMU_PERMISSION ? IOMMU_FAULT_DENIED :
			  event == SMMU_ACCESS	   ? IOMMU_FAULT_OTHER :
						     IOMMU_FAULT_UNMAPPED,
			  true, fmt("SMMU event 0x%02x", event));
		return false;
	case 1:
		log->fault.write = !(word & SMMU_READ);
		return false;
	default:
		log->fault.address = word;
		return true;
	}
}

/*
 * "arm-smmu-v3 smmu.0: event 0x10 received:", and then the event's words, a line each. From Linux
 * 6.14 a line follows that names the device: "event: F_TRANSLATION client: 0000:04:00.0 ... iova:".
 */
static bool take_smmu(struct iommu_log *log, const char *line)
{
	const char *event = after(line, ": event 0x"), *word = after(line, "0x");

	if (event) {
		unsigned long number = strtoul(event, NULL, 16);

		log->fault = (struct iommu_fault){ 0 };
		log->smmu_words_left = number >= SMMU_TRANSLATION && number <= SMMU_PERMISSION ?
					       SMMU_WORDS_USED :
					       0;
		return false;
	}
	if (text_has(line, " iova: "))
		return log->fault.kind && take_device(log, after(line, " client: "));
	return log->smmu_words_left && word && take_smmu_word(log, strtoull(word, NULL, 16));
}

bool iommu_log_take(struct iommu_log *log, const char *line)
{
	if (text_has(line, "DMAR:"))
		return take_intel(log, line);
	if (text_has(line, "IO_PAGE_FAULT "))
		return take_amd(log, line);
	return text_starts(line, SMMU_PREFIX) && take_smmu(log, line);
}

const char *iommu_log_smmu(const char *line)
{
	const char *name = text_starts(line, SMMU_PREFIX) ? line + strlen(SMMU_PREFIX) : NULL;

	return name ? text_copy(name, strcspn(name, ":")) : NULL;
}

bool iommu_log_names(const struct iommu_log *log, struct pci_addr addr)
{
	if (!log->has_domain)
		addr.domain = log->device.domain;
	return !pci_addr_compare(addr, log->device);
}
