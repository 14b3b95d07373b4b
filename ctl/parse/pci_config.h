/* SPDX-License-Identifier: GPL-2.0 */
/* PCI config space, as sysfs gives it. */
#ifndef PARSE_PCI_CONFIG_H
#define PARSE_PCI_CONFIG_H

#include "model/pci.h"

struct pci_config pci_config_parse(const uint8_t *bytes, size_t len);
/* Every fact set to @fact. */
struct pci_config pci_config_all(struct fact fact);

#endif
