/* SPDX-License-Identifier: GPL-2.0 */
/* Pseudonyms for addresses and names. Equal values stay equal, so that findings do not change. */
#ifndef MODEL_SNAPSHOT_PSEUDONYMS_H
#define MODEL_SNAPSHOT_PSEUDONYMS_H

#include <jansson.h>

#include "model/rdma.h"

struct pseudonyms {
	LIST(struct in6_addr) real, shown;
	LIST(int64_t) lids;
	json_t *words; /* maps each word seen so far to what is shown for it */
	size_t nr_replaced;
};

struct pseudonyms pseudonyms_new(void);
void pseudonyms_free(struct pseudonyms *pseudonyms);

/* Addresses that shared a prefix still do, and each keeps its kind. */
struct in6_addr pseudonymize_ip(struct pseudonyms *pseudonyms, const struct in6_addr *ip);
/* The same for "192.0.2.1" or "192.0.2.0/24". NULL if @text is not an address or a subnet. */
const char *pseudonymize_ip_text(struct pseudonyms *pseudonyms, const char *text);
/* Keeps 0 and the default 0xffff. Equal LIDs stay equal. */
int64_t pseudonymize_lid(struct pseudonyms *pseudonyms, int64_t lid);

/* Lets the words of @text stay from now on, because the output shows them anyway. */
void pseudonyms_allow(struct pseudonyms *pseudonyms, const char *text);
/* Replaces each word that is not public: "/lustre/acme/lib" becomes "/lustre/name1/lib". */
const char *pseudonymize_words(struct pseudonyms *pseudonyms, const char *text);
/* The same, but only in the absolute paths that @text has. */
const char *pseudonymize_paths(struct pseudonyms *pseudonyms, const char *text);
/*
 * Whether text from a redacted snapshot has a pseudonym. Pseudonyms from two snapshots cannot be
 * compared.
 */
bool has_pseudonym(const char *text);

#endif
