/* SPDX-License-Identifier: GPL-2.0 */
/* Takes what identifies a site or a person out of text. */
#ifndef UTIL_REDACT_H
#define UTIL_REDACT_H

#include "util/text.h"

/* Addresses, GUIDs and the like are found by pattern; names have to be listed. */
struct redactor {
	strings hosts, serials, others;
	strings versions; /* kept, although they may look like an IPv4 address */
	bool paths; /* also redact absolute paths */
	/* So that the same value gets the same number: a hash table, and a count of each kind. */
	LIST(struct replacement) seen[256];
	size_t nr_guids, nr_addresses, nr_serials;
};

/* "10.0.0.1 on gpu7" becomes "[address-1] on [host]". If either argument is NULL, returns @text. */
const char *redact(struct redactor *redactor, const char *text);

#endif
