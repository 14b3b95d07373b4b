/* SPDX-License-Identifier: GPL-2.0 */
/* An RDMA device under ibv_devinfo's names and in its order, as far as the model has it. */
#ifndef RENDER_REPORT_DEVINFO_H
#define RENDER_REPORT_DEVINFO_H

#include "model/rdma.h"

strings devinfo_lines(const struct rdma_dev *dev);

#endif
