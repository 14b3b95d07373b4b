// SPDX-License-Identifier: GPL-2.0
#include "model/mapping.h"

static const char *function_name(const struct pci_dev *dev)
{
	return dev->label ? dev->label : dev->bdf;
}

const char *mapping_name(const struct mapping *mapping)
{
	const char *buffer = mapping->provider ? function_name(mapping->provider) : "udmabuf";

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
