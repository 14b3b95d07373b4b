/* SPDX-License-Identifier: GPL-2.0 */
/* The contents of `gdrctl report`. */
#ifndef MODEL_REPORT_H
#define MODEL_REPORT_H

#include "model/finding.h"
#include "model/gdrcopy.h"
#include "util/redact.h"

/* A function's entries in pci.ids. */
struct pci_name {
	const struct pci_dev *dev;
	struct fact class, vendor, device;
};

typedef LIST(struct pci_name) pci_names;

struct node_report {
	const char *date;
	const struct node *node;
	routes routes;
	struct topology topology;
	pci_names names; /* of the GPUs and NICs */
	const struct diagnosis *diagnosis;
	bool tested;
	results results;
	gdrcopy_results gdrcopy;
	/*
	 * For a redacted node: replaces its pseudonym addresses with numbers, so that nobody
	 * mistakes them for real addresses.
	 */
	struct redactor *numbering;
};

/* "3D controller: NVIDIA Corporation GH100", with lspci's placeholders for missing entries. */
const char *pci_name_text(const struct pci_name *name);
/* A verdict as the answer to "does it work?". */
const char *conclusion_name(enum verdict verdict);
/* Whether the node has a software RDMA device, and no active hardware port. */
bool node_simulates_rdma(const struct node *node);

#endif
