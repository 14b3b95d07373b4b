// SPDX-License-Identifier: GPL-2.0
#include "model/disguise.h"

#include <sys/random.h>

#define IP_BITS 128

static bool starts_with_any(const char *text, const char *prefixes)
{
	strings list = text_split(prefixes, " ");

	list_each(prefix, &list)
		if (text_starts(text, prefix))
			return true;
	return false;
}

static int bit_at(const struct in6_addr *ip, int bit)
{
	return ip->s6_addr[bit / 8] >> (7 - bit % 8) & 1;
}

static void set_bit(struct in6_addr *ip, int bit, int value)
{
	ip->s6_addr[bit / 8] ^= (bit_at(ip, bit) ^ value) << (7 - bit % 8);
}

static int common_bits(const struct in6_addr *a, const struct in6_addr *b)
{
	int bits = 0;

	while (bits < IP_BITS && bit_at(a, bits) == bit_at(b, bits))
		bits++;
	return bits;
}

/* These say what kind of address it is, and little more. */
static int public_bits(const struct in6_addr *ip)
{
	if (ip_is_v4(ip))
		return ip_is_link_local(ip) ? 112 : 104;
	return ip_is_link_local(ip) ? 64 : 16;
}

/* It follows the nearest earlier address to the bit where they part, and is random from there. */
struct in6_addr disguise_ip(struct disguise *disguise, const struct in6_addr *ip)
{
	struct in6_addr *shown = pool_new(struct in6_addr), *real = pool_new(struct in6_addr);
	int kept = public_bits(ip), shared = -1;
	const struct in6_addr *nearest = NULL;

	if (getrandom(shown, sizeof(*shown), 0) != sizeof(*shown))
		abort();
	for (size_t i = 0; i < disguise->real.len; i++) {
		if (common_bits(ip, disguise->real.at[i]) > shared) {
			shared = common_bits(ip, disguise->real.at[i]);
			nearest = disguise->shown.at[i];
		}
	}
	if (shared == IP_BITS)
		return *nearest;
	for (int bit = 0; bit <= shared; bit++)
		set_bit(shown, bit, bit_at(nearest, bit) ^ (bit == shared));
	for (int bit = 0; bit < kept; bit++)
		set_bit(shown, bit, bit_at(ip, bit));
	*real = *ip;
	list_add(&disguise->real, real);
	list_add(&disguise->shown, shown);
	return *shown;
}

int64_t disguise_lid(struct disguise *disguise, int64_t lid)
{
	size_t i = 0;

	if (!lid || lid == 0xffff)
		return lid;
	while (i < disguise->lids.len && *disguise->lids.at[i] != lid)
		i++;
	if (i == disguise->lids.len)
		list_add(&disguise->lids, (int64_t *)memcpy(pool_new(int64_t), &lid, sizeof(lid)));
	return (int64_t)i + 1;
}

static const char *disguise_folder(struct disguise *disguise, const char *name, bool first)
{
	size_t number = 0;

	if (text_starts(name, "lib") || text_is(name, ".nccl.conf") ||
	    text_is(name, "cufile.json") ||
	    (first &&
	     text_has(" data gpfs home lustre mnt raid root scratch srv tmp ", fmt(" %s ", name))))
		return name;
	strings_add_once(&disguise->folders, name);
	while (!text_is(disguise->folders.at[number++], name))
		;
	return fmt("dir%zu", number);
}

static const char *disguise_path(struct disguise *disguise, const char *path)
{
	strings parts = text_split(path, "/"), shown = { 0 };

	if (starts_with_any(fmt("%s/", path),
			    "/bin/ /boot/ /dev/ /etc/ /lib/ /lib64/ /proc/ /sbin/ /sys/ /usr/ "
			    "/opt/mellanox/ /opt/nvidia/ /opt/hpcx/"))
		return path;
	list_each(part, &parts)
		list_add(&shown, disguise_folder(disguise, part, !shown.len));
	return fmt("/%s", strings_join(&shown, "/"));
}

const char *disguise_paths(struct disguise *disguise, const char *text)
{
	const char *separators = "=:, \t\"'";
	strings pieces = { 0 };

	while (*text) {
		/* Text that is nothing but a path may have blanks in it. */
		const char *ends = *text == '/' && !pieces.len ? ":" : separators;
		size_t len = MAX(strcspn(text, ends), 1);
		const char *piece = text_copy(text, len);

		list_add(&pieces, *piece == '/' ? disguise_path(disguise, piece) : piece);
		text += len;
	}
	return strings_join(&pieces, "");
}

const char *disguise_cmdline(const char *cmdline)
{
	strings words = text_split(cmdline, " "), kept = { 0 };

	list_each(word, &words)
		if (starts_with_any(word, "iommu intel_iommu amd_iommu arm-smmu pci= pcie_ kho cma "
					  "nvme_core. nvidia mlx ib_ modprobe. module lockdown"))
			list_add(&kept, word);
	return strings_join(&kept, " ");
}

const char *disguise_mount_options(const char *options)
{
	strings words = text_split(options, ","), kept = { 0 };

	list_each(word, &words)
		if (!strchr(word, '=') || starts_with_any(word, "data= proto= mountproto= port= "
								"vers= nfsvers= dax= sec="))
			list_add(&kept, word);
	return strings_join(&kept, ",");
}

bool variable_is_secret(const char *name)
{
	return text_has(name, "TOKEN") || text_has(name, "SECRET") || text_has(name, "PASSW") ||
	       text_has(name, "_KEY");
}

bool variable_matters(const char *entry)
{
	return !variable_is_secret(text_copy(entry, strcspn(entry, "="))) &&
	       starts_with_any(entry, "NCCL_ UCX_ CUFILE_ RDMAV_ CUDA_VISIBLE_DEVICES= HOME= "
				      "PYTORCH_CUDA_ALLOC_CONF= PYTORCH_ALLOC_CONF= "
				      "LD_LIBRARY_PATH= SLURM_JOB_ID= MASTER_ADDR=");
}
