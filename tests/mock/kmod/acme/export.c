// SPDX-License-Identifier: GPL-2.0
/* A buffer as a dma-buf that can be moved and revoked. */
#include "acme.h"

#include <linux/dma-buf.h>
#include <linux/slab.h>

struct acme_export {
	struct list_head node;
	struct dma_buf *buf;
	struct acme_buffer *buffer;
};

struct export_mapping {
	struct sg_table table;
	struct scatterlist segment;
	struct acme_mapping bar;
};

static struct acme_buffer *buffer_of(struct dma_buf *buf)
{
	return ((struct acme_export *)buf->priv)->buffer;
}

static int export_attach(struct dma_buf *buf, struct dma_buf_attachment *attach)
{
	return attach->peer2peer ? 0 : -EOPNOTSUPP;
}

static void count_pin(struct dma_buf_attachment *attach, int change)
{
	struct acme_buffer *buffer = buffer_of(attach->dmabuf);

	buffer->nr_pins += change;
	if (dma_buf_attach_revocable(attach))
		buffer->nr_revocable_pins += change;
}

static int export_pin(struct dma_buf_attachment *attach)
{
	count_pin(attach, 1);
	return 0;
}

static void export_unpin(struct dma_buf_attachment *attach)
{
	count_pin(attach, -1);
}

static struct sg_table *export_map(struct dma_buf_attachment *attach,
				   enum dma_data_direction direction)
{
	const struct acme_buffer *buffer = buffer_of(attach->dmabuf);
	u64 offset = buffer->offset + (acme_bug == BUG_WRONG_OFFSET ? PAGE_SIZE : 0);
	struct export_mapping *mapping;
	int ret;

	if (buffer->revoked)
		return ERR_PTR(-ENODEV);
	mapping = kzalloc(sizeof(*mapping), GFP_KERNEL);
	ret = mapping ? acme_bar_map(&mapping->bar, attach->dev, offset, buffer->bytes) : -ENOMEM;
	if (ret) {
		kfree(mapping);
		return ERR_PTR(ret);
	}
	sg_init_table(&mapping->segment, 1);
	sg_dma_address(&mapping->segment) = mapping->bar.address;
	sg_dma_len(&mapping->segment) = mapping->bar.bytes;
	mapping->table = (struct sg_table){ &mapping->segment, 1, 1 };
	return &mapping->table;
}

static void export_unmap(struct dma_buf_attachment *attach, struct sg_table *table,
			 enum dma_data_direction direction)
{
	struct export_mapping *mapping = container_of(table, struct export_mapping, table);

	acme_bar_unmap(&mapping->bar);
	kfree(mapping);
}

static int export_mmap(struct dma_buf *buf, struct vm_area_struct *vma)
{
	return acme_buffer_mmap(buffer_of(buf), vma);
}

static void export_release(struct dma_buf *buf)
{
	struct acme_export *export = buf->priv;
	struct acme_buffer *buffer = export->buffer;

	dma_resv_lock(&buffer->resv, NULL);
	list_del(&export->node);
	dma_resv_unlock(&buffer->resv);
	kfree(export);
	acme_buffer_put(buffer);
}

static const struct dma_buf_ops export_ops = {
	.attach = export_attach,
	.pin = export_pin,
	.unpin = export_unpin,
	.map_dma_buf = export_map,
	.unmap_dma_buf = export_unmap,
	.mmap = export_mmap,
	.release = export_release,
};

long acme_export(struct acme_buffer *buffer)
{
	struct acme_export *export = kzalloc(sizeof(*export), GFP_KERNEL);
	DEFINE_DMA_BUF_EXPORT_INFO(info);
	struct dma_buf *buf;
	int fd;

	if (!export)
		return -ENOMEM;
	info.ops = &export_ops;
	info.size = buffer->bytes;
	info.flags = O_RDWR;
	info.resv = &buffer->resv;
	info.priv = export;
	buf = dma_buf_export(&info);
	if (IS_ERR(buf)) {
		kfree(export);
		return PTR_ERR(buf);
	}
	export->buf = buf;
	export->buffer = buffer;
	kref_get(&buffer->users);
	dma_resv_lock(&buffer->resv, NULL);
	list_add(&export->node, &buffer->exports);
	dma_resv_unlock(&buffer->resv);
	fd = dma_buf_fd(buf, O_CLOEXEC);
	if (fd < 0)
		dma_buf_put(buf);
	return fd;
}

void acme_invalidate_exports(struct acme_buffer *buffer)
{
	struct acme_export *export;

	list_for_each_entry(export, &buffer->exports, node)
		dma_buf_invalidate_mappings(export->buf);
}
