// SPDX-License-Identifier: GPL-2.0
/* The PCI driver. It binds to QEMU's bochs-display, and cannot be unbound while it is loaded. */
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "acme.h"

enum acme_bug acme_bug;

static int set_bug(const char *word, const struct kernel_param *parameter)
{
	static const char *const names[] = {
		[NO_BUG] = "none",
		[BUG_WRONG_OFFSET] = "wrong-offset",
		[BUG_SHORT_MAPPING] = "short-mapping",
		[BUG_LEAKED_MAPPING] = "leaked-mapping",
		[BUG_LEAK_AT_EXIT] = "leak-at-exit",
		[BUG_UNMAPPED] = "unmapped",
		[BUG_SYSTEM_MEMORY] = "system-memory",
		[BUG_NO_REVOCATION] = "no-revocation",
		[BUG_USE_AFTER_FREE] = "use-after-free",
		[BUG_FREE_AT_EXIT] = "free-at-exit",
		[BUG_SILENT_MOVE] = "silent-move",
		[BUG_MOVE_LOSES_DATA] = "move-loses-data",
		[BUG_MOVES_PINNED] = "moves-pinned",
	};
	int found = sysfs_match_string(names, word);

	if (found < 0)
		return found;
	acme_bug = found;
	return 0;
}

module_param_call(bug, set_bug, NULL, NULL, 0200);

static struct miscdevice misc = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "acme",
	.fops = &acme_file_ops,
};

static int acme_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	int ret = misc.parent ? -EBUSY : pcim_enable_device(pdev);

	if (!ret)
		ret = acme_bar_start(pdev);
	if (!ret)
		ret = acme_peer_start();
	if (ret)
		return ret;
	misc.parent = &pdev->dev;
	ret = misc_register(&misc);
	if (ret)
		acme_peer_stop();
	return ret;
}

static void acme_remove(struct pci_dev *pdev)
{
	misc_deregister(&misc);
	acme_peer_stop();
}

static const struct pci_device_id ids[] = { { PCI_DEVICE(0x1234, 0x1111) }, {} };

static struct pci_driver acme_driver = {
	.name = "acme",
	.id_table = ids,
	.probe = acme_probe,
	.remove = acme_remove,
	.driver.suppress_bind_attrs = true,
};

module_pci_driver(acme_driver);
MODULE_INFO(import_ns, "DMA_BUF");
MODULE_DESCRIPTION("gdr test: an accelerator without CUDA");
MODULE_LICENSE("GPL");
