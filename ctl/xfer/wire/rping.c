// SPDX-License-Identifier: GPL-2.0
#include "xfer/wire/rping.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "xfer/wire/codec.h"

#define ADVERT_BYTES 16
#define LETTERS ('z' - 'A' + 1)

struct advert {
	struct memory_ref place;
	uint32_t bytes;
};

int pinger_open(struct pinger *pinger, struct channel *channel, size_t bytes, struct fault *fault)
{
	/* The client never accesses the server's memory. The last byte stays NUL. */
	const struct buffer_spec memory = { .memory = MEMORY_HOST,
					    .local_only = channel->listener,
					    .read_into = true };

	*pinger = (struct pinger){ .channel = channel, .bytes = bytes };
	return region_open(&pinger->region, &channel->cm_stream->nic, &memory, 2 * bytes + 1,
			   fault);
}

void pinger_close(struct pinger *pinger)
{
	if (pinger->channel)
		region_close(&pinger->region, &pinger->channel->cm_stream->nic);
}

static int send_or_receive_advert(struct pinger *pinger, struct advert *advert, bool reading,
				  struct fault *fault)
{
	uint8_t bytes[ADVERT_BYTES];
	struct codec c = { bytes, sizeof(bytes), .reading = reading };
	int ret = reading ? channel_read(pinger->channel, bytes, sizeof(bytes), fault) : 0;

	if (ret)
		return ret;
	codec_field(&c, advert->place.address);
	advert->place.key = codec_unsigned(&c, advert->place.key, sizeof(uint32_t));
	codec_field(&c, advert->bytes);
	return reading ? 0 : channel_write(pinger->channel, bytes, sizeof(bytes), fault);
}

static int advertise(struct pinger *pinger, size_t offset, struct fault *fault)
{
	struct advert advert = { region_remote(&pinger->region, offset), pinger->bytes };
	int ret = send_or_receive_advert(pinger, &advert, false, fault);

	return ret ? ret : send_or_receive_advert(pinger, &advert, true, fault);
}

int ping_send(struct pinger *pinger, int64_t number, const char **text, struct fault *fault)
{
	char *out = pinger->region.buffer.host, *back = out + pinger->bytes;
	size_t at = snprintf(out, pinger->bytes, "rdma-ping-%" PRId64 ": ", number);
	int ret;

	for (int64_t letter = number; at + 1 < pinger->bytes; letter++)
		out[at++] = (char)('A' + letter % LETTERS);
	out[pinger->bytes - 1] = '\0';
	memset(back, 0xff, pinger->bytes);
	ret = advertise(pinger, 0, fault);
	if (!ret)
		ret = advertise(pinger, pinger->bytes, fault);
	for (at = 0; !ret && at < pinger->bytes; at++) {
		if (out[at] != back[at]) {
			ret = fault_set(fault, STEP_COMPARE, 0, "wrong data at offset %zu", at);
			fault->offset = (int64_t)at;
		}
	}
	*text = back;
	return ret;
}

static int serve_advert(struct pinger *pinger, enum op op, struct advert *advert,
			struct fault *fault)
{
	struct qp_set *qp_set = &pinger->channel->cm_stream->qp_set;
	char *text = pinger->region.buffer.host;
	size_t bytes = op == OP_READ ? advert->bytes : MIN(strlen(text) + 1, advert->bytes);
	int ret;

	if (!advert->bytes || advert->bytes > pinger->bytes)
		return fault_of_peer(fault, 0,
				     "the client asked for %u bytes, but the maximum is %zu",
				     advert->bytes, pinger->bytes);
	ret = qp_set_execute(qp_set, 0,
			     (struct request){ op, region_local(&pinger->region, 0), advert->place,
					       bytes },
			     fault);
	text[advert->bytes] = '\0';
	return ret ? ret : send_or_receive_advert(pinger, advert, false, fault);
}

int ping_answer(struct pinger *pinger, const char **text, struct fault *fault)
{
	struct advert advert = { 0 };
	int ret = send_or_receive_advert(pinger, &advert, true, fault);

	if (ret == -ECONNRESET)
		return 0;
	if (!ret)
		ret = serve_advert(pinger, OP_READ, &advert, fault);
	if (!ret)
		ret = send_or_receive_advert(pinger, &advert, true, fault);
	if (!ret)
		ret = serve_advert(pinger, OP_WRITE, &advert, fault);
	*text = pinger->region.buffer.host;
	return ret ? ret : 1;
}
