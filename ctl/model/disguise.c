// SPDX-License-Identifier: GPL-2.0
#include "model/disguise.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <sys/random.h>

#include "model/public_words.h"

#define IP_BITS 128

struct disguise disguise_new(void)
{
	return (struct disguise){ .words = json_object() };
}

void disguise_free(struct disguise *disguise)
{
	json_decref(disguise->words);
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

/* These say what kind of address it is, and little more. */
static int public_bits(const struct in6_addr *ip)
{
	if (ip_is_v4(ip))
		return ip_is_link_local(ip) ? 112 : 104;
	return ip_is_link_local(ip) ? 64 : 16;
}

/* It follows the nearest earlier address to the bit where they part, and is random from there. */
struct in6_addr disguise_ip(struct disguise *disguise, const struct in6_addr *ip)
{
	struct in6_addr *shown = pool_new(struct in6_addr), *real = pool_new(struct in6_addr);
	int kept = public_bits(ip), shared = -1;
	const struct in6_addr *nearest = NULL;

	if (getrandom(shown, sizeof(*shown), 0) != sizeof(*shown))
		abort();
	for (size_t i = 0; i < disguise->real.len; i++) {
		if (common_bits(ip, disguise->real.at[i]) > shared) {
			shared = common_bits(ip, disguise->real.at[i]);
			nearest = disguise->shown.at[i];
		}
	}
	if (shared == IP_BITS)
		return *nearest;
	for (int bit = 0; bit <= shared; bit++)
		set_bit(shown, bit, bit_at(nearest, bit) ^ (bit == shared));
	for (int bit = 0; bit < kept; bit++)
		set_bit(shown, bit, bit_at(ip, bit));
	*real = *ip;
	list_add(&disguise->real, real);
	list_add(&disguise->shown, shown);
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

const char *disguise_ip_text(struct disguise *disguise, const char *text)
{
	struct in6_addr ip;

	if (!parse_ip(text, &ip))
		return NULL;
	ip = disguise_ip(disguise, &ip);
	return fmt("%s%s", ip_text(&ip), strchrnul(text, '/'));
}

int64_t disguise_lid(struct disguise *disguise, int64_t lid)
{
	size_t i = 0;

	if (!lid || lid == 0xffff)
		return lid;
	while (i < disguise->lids.len && *disguise->lids.at[i] != lid)
		i++;
	if (i == disguise->lids.len)
		list_add(&disguise->lids, (int64_t *)memcpy(pool_new(int64_t), &lid, sizeof(lid)));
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

void disguise_allow(struct disguise *disguise, const char *text)
{
	for (size_t len; text && *text; text += MAX(len, 1)) {
		len = word_length(text);
		if (len)
			json_object_set_new_nocheck(disguise->words, text_copy(text, len),
						    json_true());
	}
}

static const char *disguise_word(struct disguise *disguise, const char *word, bool is_user)
{
	/* A user's name goes even if it is a common word or a number. */
	const char *key = is_user && (word_is_public(word) ||
				      json_is_true(json_object_get(disguise->words, word))) ?
				  fmt("/home/%s", word) :
				  word;
	json_t *shown = json_object_get(disguise->words, key);

	if (!shown) {
		shown = !is_user && word_is_public(word) ?
				json_true() :
				json_string(fmt("name%zu", ++disguise->nr_replaced));
		json_object_set_new_nocheck(disguise->words, key, shown);
	}
	return json_is_true(shown) ? word : json_string_value(shown);
}

const char *disguise_words(struct disguise *disguise, const char *text)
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
		list_add(&pieces, is_word ? disguise_word(disguise, piece,
							  text_matches(last, "home users Users") &&
								  text[-1] == '/') :
					    piece);
		last = is_word ? piece : last;
	}
	return strings_join(&pieces, "");
}

bool has_stand_in(const char *text)
{
	struct in6_addr ip;

	return text_matches(text, "*name[0-9]* *[[]*]*") || parse_ip(text, &ip);
}

const char *disguise_paths(struct disguise *disguise, const char *text)
{
	strings pieces = { 0 };

	for (size_t len; *text; text += len) {
		const char *piece;

		/* A path may have blanks in it, so it reaches to the next punctuation. */
		len = MAX(strcspn(text, *text == '/' ? ":,;\"\n" : "=:,([ \t\"'`"), 1);
		piece = text_copy(text, len);
		list_add(&pieces, *piece == '/' ? disguise_words(disguise, piece) : piece);
	}
	return strings_join(&pieces, "");
}
