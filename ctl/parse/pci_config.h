/* SPDX-License-Identifier: GPL-2.0 */
/* PCI config space, as sysfs gives it. */
#ifndef PARSE_PCI_CONFIG_H
#define PARSE_PCI_CONFIG_H

#include "model/pci.h"

struct pci_config pci_config_parse(const uint8_t *bytes, size_t len);
/* Whether config space contradicts the vendor that sysfs gives. */
bool pci_config_has_wrong_vendor(const uint8_t *bytes, size_t len, struct fact vendor);
/* Every fact set to @fact. */
struct pci_config pci_config_all(struct fact fact);

#endif
