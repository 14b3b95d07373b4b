# SPDX-License-Identifier: GPL-2.0
obj-m := gdr.o
gdr-y := $(addprefix kmod/,main.o addresses.o callbacks.o calls.o chardev.o client_stats.o debugfs.o dmabuf.o \
	events.o modules.o own_mapping.o p2p.o pci.o peermem.o port.o rdma.o region.o stack.o stream.o trace.o)

gdr-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y += -I$(src)/include -I$(obj)/kmod/compat -DGDR_VERSION='"$(gdr-version)"'

include $(src)/kmod/compat/Kbuild.include
