// SPDX-License-Identifier: GPL-2.0
/*
 * A client that misbehaves towards a server on this machine's loopback.
 *   rubbish SEED COUNT    that many connections, each with a greeting and seeded nonsense
 *   rubbish stall         greets, and then says nothing until the server hangs up
 */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int greet(const char *hello)
{
	const struct sockaddr_in server = { AF_INET, htons(18515), { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (fd < 0 || connect(fd, (const struct sockaddr *)&server, sizeof(server)))
		exit(1);
	send(fd, hello, 16, MSG_NOSIGNAL);
	return fd;
}

static void await_hangup(int fd)
{
	char bytes[256];

	while (read(fd, bytes, sizeof(bytes)) > 0)
		;
	close(fd);
}

int main(int argc, char **argv)
{
	static const char hellos[][16] = { "6.06\0\0\0\0gdrctl1", "6.10", "GET / HTTP/1.1\r" };
	unsigned int seed = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;

	if (argc < 3)
		await_hangup(greet(hellos[0]));
	for (long i = 0; argc > 2 && i < strtol(argv[2], NULL, 10); i++) {
		/* A type, a length, and fields that are mostly small enough to pass for real. */
		uint32_t words[128] = { htonl(rand_r(&seed) % 4 ? 1 : rand_r(&seed) % 9),
					htonl(rand_r(&seed) % 505) };
		int fd = greet(hellos[i % 3]);

		for (size_t w = 3; w < 128; w += 2)
			words[w] = htonl(rand_r(&seed) % 16 ? 1 : rand_r(&seed));
		send(fd, words, rand_r(&seed) % 4 ? sizeof(words) : rand_r(&seed) % sizeof(words),
		     MSG_NOSIGNAL);
		shutdown(fd, SHUT_WR);
		await_hangup(fd);
	}
	return 0;
}
