/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TESTS_MOCK_KMOD_PEER_API_H
#define TESTS_MOCK_KMOD_PEER_API_H

void *ib_register_peer_memory_client(const void *client, void *invalidate);

#endif
