// SPDX-License-Identifier: GPL-2.0
/* An accelerator of a maker that gdr does not know, named with --gpu. */
#include "model/gpu/maker.h"

const struct gpu_maker other_maker = {
	.name = "other", .runtime = "cuda", /* in case CUDA knows it */
};
