// SPDX-License-Identifier: GPL-2.0
#include "model/mapping.h"

static const char *function_name(const struct pci_dev *dev)
{
	return dev->label ? dev->label : dev->bdf;
}

const char *mapping_name(const struct mapping *mapping)
{
	const char *buffer = mapping->provider	  ? function_name(mapping->provider) :
			     mapping->source_name ? mapping->source_name :
						    "udmabuf";

	if (mapping->source == SOURCE_VFIO && mapping->provider)
		buffer = mapping->provider->bdf;
	return mapping->nic ? fmt("%s for %s", buffer, function_name(mapping->nic)) : buffer;
}

enum location mapping_location(const struct mapping *mapping)
{
	enum location found = LOCATION_UNKNOWN;
	int places = 0;

	for (enum location location = 0; location < NR_LOCATIONS; location++)
		if (mapping->located_bytes[location] && ++places)
			found = location;
	return places > 1 ? NR_LOCATIONS : found;
}

const char *location_name(enum location location)
{
	static const char *const names[] = { "unknown", "bar", "system", "other", "mixed" };

	return names[location];
}

/* Linux counts a coherent GPU's memory as system memory, but Data Direct goes through the BAR. */
bool mapping_should_be_in_bar(const struct mapping *mapping)
{
	return mapping->state == MAPPING_MAPPED && mapping->provider &&
	       !(mapping->route && mapping->route->coherent && !pci_is_data_direct(mapping->nic));
}

const char *location_text(enum location location)
{
	static const char *const texts[] = {
		"the IOMMU does not say", "the device's BAR", "system memory",
		"neither BAR nor RAM",	  "several places",
	};

	return texts[location];
}
