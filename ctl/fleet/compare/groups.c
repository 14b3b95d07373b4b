// SPDX-License-Identifier: GPL-2.0
#include "fleet/compare/groups.h"

#include <search.h>

#include "fleet/compare/properties.h"
#include "util/hostlist.h"

struct key {
	const char *text; /* first, for the search tree: flags, subject and attribute */
	LIST(struct variant) variants;
	struct variant *usual, *lack;
	const struct profile *last_seen;
	bool tied; /* no value is the commonest, so the usual one's hosts are named too */
};

struct variant {
	const char *line; /* first, likewise */
	const char *value;
	struct key *key;
	struct variant *next; /* what followed it last time */
	size_t count;
	strings hosts; /* of a minority */
};

struct profile {
	struct variant **variants;
	size_t len;
	strings hosts;
};

static int compare_first(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_profiles(const void *one, const void *other)
{
	const struct profile *a = one, *b = other;

	if (a->len != b->len)
		return a->len < b->len ? -1 : 1;
	return memcmp(a->variants, b->variants, a->len * sizeof(void *));
}

static struct variant *add_variant(struct key *key, const char *value)
{
	struct variant *variant = pool_new(struct variant);

	*variant = (struct variant){ .value = value, .key = key };
	list_add(&key->variants, variant);
	return variant;
}

static struct variant *intern(struct grouping *grouping, const char *line)
{
	void **found = tfind(&line, &grouping->variants, compare_first);
	const char *value = strrchr(line, '\t'), *text;
	struct variant *variant;
	struct key *key;

	if (found)
		return *found;
	text = text_copy(line, value - line);
	found = tfind(&text, &grouping->keys, compare_first);
	key = found ? *found : pool_new(struct key);
	if (!found) {
		key->text = text;
		must(tsearch(key, &grouping->keys, compare_first));
		list_add(&grouping->all_keys, key);
	}
	variant = add_variant(key, fmt("%s", value + 1));
	variant->line = fmt("%s", line);
	must(tsearch(variant, &grouping->variants, compare_first));
	return variant;
}

struct profile *grouping_profile(struct grouping *grouping, char *properties)
{
	struct variant **guess = &grouping->first;
	struct profile sought = { 0 }, *profile, **found;
	size_t lines = 1;

	for (const char *at = properties; (at = strchr(at, '\n')); at++)
		lines++;
	sought.variants = must_malloc(lines * sizeof(void *));
	for (char *line; (line = strsep(&properties, "\n")); guess = &(*guess)->next) {
		if (!*guess || strcmp((*guess)->line, line) != 0)
			*guess = intern(grouping, line);
		sought.variants[sought.len++] = *guess;
	}
	found = tfind(&sought, &grouping->known, compare_profiles);
	profile = found ? *found : pool_new(struct profile);
	if (!found) {
		*profile = (struct profile){ memcpy(pool_alloc(lines * sizeof(void *)),
						    sought.variants, lines * sizeof(void *)),
					     lines };
		must(tsearch(profile, &grouping->known, compare_profiles));
		list_add(&grouping->profiles, profile);
	}
	free(sought.variants);
	return profile;
}

void grouping_count(struct profile *profile, const char *host)
{
	list_add(&profile->hosts, host);
}

static int flags_of(const struct key *key)
{
	return *key->text - '0';
}

static void find_usual(struct key *key, size_t nr_nodes)
{
	size_t having = 0;

	list_each(variant, &key->variants)
		having += variant->count;
	if (having < nr_nodes && flags_of(key) & (PROPERTY_DEVICE | PROPERTY_SETTING)) {
		key->lack = add_variant(key, flags_of(key) & PROPERTY_DEVICE ? "missing" : "unset");
		key->lack->count = nr_nodes - having;
	}
	list_each(variant, &key->variants)
		if (!key->usual || variant->count > key->usual->count)
			key->usual = variant;
	list_each(variant, &key->variants)
		key->tied |= variant != key->usual && variant->count == key->usual->count;
}

static void join(struct variant *variant, const struct profile *profile)
{
	list_each(host, &profile->hosts)
		list_add(&variant->hosts, host);
}

static void find_minorities(struct grouping *grouping, size_t nr_nodes)
{
	LIST(struct key) expected = { 0 };

	list_each(key, &grouping->all_keys) {
		find_usual(key, nr_nodes);
		if (key->lack && (key->lack != key->usual || key->tied))
			list_add(&expected, key);
	}
	list_each(profile, &grouping->profiles) {
		for (size_t i = 0; i < profile->len; i++) {
			struct variant *variant = profile->variants[i];

			variant->key->last_seen = profile;
			if (variant != variant->key->usual || variant->key->tied)
				join(variant, profile);
		}
		list_each(key, &expected)
			if (key->last_seen != profile)
				join(key->lack, profile);
	}
}

struct told {
	const char *story; /* first, for the search tree: all of a difference but its subjects */
	struct difference *difference;
};

/* The same nodes differing in the same way on eight NICs is one difference. */
static void tell(struct fleet_comparison *c, void **stories, const struct key *key,
		 struct variant *variant, size_t values)
{
	strings parts = text_split(key->text, "\t");
	const char *subject = parts.len > 2 ? parts.at[1] : "",
		   *attribute = parts.at[parts.len - 1];
	struct told *told = pool_new(struct told), **found;
	struct difference *difference;

	strings_sort(&variant->hosts);
	told->story = fmt("%d\t%s\t%s\t%s\t%s\t%s", flags_of(key), attribute, variant->value,
			  key->usual->value, hostlist_fold(&key->usual->hosts),
			  hostlist_fold(&variant->hosts));
	found = tfind(told, stories, compare_first);
	if (!found) {
		told->difference = pool_new(struct difference);
		*told->difference = (struct difference){
			variant->hosts,
			.attribute = attribute,
			.value = variant->value,
			.usual = key->usual->value,
			.nr_usual = key->usual->count,
			.usual_hosts = key->usual->hosts,
			.only_two = values == 2,
			.conflict = flags_of(key) & PROPERTY_CONFLICT &&
				    !text_ends(variant->value, PROPERTY_UNKNOWN) &&
				    !text_ends(key->usual->value, PROPERTY_UNKNOWN),
		};
		must(tsearch(told, stories, compare_first));
		list_add(&c->differences, told->difference);
	}
	difference = (found ? *found : told)->difference;
	difference->only_two &= values == 2 && difference->nr_usual == key->usual->count;
	difference->nr_usual = MIN(difference->nr_usual, key->usual->count);
	list_add(&difference->subjects, subject);
}

static int compare_hosts(const strings *a, const strings *b)
{
	return a->len != b->len ? (a->len < b->len ? -1 : 1) : strverscmp(a->at[0], b->at[0]);
}

static int compare_differences(const void *one, const void *other)
{
	const struct difference *a = *(struct difference *const *)one,
				*b = *(struct difference *const *)other;
	int order = a->conflict != b->conflict ? b->conflict - a->conflict :
						 compare_hosts(&a->hosts, &b->hosts);

	order = order ? order : strverscmp(a->subjects.at[0], b->subjects.at[0]);
	return order ? order : strcmp(a->attribute, b->attribute);
}

static int compare_groups(const void *one, const void *other)
{
	const strings *a = &(*(struct node_group *const *)one)->hosts,
		      *b = &(*(struct node_group *const *)other)->hosts;

	return a->len != b->len ? compare_hosts(b, a) : compare_hosts(a, b);
}

static void keep(void *item)
{
}

void grouping_conclude(struct grouping *grouping, struct fleet_comparison *c)
{
	void *stories = NULL;

	list_each(profile, &grouping->profiles) {
		struct node_group *group = pool_new(struct node_group);

		for (size_t i = 0; i < profile->len; i++)
			profile->variants[i]->count += profile->hosts.len;
		strings_sort(&profile->hosts);
		group->hosts = profile->hosts;
		c->nr_nodes += profile->hosts.len;
		if (profile->hosts.len)
			list_add(&c->groups, group);
	}
	find_minorities(grouping, c->nr_nodes);
	list_each(key, &grouping->all_keys) {
		size_t values = 0;

		list_each(variant, &key->variants)
			values += !!variant->count;
		list_each(variant, &key->variants)
			if (variant->hosts.len && variant != key->usual)
				tell(c, &stories, key, variant, values);
	}
	list_sort(&c->groups, compare_groups);
	list_sort(&c->differences, compare_differences);
	tdestroy(stories, keep);
	tdestroy(grouping->keys, keep);
	tdestroy(grouping->variants, keep);
	tdestroy(grouping->known, keep);
}
