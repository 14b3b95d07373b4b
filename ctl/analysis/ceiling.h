/* SPDX-License-Identifier: GPL-2.0 */
/* How fast a path could be, and whether a run came close. */
#ifndef ANALYSIS_CEILING_H
#define ANALYSIS_CEILING_H

#include "model/run.h"

#define SLOW_BELOW_PERCENT 85

struct data_path {
	const struct rdma_port *port;
	const struct gpu *gpu; /* NULL for host memory */
	bool data_direct;
};

/*
 * The ceiling of @paths[@index], when all @count paths run at once and share ports and PCIe links
 * equally.
 */
struct ceiling path_ceiling(const struct data_path *paths, size_t count, size_t index);
/* The PCIe links on a path, each by the function at its lower end. */
pci_path data_path_links(const struct data_path *path);
/* The same from @dev to @gpu, or to host memory if that is NULL. */
pci_path pci_links_between(const struct pci_dev *dev, const struct gpu *gpu);
/*
 * The payload rate of the PCIe link above @dev; 0 if it is not known. @assumed_payload is used if
 * the device's own payload size is not known.
 */
int64_t link_payload_mbps(const struct pci_dev *dev, int64_t assumed_payload);
/* The port's rate without the overhead of line encoding; 0 if it is not known. */
int64_t port_data_mbps(const struct rdma_port *port);
/* Whether the two are the PCIe halves of one physical port, as on DGX Spark. */
bool ports_share_cable(const struct rdma_port *a, const struct rdma_port *b);
/* Compares each rail's bandwidth with its ceiling, at the run's largest message size. */
judgements judge_run(const struct run *run, int percent);

#endif
