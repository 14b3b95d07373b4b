// SPDX-License-Identifier: GPL-2.0
#include "sys/ethtool.h"

#include <errno.h>
#include <linux/dcbnl.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/text.h"

/* The kernel ignores our buffer's size, and the driver may have gained counters since we asked. */
#define SPARE_COUNTERS 4096

static int ethtool(int fd, const char *netdev, void *command)
{
	struct ifreq request = { .ifr_data = command };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", netdev);
	return ioctl(fd, SIOCETHTOOL, &request) ? -errno : 0;
}

static bool counts_pause_frames(const char *name)
{
	return (text_has(name, "pause") || text_has(name, "pfc_ena_frames")) &&
	       !text_has(name, "duration") && !text_has(name, "transition") &&
	       !text_has(name, "storm");
}

static int sum_pauses(int fd, const char *netdev, int64_t *frames)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	struct ethtool_gstrings *names;
	struct ethtool_stats *stats;
	int ret = ethtool(fd, netdev, &info);

	if (ret)
		return ret;
	names = pool_alloc(sizeof(*names) +
			   (size_t)(info.n_stats + SPARE_COUNTERS) * ETH_GSTRING_LEN);
	stats = pool_alloc(sizeof(*stats) +
			   (info.n_stats + SPARE_COUNTERS) * sizeof(stats->data[0]));
	*names = (struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_STATS };
	stats->cmd = ETHTOOL_GSTATS;
	if (ethtool(fd, netdev, names) || ethtool(fd, netdev, stats) ||
	    names->len != stats->n_stats)
		return -EIO;
	ret = -ENODATA;
	*frames = 0;
	for (size_t i = 0; i < names->len; i++) {
		if (counts_pause_frames(text_copy((const char *)names->data + i * ETH_GSTRING_LEN,
						  ETH_GSTRING_LEN))) {
			*frames += (int64_t)stats->data[i];
			ret = 0;
		}
	}
	return ret;
}

int ethtool_pause_frames(const char *netdev, int64_t *frames)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), ret;

	if (fd < 0)
		return -errno;
	ret = sum_pauses(fd, netdev, frames);
	close(fd);
	return ret;
}

struct dcb_reply {
	struct priority_config *config;
	bool has_pfc;
};

static int take_dcb(struct nl_msg *msg, void *data)
{
	struct nlattr *ieee = nlmsg_find_attr(nlmsg_hdr(msg), sizeof(struct dcbmsg), DCB_ATTR_IEEE);
	struct nlattr *attrs[DCB_ATTR_IEEE_MAX + 1], *entry;
	struct dcb_reply *reply = data;
	struct ieee_pfc pfc = { 0 };
	int left;

	if (!ieee || nla_parse_nested(attrs, DCB_ATTR_IEEE_MAX, ieee, NULL) ||
	    !attrs[DCB_ATTR_IEEE_PFC])
		return NL_OK;
	nla_memcpy(&pfc, attrs[DCB_ATTR_IEEE_PFC], sizeof(pfc));
	reply->config->lossless = pfc.pfc_en;
	reply->has_pfc = true;
	if (!attrs[DCB_ATTR_IEEE_APP_TABLE])
		return NL_OK;
	nla_for_each_nested(entry, attrs[DCB_ATTR_IEEE_APP_TABLE], left) {
		struct dcb_app app = { 0 };

		nla_memcpy(&app, entry, sizeof(app));
		if (app.selector == IEEE_8021QAZ_APP_SEL_DSCP && app.protocol < NR_DSCP)
			reply->config->of_dscp[app.protocol] = (int8_t)(app.priority & 7);
	}
	return NL_OK;
}

int dcb_priorities(const char *netdev, struct priority_config *config)
{
	struct dcbmsg header = { .dcb_family = AF_UNSPEC, .cmd = DCB_CMD_IEEE_GET };
	struct nl_msg *msg = nlmsg_alloc_simple(RTM_GETDCB, NLM_F_REQUEST);
	struct nl_sock *sock = nl_socket_alloc();
	struct dcb_reply reply = { config };

	memset(config->of_dscp, -1, sizeof(config->of_dscp));
	if (msg && sock && !nl_connect(sock, NETLINK_ROUTE) &&
	    !nlmsg_append(msg, &header, sizeof(header), NLMSG_ALIGNTO) &&
	    !nla_put_string(msg, DCB_ATTR_IFNAME, netdev)) {
		nl_socket_disable_auto_ack(sock);
		nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, take_dcb, &reply);
		if (nl_send_auto(sock, msg) >= 0)
			nl_recvmsgs_default(sock);
	}
	nl_socket_free(sock);
	nlmsg_free(msg);
	return reply.has_pfc ? 0 : -EOPNOTSUPP;
}
