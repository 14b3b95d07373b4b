/* SPDX-License-Identifier: GPL-2.0 */
/* Describes an RDMA device with ibv_devinfo's field names and order, for the fields we have. */
#ifndef RENDER_REPORT_DEVINFO_H
#define RENDER_REPORT_DEVINFO_H

#include "model/rdma.h"

strings devinfo_lines(const struct rdma_dev *dev);

#endif
