// SPDX-License-Identifier: GPL-2.0
/* The module notifier: tells the other files when a module has started, failed or gone. */
#include <linux/module.h>
#include <linux/notifier.h>

#include "gdr.h"

/*
 * MODULE_STATE_GOING looks the same whether or not a module's init succeeded, so the modules that
 * are starting are remembered. Guarded by gdr_starting_lock; the pointers are only compared.
 */
static DEFINE_SPINLOCK(gdr_starting_lock);
static const struct module *gdr_starting[128];

static bool gdr_starting_replace(const struct module *old, const struct module *new)
{
	bool found = false;
	unsigned int i;

	spin_lock(&gdr_starting_lock);
	for (i = 0; !found && i < ARRAY_SIZE(gdr_starting); i++) {
		found = gdr_starting[i] == old;
		if (found)
			gdr_starting[i] = new;
	}
	spin_unlock(&gdr_starting_lock);
	return found;
}

static int gdr_modules_notify(struct notifier_block *nb, unsigned long action, void *data)
{
	struct module *mod = data;
	bool peer_memory = gdr_peermem_note(mod, action);
	u32 kind = GDR_EVENT_MODULE_LOADED;
	bool starting;

	if (action == MODULE_STATE_COMING) {
		gdr_starting_replace(NULL, mod);
		return NOTIFY_DONE;
	}
	starting = gdr_starting_replace(mod, NULL);
	if (action == MODULE_STATE_GOING)
		kind = starting ? GDR_EVENT_MODULE_FAILED : GDR_EVENT_MODULE_UNLOADED;
	gdr_event_module(mod->name, kind, peer_memory);
	gdr_trace_module(mod, action == MODULE_STATE_LIVE);
	return NOTIFY_DONE;
}

static struct notifier_block gdr_modules_notifier = {
	.notifier_call = gdr_modules_notify,
	/*
	 * Run before kprobes' notifier, which in some kernels leaves an unloading module's probes
	 * half armed.
	 */
	.priority = 1,
};

int gdr_modules_init(void)
{
	return register_module_notifier(&gdr_modules_notifier);
}

void gdr_modules_exit(void)
{
	unregister_module_notifier(&gdr_modules_notifier);
}
