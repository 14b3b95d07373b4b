/* SPDX-License-Identifier: GPL-2.0 */
/* The result of mapping a dma-buf for a NIC. */
#ifndef MODEL_MAPPING_H
#define MODEL_MAPPING_H

#include "model/route.h"
#include "model/trace.h"

enum mapping_source { SOURCE_GPU, SOURCE_VFIO, SOURCE_UDMABUF, SOURCE_USER };
/* How far the mapping got. This is not pass or fail: the rules judge where a mapping points. */
enum mapping_state {
	MAPPING_SKIPPED,
	MAPPING_UNDECIDED,
	MAPPING_REFUSED,
	MAPPING_MAPPED,
	MAPPING_UNREACHABLE, /* mapped to addresses at which the NIC's DMA would fault */
};
/* Numbered as the module's enum gdr_place. */
enum location { LOCATION_UNKNOWN, LOCATION_BAR, LOCATION_SYSTEM, LOCATION_OTHER, NR_LOCATIONS };

struct segment {
	uint64_t address, bytes;
	uint64_t physical; /* 0 unless @address is an IOVA */
	enum location location;
};

struct mapping {
	enum mapping_source source;
	const struct route *route; /* the GPU's, if the memory is known to be one's */
	const struct pci_dev *provider; /* NULL if it is not known to be a device's */
	const char *source_name; /* for SOURCE_USER */
	const struct pci_dev *nic; /* NULL only when skipped */
	enum mapping_state state;
	const char *step; /* the step that was refused: export, attach, pin or map */
	const char *reason; /* NULL if it was mapped, and nothing is in doubt */
	int err;
	const char *exporter;
	bool translated, peer2peer;
	bool p2pdma_refused; /* by the kernel, between the two functions */
	int64_t bytes, iova_bytes, located_bytes[NR_LOCATIONS];
	int64_t nr_segments;
	LIST(struct segment) segments; /* the first few */
};

typedef LIST(struct mapping) mappings;

/* "GPU0 for mlx5_0" */
const char *mapping_name(const struct mapping *mapping);
/* Where the whole mapping points; NR_LOCATIONS if it points to more than one location. */
enum location mapping_location(const struct mapping *mapping);
bool mapping_should_be_in_bar(const struct mapping *mapping);
/* These take NR_LOCATIONS too. The first gives one word. */
const char *location_name(enum location location);
const char *location_text(enum location location);

#endif
