/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in dma-buf. Without GDR_HAS_DYNAMIC_DMABUF no importer can ask for peer-to-peer. */
#ifndef KMOD_COMPAT_DMABUF_H
#define KMOD_COMPAT_DMABUF_H

#include <linux/module.h>

#include "gdr_config.h"

#if defined(GDR_HAVE_DMABUF_INVALIDATE_MAPPINGS)
#define GDR_DMABUF_MOVE_CALLBACK invalidate_mappings
#elif defined(GDR_HAVE_DMABUF_MOVE_NOTIFY)
#define GDR_DMABUF_MOVE_CALLBACK move_notify
#endif

#define GDR_HAS_REVOCABLE_IMPORTERS __is_defined(GDR_HAVE_DMABUF_REVOCABLE)
/* Without that option, which newer kernels no longer have, the core pins each buffer to map it. */
#define GDR_DMABUF_CORE_PINS \
	(!IS_ENABLED(CONFIG_DMABUF_MOVE_NOTIFY) && !GDR_HAS_REVOCABLE_IMPORTERS)

#ifdef GDR_DMABUF_MOVE_CALLBACK
#define GDR_HAS_DYNAMIC_DMABUF
#include <linux/dma-buf.h>
#include <linux/dma-resv.h>

/* MODULE_IMPORT_NS() expanded, since it takes a name in some kernels and a string in others. */
MODULE_INFO(import_ns, "DMA_BUF");
#endif

#endif
