// SPDX-License-Identifier: GPL-2.0
#include "model/snapshot/pseudonyms.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <sys/random.h>

#include "model/snapshot/public_words.h"

#define IP_BITS 128

struct pseudonyms pseudonyms_new(void)
{
	return (struct pseudonyms){ .words = json_object() };
}

void pseudonyms_free(struct pseudonyms *pseudonyms)
{
	json_decref(pseudonyms->words);
}

static int bit_at(const struct in6_addr *ip, int bit)
{
	return ip->s6_addr[bit / 8] >> (7 - bit % 8) & 1;
}

static void set_bit(struct in6_addr *ip, int bit, int value)
{
	ip->s6_addr[bit / 8] ^= (bit_at(ip, bit) ^ value) << (7 - bit % 8);
}

static int common_bits(const struct in6_addr *a, const struct in6_addr *b)
{
	int bits = 0;

	while (bits < IP_BITS && bit_at(a, bits) == bit_at(b, bits))
		bits++;
	return bits;
}

/* The leading bits that are kept: they show the kind of address, and little more. */
static int public_bits(const struct in6_addr *ip)
{
	if (ip_is_v4(ip))
		return ip_is_link_local(ip) ? 112 : 104;
	return ip_is_link_local(ip) ? 64 : 16;
}

/*
 * The pseudonym shares as long a prefix with that of the closest earlier address as the real
 * addresses do. The remaining bits are random.
 */
struct in6_addr pseudonymize_ip(struct pseudonyms *pseudonyms, const struct in6_addr *ip)
{
	struct in6_addr *shown = pool_new(struct in6_addr), *real = pool_new(struct in6_addr);
	int kept = public_bits(ip), shared = -1;
	const struct in6_addr *nearest = NULL;

	if (getrandom(shown, sizeof(*shown), 0) != sizeof(*shown))
		abort();
	for (size_t i = 0; i < pseudonyms->real.len; i++) {
		if (common_bits(ip, pseudonyms->real.at[i]) > shared) {
			shared = common_bits(ip, pseudonyms->real.at[i]);
			nearest = pseudonyms->shown.at[i];
		}
	}
	if (shared == IP_BITS)
		return *nearest;
	for (int bit = 0; bit <= shared; bit++)
		set_bit(shown, bit, bit_at(nearest, bit) ^ (bit == shared));
	for (int bit = 0; bit < kept; bit++)
		set_bit(shown, bit, bit_at(ip, bit));
	*real = *ip;
	list_add(&pseudonyms->real, real);
	list_add(&pseudonyms->shown, shown);
	return *shown;
}

static bool parse_ip(const char *text, struct in6_addr *ip)
{
	const char *address = text_copy(text, strcspn(text, "/")), *length = text + strlen(address);

	*ip = (struct in6_addr){ .s6_addr16[5] = 0xffff };
	return (!*length || text_matches(length, "/[0-9] /[0-9][0-9] /1[0-2][0-9]")) &&
	       (inet_pton(AF_INET, address, &ip->s6_addr[12]) == 1 ||
		inet_pton(AF_INET6, address, ip) == 1);
}

const char *pseudonymize_ip_text(struct pseudonyms *pseudonyms, const char *text)
{
	struct in6_addr ip;

	if (!parse_ip(text, &ip))
		return NULL;
	ip = pseudonymize_ip(pseudonyms, &ip);
	return fmt("%s%s", ip_text(&ip), strchrnul(text, '/'));
}

int64_t pseudonymize_lid(struct pseudonyms *pseudonyms, int64_t lid)
{
	size_t i = 0;

	if (!lid || lid == 0xffff)
		return lid;
	while (i < pseudonyms->lids.len && *pseudonyms->lids.at[i] != lid)
		i++;
	if (i == pseudonyms->lids.len)
		list_add(&pseudonyms->lids,
			 (int64_t *)memcpy(pool_new(int64_t), &lid, sizeof(lid)));
	return (int64_t)i + 1;
}

/* Whatever is not ASCII counts as a letter. */
static size_t word_length(const char *text)
{
	size_t len = 0;

	while (isalnum((unsigned char)text[len]) || !isascii(text[len]))
		len++;
	return len;
}

void pseudonyms_allow(struct pseudonyms *pseudonyms, const char *text)
{
	for (size_t len; text && *text; text += MAX(len, 1)) {
		len = word_length(text);
		if (len)
			json_object_set_new_nocheck(pseudonyms->words, text_copy(text, len),
						    json_true());
	}
}

static const char *pseudonymize_word(struct pseudonyms *pseudonyms, const char *word, bool is_user)
{
	/* A user name is replaced even if it is a common word or a number. */
	const char *key = is_user && (word_is_public(word) ||
				      json_is_true(json_object_get(pseudonyms->words, word))) ?
				  fmt("/home/%s", word) :
				  word;
	json_t *shown = json_object_get(pseudonyms->words, key);

	if (!shown) {
		shown = !is_user && word_is_public(word) ?
				json_true() :
				json_string(fmt("name%zu", ++pseudonyms->nr_replaced));
		json_object_set_new_nocheck(pseudonyms->words, key, shown);
	}
	return json_is_true(shown) ? word : json_string_value(shown);
}

const char *pseudonymize_words(struct pseudonyms *pseudonyms, const char *text)
{
	strings pieces = { 0 };
	const char *last = "";

	for (size_t len; *text; text += len) {
		const char *piece;
		bool is_word;

		len = word_length(text);
		is_word = len;
		while (!is_word && text[len] && !word_length(text + len))
			len++;
		piece = text_copy(text, len);
		list_add(&pieces,
			 is_word ? pseudonymize_word(pseudonyms, piece,
						     text_matches(last, "home users Users") &&
							     text[-1] == '/') :
				   piece);
		last = is_word ? piece : last;
	}
	return strings_join(&pieces, "");
}

bool has_pseudonym(const char *text)
{
	struct in6_addr ip;

	return text_matches(text, "*name[0-9]* *[[]*]*") || parse_ip(text, &ip);
}

const char *pseudonymize_paths(struct pseudonyms *pseudonyms, const char *text)
{
	strings pieces = { 0 };

	for (size_t len; *text; text += len) {
		const char *piece;

		/* A path may have blanks in it, so it reaches to the next punctuation. */
		len = MAX(strcspn(text, *text == '/' ? ":,;\"\n" : "=:,([ \t\"'`"), 1);
		piece = text_copy(text, len);
		list_add(&pieces, *piece == '/' ? pseudonymize_words(pseudonyms, piece) : piece);
	}
	return strings_join(&pieces, "");
}
