// SPDX-License-Identifier: GPL-2.0
#include "model/libs/library.h"

static const struct setting *strict_ordering(const setting_list *settings)
{
	const struct setting *setting = setting_find(settings, "UCX_IB_PCI_RELAXED_ORDERING");

	return setting && text_has_word("off no n 0", text_lower(setting->value)) ? setting : NULL;
}

const struct library ucx_library = {
	.name = "UCX",
	.prefix = "UCX_",
	.public_settings = "UCX_TLS UCX_NET_DEVICES UCX_LOG_LEVEL UCX_RNDV_SCHEME "
			   "UCX_IB_PCI_RELAXED_ORDERING UCX_IB_TRAFFIC_CLASS",
	.strict_ordering = strict_ordering,
};
