// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "cmd/common.h"
#include "render/json/json.h"
#include "render/text.h"
#include "sys/process.h"
#include "util/units.h"
#include "xfer/wire/rping.h"

static struct {
	const char *address, *source;
	int64_t port, count, bytes, timeout_s;
	bool server, client, show, persistent, always;
} settings = { .port = 7174, .bytes = 64, .timeout_s = 10 };

static const struct option_spec options[] = {
	{ "server", 's', .help = "run as the server (the default without an address)",
	  .flag = &settings.server },
	{ "client", 'c', .help = "run as the client (the default with HOST)",
	  .flag = &settings.client },
	{ "address", 'a', "ADDRESS", "the server's address; on a server, the address to listen on",
	  .text = &settings.address },
	{ "source", 'I', "ADDRESS", "connect from this address", .text = &settings.source },
	{ "port", 'p', "N", "the rdma_cm port (default: 7174)", .number = &settings.port, .min = 1,
	  .max = 65535 },
	{ "count", 'C', "N", "pings to send (default: until Ctrl-C)", .number = &settings.count,
	  .max = INT32_MAX },
	{ "size", 'S', "BYTES", "bytes per ping, 26 to 65535 (default: 64)",
	  .size = &settings.bytes, .min = PING_BYTES_MIN, .max = PING_BYTES_MAX },
	{ "verbose", 'v', .help = "print each ping's data", .flag = &settings.show },
	{ "validate", 'V',
	  .help = "accepted for compatibility with rping; gdrctl always checks the data",
	  .flag = &settings.always },
	{ "self-qp", 'q',
	  .help = "accepted for compatibility with rping; gdrctl always creates its own queue pair",
	  .flag = &settings.always },
	{ "persistent", 'P', .help = "server: stay up for the next client",
	  .flag = &settings.persistent },
	{ "timeout", 0, "SECONDS", "give up on an unresponsive peer after this long (default: 10)",
	  .number = &settings.timeout_s, .min = 1, .max = 3600 },
	{ "json", .help = "print one JSON object", .common = COMMON_JSON },
	{ 0 },
};

static int exchange(const struct invocation *cli, struct channel *channel, struct run *run,
		    struct sample *pings)
{
	struct pinger pinger = { 0 };
	int ret = pinger_open(&pinger, channel, run->server ? PING_BYTES_MAX : settings.bytes,
			      &run->fault);
	int64_t start = clock_ns();

	while (!ret && !interrupted() &&
	       (run->server || !settings.count || pings->iterations < settings.count)) {
		struct pool_mark mark = pool_mark();
		const char *text;

		ret = run->server ? ping_answer(&pinger, &text, &run->fault) :
				    ping_send(&pinger, pings->iterations, &text, &run->fault);
		if (ret < 0 || (run->server && !ret))
			break;
		ret = 0;
		pings->iterations++;
		if (settings.show && !cli->json)
			printf("%sping data: %s\n", run->server ? "server " : "", text_safe(text));
		pool_release(mark);
	}
	pings->elapsed_ns = clock_ns() - start;
	pinger_close(&pinger);
	return ret;
}

static int ping_on(const struct invocation *cli, struct channel *channel, struct run *run)
{
	struct sample pings = { .message_bytes = run->server ? 0 : settings.bytes };
	struct in6_addr peer = sockaddr_ip(&channel->peer);
	struct evidence evidence = { .node = pool_new(struct node), .run = run };
	struct diagnosis *diagnosis;

	if (!run->failed) {
		run->peer = ip_text(&peer);
		run->local[0].port = channel->cm_stream->nic.port;
		snprintf(run->local[0].device, sizeof(run->local[0].device), "%s",
			 cm_device(&channel->cm_stream->cm));
		run->failed = exchange(cli, channel, run, &pings);
		run->verified_bytes = pings.iterations * pings.message_bytes;
	}
	channel_close(channel);
	if (run->failed)
		evidence.node =
			gather_evidence(cli, (struct needs){ .host_memory_only = true }).node;
	diagnosis = diagnose_transfers(&evidence);
	if (cli->json) {
		json_t *report = json_report();

		json_add_pings(report, run, &pings);
		json_add_findings(report, diagnosis);
		json_print(report);
	} else {
		print_pings(run, &pings);
		fflush(stdout);
		print_findings(stderr, diagnosis, true);
	}
	fflush(stdout);
	return run->failed ? EXIT_FAILED : EXIT_FINE;
}

static int serve(const struct invocation *cli, const struct channel_options *connection)
{
	struct listener listener;
	int status = EXIT_FINE;
	struct fault fault;

	if (listener_open(&listener, connection, OVER_CM, OVER_CM, &fault))
		die(EXIT_FAILED, "%s", fault_text(&fault));
	if (!cli->json)
		printf("Waiting for a client on rdma_cm port %d.\n", connection->port);
	fflush(stdout);
	do {
		struct pool_mark mark = pool_mark();
		struct run *run = pool_new(struct run);
		struct channel channel;
		int ret = listener_accept(&listener, &channel, &run->fault);

		if (ret == -EINTR)
			break;
		run->server = true;
		run->failed = ret;
		status = ping_on(cli, &channel, run);
		pool_release(mark);
	} while (settings.persistent && !interrupted());
	listener_close(&listener);
	return settings.persistent ? EXIT_FINE : status;
}

static int run_ping(const struct invocation *cli)
{
	const struct channel_options connection = {
		.host = cli->operands.len ? cli->operands.at[0] : settings.address,
		.source = settings.source,
		.port = (int)settings.port,
		.timeout_ns = settings.timeout_s * NS_PER_S,
	};
	bool client = settings.client || cli->operands.len ||
		      (settings.address && !settings.server);
	struct run *run = pool_new(struct run);
	struct channel channel;

	if (client && (settings.server || settings.persistent))
		die(EXIT_USAGE,
		    "cannot mix server options (-s, -P) with client options (-c, HOST)");
	if (client && (!connection.host || (cli->operands.len && settings.address)))
		die(EXIT_USAGE,
		    "a client needs the server's address, either as HOST or with -a, but not both");

	interrupt_catch();
	if (!client)
		return serve(cli, &connection);
	run->failed = channel_connect(&channel, &connection, OVER_CM, &run->fault);
	return ping_on(cli, &channel, run);
}

const struct command ping_command = {
	.name = "ping",
	.operands = "[HOST]",
	.summary = "check that two hosts can connect over RDMA, with rping's options",
	.description = "Connects through rdma_cm. The server reads the client's buffer and writes "
		       "it back, and the client compares it. Either end may be the standard rping. "
		       "HOST must be an address of the RDMA interface.",
	.example = "a$ gdrctl ping -s\n  b$ gdrctl ping -c -a 192.0.2.1 -C 3 -v",
	.options = { options },
	.max_operands = 1,
	.run = run_ping,
};
