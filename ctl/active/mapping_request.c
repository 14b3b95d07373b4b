// SPDX-License-Identifier: GPL-2.0
#include "active/mapping_request.h"

#include <errno.h>

#include "util/units.h"

const char *mapping_request_problem(int err)
{
	switch (err) {
	case EPERM:
		return "mapping needs CAP_SYS_ADMIN on the host";
	case ENOTTY:
		return "the loaded gdr.ko is too old; reload it";
	case EOPNOTSUPP:
		return "this kernel cannot attach a dma-buf for peer-to-peer";
	case EFBIG:
		return fmt("the dma-buf is larger than %s", size_text(GDR_DMABUF_BYTES_MAX));
	case ETXTBSY:
		return "a device is already using the dma-buf";
	case ENXIO:
		return "the NIC has no driver, or is bound to vfio";
	case EBUSY:
		return "the NIC is being bound, unbound or reset; try again";
	case ENODEV:
		return "one of the two devices has disappeared";
	case EPROTONOSUPPORT:
		return "gdr.ko cannot safely search the tables of an Arm SMMU v1 or v2";
	case ETIMEDOUT:
		return fmt("the exporter did not respond within %d s",
			   GDR_DMABUF_TIMEOUT_MS / 1000);
	default:
		return fmt("gdr.ko could not attempt the mapping: %s", errno_text(err));
	}
}

struct gdr_dmabuf_args mapping_request(const struct mapping *mapping, int dmabuf)
{
	struct gdr_dmabuf_args args = {
		.fd = dmabuf, .nic = GDRDEV_ADDR(struct gdr_pci_addr, mapping->nic->addr)
	};

	if (mapping->provider) {
		args.flags = GDR_DMABUF_PROVIDER;
		args.provider = GDRDEV_ADDR(struct gdr_pci_addr, mapping->provider->addr);
	}
	return args;
}

void mapping_add_segment(struct mapping *mapping, const struct gdr_segment *raw)
{
	struct segment *segment = pool_new(struct segment);

	*segment = (struct segment){ raw->address, raw->bytes, raw->physical,
				     raw->place < NR_LOCATIONS ? raw->place : 0 };
	list_add(&mapping->segments, segment);
}

void mapping_store_answer(struct mapping *mapping, const struct gdr_dmabuf_args *answer)
{
	mapping->exporter = fmt("%s", answer->exporter);
	mapping->bytes = (int64_t)answer->bytes;
	mapping->translated = answer->facts & GDR_DMABUF_TRANSLATED;
	mapping->peer2peer = answer->facts & GDR_DMABUF_PEER2PEER;
	if (answer->step != GDR_DMABUF_MAPPED) {
		mapping->state = MAPPING_REFUSED;
		mapping->step = answer->step == GDR_DMABUF_ATTACH ? "attach" :
				answer->step == GDR_DMABUF_PIN	  ? "pin" :
								    "map";
		mapping->err = (int)answer->error;
		mapping->reason = kernel_errno_text(mapping->err);
		return;
	}
	mapping->state = MAPPING_MAPPED;
	mapping->iova_bytes = (int64_t)answer->iova_bytes;
	mapping->nr_segments = answer->nr_segments;
	for (enum location location = 0; location < NR_LOCATIONS; location++)
		mapping->located_bytes[location] = (int64_t)answer->place_bytes[location];
	for (size_t i = 0; i < MIN(answer->nr_segments, GDR_DMABUF_SEGMENTS_MAX); i++)
		mapping_add_segment(mapping, &answer->segments[i]);
}
