// SPDX-License-Identifier: GPL-2.0
/*
 * The course of a run with a stock ib_write_bw or ib_read_bw. In every exchange the client writes,
 * and then the server answers in kind. Options are not exchanged: both ends must be given the same.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "sys/process.h"
#include "util/units.h"
#include "xfer/steps.h"
#include "xfer/wire/codec.h"

#define KEY_TEXT_BYTES 59
#define KEY_TEXT_GID_BYTES 108
#define KEY_BINARY_BYTES 56
#define CYCLE_BYTES 4096
#define CYCLE_BYTES_MAX (1024 * 1024)
#define CACHE_LINE 64
#define LOOK_MS 100
/* What management packets might add to a port's counters within a time limit. */
#define CHATTER_BYTES 65536

struct stock {
	struct session *s;
	struct fault *fault;
	bool with_gid; /* which of the two text forms a key has */
};

static int swap(struct stock *stock, void *data, size_t bytes)
{
	struct channel *channel = stock->s->channel;
	char own[sizeof(uint64_t)];
	int ret = 0;

	memcpy(own, data, bytes);
	if (!stock->s->run->server)
		ret = channel_write(channel, own, bytes, stock->fault);
	if (!ret)
		ret = channel_read(channel, data, bytes, stock->fault);
	return ret || !stock->s->run->server ? ret :
					       channel_write(channel, own, bytes, stock->fault);
}

static int swap_basics(struct stock *stock)
{
	struct run *run = stock->s->run;
	uint32_t cycle = htobe32(CYCLE_BYTES), line = htobe32(CACHE_LINE);
	char mtu[2] = { (char)('0' + __builtin_ctzll(run_mtu_bytes(run, 0) / 128)) };
	int ret = swap(stock, &cycle, sizeof(cycle));

	if (!ret)
		ret = swap(stock, &line, sizeof(line));
	if (!ret)
		ret = swap(stock, mtu, sizeof(mtu));
	if (ret)
		return ret;
	if (be32toh(cycle) > CYCLE_BYTES_MAX || mtu[0] < '0' + IBV_MTU_256 ||
	    mtu[0] > '0' + IBV_MTU_4096)
		return fault_of_peer(stock->fault, 0,
				     "the peer sent rubbish for its page size or MTU");
	stock->s->least_slot_bytes = MAX(be32toh(cycle), CYCLE_BYTES);
	run->remote[0].mtu_bytes = 128 << (mtu[0] - '0');
	return 0;
}

/* With -R a key is perftest's own struct, with its numbers big-endian. */
static void code_binary_key(struct codec *c, struct qp_key *key)
{
	key->qp.lid = codec_unsigned(c, key->qp.lid, 4);
	key->qp.reads = codec_unsigned(c, key->qp.reads, 4);
	codec_field(c, key->qp.qpn);
	codec_field(c, key->qp.psn);
	codec_field(c, key->place.key);
	codec_unsigned(c, 0, 4);
	codec_field(c, key->place.address);
	codec_bytes(c, &key->qp.gid, sizeof(key->qp.gid));
}

static int write_key(struct stock *stock, struct qp_key key)
{
	char text[KEY_TEXT_GID_BYTES + 1] = "", *end = text;

	if (stock->s->channel->cm_stream) {
		code_binary_key(&(struct codec){ (uint8_t *)text, KEY_BINARY_BYTES }, &key);
		return channel_write(stock->s->channel, text, KEY_BINARY_BYTES, stock->fault);
	}
	end += sprintf(end, "%04x:%04x:%06x:%06x:%08x:%016" PRIx64 ":", key.qp.lid, key.qp.reads,
		       key.qp.qpn & 0xffffff, key.qp.psn & 0xffffff, key.place.key,
		       key.place.address);
	for (size_t i = 0; stock->with_gid && i < sizeof(key.qp.gid); i++)
		end += sprintf(end, "%02x:", key.qp.gid.s6_addr[i]);
	strcpy(end, stock->with_gid ? "00000000:" : "00000000");
	return channel_write(stock->s->channel, text,
			     stock->with_gid ? KEY_TEXT_GID_BYTES : KEY_TEXT_BYTES, stock->fault);
}

static bool parse_key(const char *text, bool with_gid, struct qp_key *key)
{
	uint64_t fields[6 + sizeof(key->qp.gid)] = { 0 };

	for (size_t i = 0; i < (with_gid ? ARRAY_SIZE(fields) : 6); i++) {
		char *end;

		fields[i] = strtoull(text, &end, 16);
		if (end == text || *end != ':')
			return false;
		text = end + 1;
	}
	*key = (struct qp_key){
		.qp = { .lid = fields[0],
			.reads = MIN(fields[1], UINT8_MAX),
			.qpn = fields[2],
			.psn = fields[3] },
		.place = { .key = fields[4], .address = fields[5] },
	};
	for (size_t i = 0; i < sizeof(key->qp.gid); i++)
		key->qp.gid.s6_addr[i] = fields[6 + i];
	/* An empty InfiniBand slot still shows the subnet's prefix. */
	if (!key->qp.gid.s6_addr32[2] && !key->qp.gid.s6_addr32[3])
		key->qp.gid = in6addr_any;
	return true;
}

/* The short form ends in NUL where the long one goes on, so a server can follow its client. */
static int read_key(struct stock *stock, struct qp_key *key)
{
	struct channel *channel = stock->s->channel;
	char text[KEY_TEXT_GID_BYTES + 1] = "";
	int ret = channel_read(channel, text,
			       channel->cm_stream ? KEY_BINARY_BYTES : KEY_TEXT_BYTES,
			       stock->fault);

	if (!ret && channel->cm_stream)
		code_binary_key(
			&(struct codec){ (uint8_t *)text, KEY_BINARY_BYTES, .reading = true }, key);
	if (ret || channel->cm_stream)
		return ret;
	stock->with_gid = text[KEY_TEXT_BYTES - 1];
	if (stock->with_gid)
		ret = channel_read(channel, text + KEY_TEXT_BYTES,
				   KEY_TEXT_GID_BYTES - KEY_TEXT_BYTES, stock->fault);
	if (!ret && !parse_key(text, stock->with_gid, key))
		return fault_of_peer(stock->fault, 0,
				     "the peer sent rubbish for a queue pair's address; were both "
				     "ends given the same test and options?");
	return ret;
}

static int swap_key(struct stock *stock, int qp, struct qp_key *theirs)
{
	struct qp_key own = rail_key(&stock->s->rails[0], qp);
	int ret = stock->s->run->server ? read_key(stock, theirs) : write_key(stock, own);

	if (ret)
		return ret;
	return stock->s->run->server ? write_key(stock, own) : read_key(stock, theirs);
}

static int swap_all_keys(struct stock *stock)
{
	struct rail *rail = &stock->s->rails[0];
	int ret = 0;

	for (int qp = 0; !ret && qp < rail->spec->nr_qps; qp++)
		ret = swap_key(stock, qp, &rail->remote[qp]);
	return ret;
}

/* perftest's barrier is one more swap of the first key. */
static int barrier(struct stock *stock)
{
	struct qp_key ignored = { 0 };

	return swap_key(stock, 0, &ignored);
}

/* It is silent while it measures, for however long; only the port's counters show that it lives. */
static int await_measurement(struct stock *stock)
{
	struct session *s = stock->s;
	int64_t seen = s->hooks->traffic(s->rails[0].setup.port);
	int64_t deadline = clock_ns() + s->channel->timeout_ns +
			   s->run->spec.duration_ms * NS_PER_MS;

	while (!channel_wait(s->channel, CHANNEL_DATA | CHANNEL_HUNG_UP, -1, LOOK_MS)) {
		int64_t traffic = s->hooks->traffic(s->rails[0].setup.port);

		if (interrupted())
			return fault_of_peer(stock->fault, 0,
					     "interrupted; only a stock client knows what it had "
					     "measured");
		if (traffic - seen > CHATTER_BYTES) {
			deadline = MAX(deadline, clock_ns() + s->channel->timeout_ns);
			seen = traffic;
		}
		if (clock_ns() > deadline)
			return channel_silent(s->channel, stock->fault);
	}
	return 0;
}

static int swap_real(struct stock *stock, double *value)
{
	union {
		double real;
		uint64_t bits;
	} word = { *value };
	int ret;

	word.bits = htobe64(word.bits);
	ret = swap(stock, &word.bits, sizeof(word.bits));
	word.bits = be64toh(word.bits);
	*value = isfinite(word.real) && word.real > 0 ? word.real : 0;
	return ret;
}

/* Gives the peer our result, and adds its own to @sample. */
static int swap_reports(struct stock *stock, struct sample *sample)
{
	double unit = (double)sample->message_bytes *
		      (stock->s->limits->gbits ? 8 / 1e9 : 1.0 / MIB);
	double peak = sample->peak_messages_per_s * unit, average = sample->messages_per_s * unit;
	uint64_t size = htobe64(sample->message_bytes), iterations = htobe64(sample->iterations);
	double mpps = sample->messages_per_s / 1e6;
	int ret;

	if ((ret = swap(stock, &size, sizeof(size))) ||
	    (ret = swap(stock, &iterations, sizeof(iterations))) ||
	    (ret = swap_real(stock, &peak)) || (ret = swap_real(stock, &average)) ||
	    (ret = swap_real(stock, &mpps)))
		return ret;
	/* A stock server that measured nothing sends whatever was on its stack. */
	if (!rail_responds(&stock->s->rails[0]))
		return 0;
	if (!rail_initiates(&stock->s->rails[0])) {
		sample->message_bytes = (int64_t)MIN(be64toh(size), (uint64_t)MESSAGE_BYTES_MAX);
		sample->iterations = (int64_t)MIN(be64toh(iterations), (uint64_t)INT64_MAX);
	}
	/* Its bandwidths are in a unit that only it knows, but their ratio and its message rate are
	 * not. */
	mpps = MIN(mpps, 1e6);
	sample->messages_per_s += mpps * 1e6;
	sample->rail_messages_per_s[0] += mpps * 1e6;
	sample->peak_messages_per_s += average > 0 ? MIN(peak / average, 1e6) * mpps * 1e6 : 0;
	sample->moved_bytes = 0;
	return 0;
}

static int connect_rail(struct stock *stock)
{
	struct session *s = stock->s;
	struct endpoint *remote = &s->run->remote[0];
	int ret = 0;

	if (s->run->spec.use_cm && !(ret = barrier(stock)) && !(ret = session_connect_cm(s)))
		ret = barrier(stock);
	if (!ret)
		ret = swap_all_keys(stock);
	if (ret)
		return ret;
	remote->lid = s->rails[0].remote[0].qp.lid;
	remote->gid = s->rails[0].remote[0].qp.gid;
	if (!s->run->spec.use_cm && !(ret = s->hooks->agree(s->run)))
		ret = session_step(s, rail_connect);
	if (!ret)
		ret = swap_all_keys(stock);
	return ret ? ret : barrier(stock);
}

static int measure_both_ways(struct stock *stock)
{
	const struct run_spec *spec = &stock->s->run->spec;
	struct sample *sample;
	int ret = barrier(stock);

	if (!ret)
		ret = session_timed_step(stock->s, rail_bandwidth);
	if (!ret && stock->s->run->interrupted) {
		session_add_sample(stock->s, session_sample(stock->s));
		return fault_of_peer(stock->fault, 0,
				     "interrupted while the stock peer was measuring; the row has "
				     "this end's direction only");
	}
	/* A stock server answers only when spoken to, which swap_reports() then waits for. */
	if (!ret && stock->s->run->server)
		ret = await_measurement(stock);
	if (!ret && spec->first_bytes != spec->last_bytes)
		ret = barrier(stock);
	if (ret)
		return ret;
	sample = session_sample(stock->s);
	ret = swap_reports(stock, sample);
	if (!ret)
		session_add_sample(stock->s, sample);
	return ret;
}

static int measure(struct stock *stock)
{
	struct session *s = stock->s;
	const struct run_spec *spec = &s->run->spec;
	struct sample *last = pool_new(struct sample);
	int ret = 0;

	for (int64_t bytes = spec->first_bytes; !ret && bytes <= spec->last_bytes; bytes *= 2) {
		session_set_size(s, bytes);
		if (spec->bidirectional) {
			ret = measure_both_ways(stock);
		} else if (!s->run->server && !s->run->interrupted &&
			   !(ret = session_timed_step(s, rail_bandwidth))) {
			last = session_sample(s);
			session_add_sample(s, last);
		}
	}
	if (ret || spec->bidirectional)
		return ret;
	if (s->run->server)
		ret = await_measurement(stock);
	if (!ret && !(ret = barrier(stock)))
		ret = swap_reports(stock, last);
	if (!ret && s->run->server)
		session_add_sample(s, last);
	return ret;
}

int perftest_run(struct session *s)
{
	struct run *run = s->run;
	struct stock stock = { s, &run->fault };
	int ret;

	if (run->spec.latency || run->spec.op == OP_SEND || run->spec.verify == VERIFY_DURING)
		return fault_of_peer(&run->fault, 0,
				     "the peer is perftest %s, with which only bw write and bw "
				     "read work, unverified; run gdrctl there",
				     run->stock_version);
	run->nr_rails = run->server;
	run->remote[0].gid_index = -1;
	ret = session_open_rails(s);
	if (!ret && run->nr_rails > 1)
		return fault_of_peer(&run->fault, 0,
				     "the peer is perftest %s, which serves one device",
				     run->stock_version);
	stock.with_gid = s->rails[0].setup.gid || s->rails[0].setup.gid_asked;
	if (ret || (ret = swap_basics(&stock)) || (ret = session_build_rails(s)) ||
	    (ret = connect_rail(&stock)))
		return ret;
	if (!run->server && (ret = session_step(s, rail_probe_stock)))
		return ret;
	session_started(s);
	ret = measure(&stock);
	return ret ? ret : barrier(&stock);
}
