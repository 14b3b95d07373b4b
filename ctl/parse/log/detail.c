// SPDX-License-Identifier: GPL-2.0
#include "parse/log/detail.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <infiniband/verbs.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define ADDRESS_CHARACTERS "0123456789abcdefABCDEF:."
/* How drivers and udev name RDMA devices. */
#define DEVICE_NAMES                                                                             \
	"mlx[45]_[0-9]* mlx5_bond_* bnxt_re*[0-9] ionic_[0-9]* irdma[0-9]* rxe*[0-9] siw[0-9]* " \
	"roce[pos][0-9]* rdmap[0-9]* ibp[0-9]* erdma_[0-9]* hns_[0-9]* efa_[0-9]* hfi1_[0-9]*"

/* A queue pair that has sent this many requests has been working. */
#define MANY_REQUESTS 64

typedef const char *const markers[8];

int line_number_after(const char *line, const char *marker, int base)
{
	for (const char *at = line; (at = strstr(at, marker)); at++) {
		char *end;
		long number = strtol(at + strlen(marker), &end, base);

		if (end > at + strlen(marker) && number > -INT32_MAX && number < INT32_MAX)
			return (int)labs(number);
	}
	return -1;
}

static int number_after_any(const char *line, markers list)
{
	int number = -1;

	for (size_t i = 0; number < 0 && list[i]; i++)
		number = line_number_after(line, list[i], 10);
	return number;
}

int line_errno(const char *line)
{
	static const int common[] = { EPERM,	    ENOENT,	 EIO,	      EAGAIN,
				      ENOMEM,	    EACCES,	 EFAULT,      ENODEV,
				      EINVAL,	    ERANGE,	 ENODATA,     EPROTONOSUPPORT,
				      EOPNOTSUPP,   ENETUNREACH, ETIMEDOUT,   ECONNREFUSED,
				      ECONNABORTED, ECONNRESET,	 EHOSTUNREACH };
	const char *first = NULL;
	int err = -1;

	for (size_t i = 0; i < ARRAY_SIZE(common); i++) {
		const char *at = strstr(line, strerror(common[i]));

		if (at && (!first || at < first)) {
			first = at;
			err = common[i];
		}
	}
	return first ? err :
		       number_after_any(line, (markers){ "errno ", "errno:", "errno=", "error=",
							 "Unknown error ", "non-zero status: " });
}

static const struct {
	int status, mlx5_syndrome;
	const char *text; /* in any case */
} statuses[] = {
	{ IBV_WC_LOC_LEN_ERR, 0x01, "local length" },
	{ IBV_WC_LOC_QP_OP_ERR, 0x02, "local QP op" },
	{ IBV_WC_LOC_PROT_ERR, 0x04, "local protection" },
	{ IBV_WC_WR_FLUSH_ERR, 0x05, "request flushed" },
	{ IBV_WC_REM_INV_REQ_ERR, 0x12, "remote invalid request" },
	{ IBV_WC_REM_ACCESS_ERR, 0x13, "remote access" },
	{ IBV_WC_REM_OP_ERR, 0x14, "remote operation" },
	{ IBV_WC_RNR_RETRY_EXC_ERR, 0x16, "RNR retry" },
	{ IBV_WC_RETRY_EXC_ERR, 0x15, "retry count" },
};

int line_status(const char *line)
{
	const char *named = strstr(line, "status=IBV_WC_");
	int status = named ? line_number_after(named, "(", 10) :
			     number_after_any(line,
					      (markers){ "status=", "with error ", "Failed status ",
							 "status number " });
	int syndrome = line_number_after(line, "(synd ", 16);

	for (size_t i = 0; status < 0 && i < ARRAY_SIZE(statuses); i++)
		if (syndrome == statuses[i].mlx5_syndrome || strcasestr(line, statuses[i].text))
			status = statuses[i].status;
	return status;
}

static const char *after_any(const char *line, markers list)
{
	for (size_t i = 0; list[i]; i++)
		if (strstr(line, list[i]))
			return strstr(line, list[i]) + strlen(list[i]);
	return NULL;
}

static const char *find_device(const char *line)
{
	const char *at = after_any(line, (markers){ " hca ", "on dev ", "local_nic: ",
						    "RDMA device: ", "/sys/class/infiniband/" });

	if (at)
		return at;
	for (at = line; *at; at += MAX(strspn(at, NAME_CHARACTERS), 1)) {
		size_t len = strspn(at, NAME_CHARACTERS);

		if (len && at[len] != '(' && !text_starts(at + len, ".c") &&
		    text_matches(text_copy(at, len), DEVICE_NAMES))
			return at;
	}
	return NULL;
}

static void take_device(const char *line, struct log_detail *detail)
{
	const char *name = find_device(line);
	size_t len = name ? strspn(name, NAME_CHARACTERS "-") : 0;

	if (!len)
		return;
	detail->device = text_copy(name, len);
	if (name[len] == ':' && isdigit((unsigned char)name[len + 1]))
		detail->port = line_number_after(name + len, ":", 10);
}

/* "10.0.0.2<4711>", "fe80::1%ib0<4711>" or "10.0.0.2:4711@mlx5_0" */
static void take_peer(const char *line, struct log_detail *detail)
{
	const char *peer = after_any(line, (markers){ "from peer ", "remote peer ", "onnect to ",
						      "peer_nic: ", "dest_addr=", " peer " });
	size_t len = peer ? strspn(peer, NAME_CHARACTERS "-.:") : 0;
	const char *port = len ? memchr(peer, ':', len) : NULL;

	if (!len || (peer[len] == ' ' && !memchr(peer, '.', len)))
		return;
	if (peer[len] == '@')
		detail->peer_device = text_copy(peer + len + 1,
						strspn(peer + len + 1, NAME_CHARACTERS));
	detail->peer = text_copy(peer, port && port == memrchr(peer, ':', len) ?
					       (size_t)(port - peer) :
					       len);
}

/* An IPv6 address, or Mooncake's sixteen bytes with colons between them. */
static void take_gid(const char *text, struct in6_addr *gid)
{
	const char *address = text ? text_copy(text, strspn(text, ADDRESS_CHARACTERS)) : "";
	strings bytes = text_split(address, ":");

	if (!IN6_IS_ADDR_UNSPECIFIED(gid) || inet_pton(AF_INET6, address, gid) == 1 ||
	    bytes.len != sizeof(*gid))
		return;
	for (size_t i = 0; i < bytes.len; i++)
		gid->s6_addr[i] = strtoul(bytes.at[i], NULL, 16);
}

void line_detail(const char *line, struct log_detail *detail)
{
	static markers gid_indexes = { "local GID index ", "sgid_index=", "sgix ", "(GID_Index " };
	const char *index = after_any(line, gid_indexes);

	if (!detail->device)
		take_device(line, detail);
	if (!detail->peer)
		take_peer(line, detail);
	if (detail->gid_index < 0)
		detail->gid_index = number_after_any(line, gid_indexes);
	take_gid(after_any(line, (markers){ "localGid " }), &detail->gid);
	take_gid(index ? after_any(index, (markers){ "local GID ", ") " }) : NULL, &detail->gid);
	take_gid(after_any(line, (markers){ "remoteGids ", "remoteGids", "remoteGid ",
					    "remote GID ", "dgid=", "dgid " }),
		 &detail->peer_gid);
	detail->ran_a_while |= MAX(line_number_after(line, " wqe[", 10),
				   line_number_after(line, " wrid ", 16)) >= MANY_REQUESTS;
	if (text_has(line, "localGid ") || text_has(line, "/RoCE ") || text_has(line, "LID: 0,") ||
	    text_has(line, "::ffff:"))
		detail->is_roce = ANSWER_YES;
	else if (text_has(line, "/IB (synd"))
		detail->is_roce = ANSWER_NO;
}
