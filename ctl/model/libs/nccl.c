// SPDX-License-Identifier: GPL-2.0
#include "model/libs/nccl.h"

#include <errno.h>

#include "util/units.h"

int64_t nccl_version(const struct nccl_config *config)
{
	return known(config->version) ? config->version.num : NCCL_ASSUMED;
}

const struct nccl_setting *nccl_get(const struct nccl_config *config, const char *name)
{
	list_each(setting, &config->settings)
		if (text_is(setting->name, name))
			return *setting->value ? setting : NULL;
	return NULL;
}

int64_t nccl_number(const struct nccl_config *config, const char *name, int64_t otherwise)
{
	const struct nccl_setting *setting = nccl_get(config, name);
	int64_t value;

	if (!setting)
		return otherwise;
	errno = 0;
	value = strtoll(setting->value, NULL, 0);
	return errno ? otherwise : value;
}

const char *nccl_intended_name(const char *written)
{
	strings words = text_split(written, " \t\xef\xbb\xbf");
	size_t first = words.len == 2 && text_is(words.at[0], "export");

	return words.len == first + 1 && text_is_name(words.at[first], "_") ? words.at[first] :
									      NULL;
}

const char *nccl_origin(const struct nccl_setting *setting)
{
	return setting->file ? fmt("%s:%d", setting->file, setting->line) : "the environment";
}

const char *nccl_setting_text(const struct nccl_setting *setting)
{
	return fmt("%s=%s (%s)", setting->name, setting->value, nccl_origin(setting));
}

const char *nccl_transport_name(enum nccl_transport transport)
{
	static const char *const names[] = { "unknown", "IB", "Socket", "none" };

	return names[transport];
}

struct fact nccl_version_parse(const char *text)
{
	strings parts = text_split(text_copy(text, strcspn(text, "+")), ".");
	int64_t number[3] = { 0 };

	for (size_t i = 0; i < MIN(parts.len, 3); i++)
		if (!number_parse(parts.at[i], 10, &number[i]) || number[i] < 0 || number[i] > 99)
			parts.len = 0;
	if (parts.len < 2 || parts.len > 4)
		return fact_error(-EBADMSG);
	return (struct fact){ FACT_KNOWN, .num = NCCL_VERSION(number[0], number[1], number[2]),
			      .text = text };
}
