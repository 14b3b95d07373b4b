// SPDX-License-Identifier: GPL-2.0
#include "mem/export.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/types.h>
#include <linux/vfio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sys/fs.h"

/* These two are declared here, since the headers that we build with may be older. */
struct udmabuf_request {
	uint32_t memfd, flags;
	uint64_t offset, bytes;
};

#define UDMABUF_REQUEST _IOW('u', 0x42, struct udmabuf_request)
#define UDMABUF_CLOEXEC 1

struct vfio_export_request {
	uint32_t argsz, feature;
	uint32_t region, open_flags, flags, nr_ranges;
	uint64_t offset, bytes;
};

#define VFIO_FEATURE_REQUEST _IO(VFIO_TYPE, VFIO_BASE + 17)
#define VFIO_GET_DMA_BUF (1U << 16 | 11)

static int failed(struct fault *fault, const char *what)
{
	return fault_set(fault, STEP_EXPORT, errno, "%s", what);
}

int export_udmabuf(int64_t bytes, struct fault *fault)
{
	int device = open("/dev/udmabuf", O_RDWR | O_CLOEXEC), memfd, fd;

	if (device < 0 && errno == ENOENT)
		return fault_unsupported(fault, STEP_EXPORT,
					 "there is no /dev/udmabuf (CONFIG_UDMABUF)");
	if (device < 0)
		return failed(fault, "opening /dev/udmabuf");
	memfd = memfd_create("gdrctl", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (memfd < 0 || ftruncate(memfd, bytes) || fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK))
		return failed(fault, "creating a memfd");
	fd = ioctl(device, UDMABUF_REQUEST,
		   &(struct udmabuf_request){ memfd, UDMABUF_CLOEXEC, 0, bytes });
	return fd < 0 ? failed(fault, "UDMABUF_CREATE") : fd;
}

/* A vfio group can be open only once, so a function that a guest is using is never touched. */
static int open_vfio_device(const struct pci_dev *dev, struct fault *fault)
{
	int container, group, fd;
	char *target;

	if (fs_readlink(&FS_LIVE, fmt("%s/iommu_group", dev->dir), &target))
		return fault_unsupported(fault, STEP_EXPORT, "the device has no IOMMU group");
	group = open(fmt("/dev/vfio/%s", text_basename(target)), O_RDWR | O_CLOEXEC);
	if (group < 0 && errno == EBUSY)
		return fault_unsupported(fault, STEP_EXPORT,
					 "another process is using the device's vfio group");
	if (group < 0)
		return failed(fault, "opening the device's vfio group");
	container = open("/dev/vfio/vfio", O_RDWR | O_CLOEXEC);
	if (container < 0)
		return failed(fault, "opening /dev/vfio/vfio");
	if (ioctl(group, VFIO_GROUP_SET_CONTAINER, &container))
		return failed(fault, "claiming the IOMMU group (all of its devices must be bound "
				     "to vfio)");
	if (ioctl(container, VFIO_SET_IOMMU, VFIO_TYPE1v2_IOMMU))
		return failed(fault, "VFIO_SET_IOMMU");
	fd = ioctl(group, VFIO_GROUP_GET_DEVICE_FD, dev->bdf);
	return fd < 0 ? failed(fault, "VFIO_GROUP_GET_DEVICE_FD") : fd;
}

int export_vfio(const struct pci_dev *dev, int bar, int64_t bytes, struct fault *fault)
{
	struct vfio_export_request request = {
		sizeof(request),    VFIO_GET_DMA_BUF, bar,
		O_RDWR | O_CLOEXEC, .nr_ranges = 1,   .bytes = bytes,
	};
	int device = open_vfio_device(dev, fault), fd;

	if (device < 0)
		return device;
	fd = ioctl(device, VFIO_FEATURE_REQUEST, &request);
	if (fd < 0 && (errno == ENOTTY || errno == EOPNOTSUPP))
		return fault_unsupported(fault, STEP_EXPORT,
					 "this kernel's vfio-pci cannot export a dma-buf "
					 "(CONFIG_VFIO_PCI_DMABUF)");
	return fd < 0 ? failed(fault, "VFIO_DEVICE_FEATURE_DMA_BUF") : fd;
}
