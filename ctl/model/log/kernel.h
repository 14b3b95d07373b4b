/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's messages that gdr looks for. */
#ifndef MODEL_LOG_KERNEL_H
#define MODEL_LOG_KERNEL_H

#include "model/log/cause.h"
#include "model/log/signature.h"
#include "model/pci.h"

#define KERNEL_SIGNATURES_MAX 64
/* A line stays in the log after its cause is gone, so only one this young raises an alarm. */
#define LOG_RECENT_S 3600

struct kernel_signature {
	log_patterns patterns;
	const char *cause; /* in plain words; NULL where code draws the conclusion */
	const char *key; /* the snapshot key for the captured text; it must never change */
	const char *finding; /* the finding that shows @cause; NULL if a rule reads the lines */
	const char *fix; /* for that finding; may be NULL */
	/* An alarm with this id takes the lines instead, if there is one. */
	const char *evidence_for;
	enum log_cause explains; /* which cause of a job's error it is evidence for */
	bool alarming; /* a recent line is a warning, and not only information */
	/* A line counts only if it names a GPU, a NIC or a bridge above one. */
	bool own_devices_only;
	bool errors_only; /* a line counts only at the level of an error */
	unsigned int normal_with; /* an enum gpu_flag that makes such lines harmless */
};

/* The signatures that rules ask for by name. The others need no name. */
enum {
	LOG_IOMMU_FAULT,
	LOG_PEERMEM_CRC,
	LOG_UNSIGNED,
	LOG_NVFS_REFUSED,
	LOG_NVFS,
	LOG_PEER_API_REFUSED
};

extern const struct kernel_signature kernel_signatures[];
extern const size_t nr_kernel_signatures;

bool log_line_names(const char *line, const struct pci_dev *dev);

#endif
