// SPDX-License-Identifier: GPL-2.0
/* Takes the client name that nvidia-peermem wants, as the module of this name does. */
#define CLIENT_NAME "nv_mem"
#include "peer_client.c"
