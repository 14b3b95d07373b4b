/* SPDX-License-Identifier: GPL-2.0 */
/* What `gdrctl rxe` needs to know. Live systems only. */
#ifndef COLLECT_INTERFACES_H
#define COLLECT_INTERFACES_H

#include "model/node.h"

struct interface {
	const char *name;
	bool up, ethernet, vlan, has_address, has_default_route;
};

typedef LIST(struct interface) interfaces;

/* Returns the interfaces of this network namespace, even if /sys shows another's. */
interfaces collect_interfaces(void);

#endif
