// SPDX-License-Identifier: GPL-2.0
#define PEER_API_OTHER_RELEASE
#include "../peer_api.c"
