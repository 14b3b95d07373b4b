// SPDX-License-Identifier: GPL-2.0
/* From the model to JSON. What is zero, empty or was never asked for is left out. */
#include <arpa/inet.h>

#include "model/json_text.h"
#include "model/snapshot/format.h"
#include "model/snapshot/redact.h"

/* Everywhere, @redaction is NULL to save the model as it is. */
static json_t *save_shape(struct redaction *redaction, const struct shape *shape,
			  const void *object);

static json_t *save_text(struct redaction *redaction, const struct field *field, const char *text)
{
	return json_text(redaction ? redact_field(redaction, field->flags, text) : text);
}

static json_t *save_texts(struct redaction *redaction, const struct field *field,
			  const strings *list)
{
	json_t *array = list->len ? json_array() : NULL;

	list_each(text, list)
		json_array_append_new(array, save_text(redaction, field, text));
	return array;
}

static json_t *save_fact(struct redaction *redaction, const struct field *field, struct fact fact)
{
	if (fact.state == FACT_UNSUPPORTED)
		return NULL;
	if (absent(fact))
		return json_null();
	if (!known(fact))
		return json_pack("{ss so*}", "state", fact_state_names[fact.state], "errno",
				 fact.err ? json_integer(fact.err) : NULL);
	if (redaction && field->flags & FIELD_LID)
		return json_integer(pseudonymize_lid(&redaction->pseudonyms, fact.num));
	/* Programs that store JSON numbers as doubles would round INT64_MAX. */
	if (fact.num == INT64_MAX)
		return json_pack("{ss}", "state", "unlimited");
	if (!fact.text)
		return json_integer(fact.num);
	if (!fact.num)
		return save_text(redaction, field, fact.text);
	return json_pack("{so sI}", "text", save_text(redaction, field, fact.text), "number",
			 (json_int_t)fact.num);
}

static int64_t int_at(const struct field *field, const void *at)
{
	if (field->bytes == sizeof(int8_t))
		return *(const int8_t *)at;
	return field->bytes == sizeof(int32_t) ? *(const int32_t *)at : *(const int64_t *)at;
}

static json_t *save_ip(struct redaction *redaction, const struct in6_addr *real)
{
	struct in6_addr ip = redaction ? pseudonymize_ip(&redaction->pseudonyms, real) : *real;
	char text[INET6_ADDRSTRLEN];

	return json_string(inet_ntop(AF_INET6, &ip, text, sizeof(text)));
}

static json_t *save_list(struct redaction *redaction, const struct shape *shape,
			 const any_list *list)
{
	json_t *array = list->len ? json_array() : NULL;

	for (size_t i = 0; i < list->len; i++)
		json_array_append_new(array, save_shape(redaction, shape, list->at[i]));
	return array;
}

static json_t *save_pointer(struct redaction *redaction, const struct field *field,
			    const void *target)
{
	const struct rdma_family *family = target;

	if (!target)
		return NULL;
	if (field->type == FIELD_TEXT)
		return save_text(redaction, field, target);
	if (field->type == FIELD_FAMILY)
		return json_string(family->pci_driver ? family->pci_driver : family->module);
	if (field->type == FIELD_FUNCTION)
		return json_string(((const struct pci_dev *)target)->bdf);
	if (field->type == FIELD_PORT)
		return save_text(redaction, field, ((const struct rdma_port *)target)->name);
	return save_shape(redaction, field->shape, target);
}

/* Returns NULL for a value that is left out. */
static json_t *save_value(struct redaction *redaction, const struct field *field, const void *at)
{
	switch (field->type) {
	case FIELD_BOOL:
		return *(const bool *)at ? json_true() : NULL;
	case FIELD_INT:
		return json_integer(int_at(field, at));
	case FIELD_REAL:
		return json_real(*(const double *)at);
	case FIELD_ENUM:
		return json_string(field->names[int_at(field, at)]);
	case FIELD_CHARS:
		return save_text(redaction, field, at);
	case FIELD_TEXTS:
		return save_texts(redaction, field, at);
	case FIELD_FACT:
	case FIELD_TEXT_FACT:
		return save_fact(redaction, field, *(const struct fact *)at);
	case FIELD_IP:
		return save_ip(redaction, at);
	case FIELD_ADDRESS:
		return json_string(pci_addr_text(*(const struct pci_addr *)at));
	case FIELD_LIST:
		return save_list(redaction, field->shape, at);
	case FIELD_OBJECT:
		return save_shape(redaction, field->shape, at);
	default:
		return save_pointer(redaction, field, *(const void *const *)at);
	}
}

static json_t *save_array(struct redaction *redaction, const struct field *field, const char *at)
{
	json_t *array = json_array();

	for (size_t i = 0; i < field->count; i++) {
		json_t *value = save_value(redaction, field, at + i * field->bytes);

		json_array_append_new(array,
				      value ? value : json_pack("{ss}", "state", "unsupported"));
	}
	return array;
}

static bool is_zero(const char *at, size_t bytes)
{
	return !*at && !memcmp(at, at + 1, bytes - 1);
}

static json_t *save_shape(struct redaction *redaction, const struct shape *shape,
			  const void *object)
{
	json_t *json = json_object();

	for (const struct field *field = shape->fields; field->key; field++) {
		const char *at = (const char *)object + field->offset;
		json_t *value;

		if (!(field->flags & FIELD_REQUIRED) &&
		    is_zero(at, field->bytes * MAX(field->count, 1)))
			continue;
		if (field->type == FIELD_KERNEL_LOG) {
			json_object_update_new(json, save_shape(redaction, kernel_log_shape(), at));
			continue;
		}
		value = field->count ? save_array(redaction, field, at) :
				       save_value(redaction, field, at);
		if (value)
			json_object_set_new(json, field->key, value);
	}
	return json;
}

static json_t *save_snapshot(struct redaction *redaction, const struct snapshot *snapshot)
{
	json_t *json = json_pack("{si ss si}", "schema", 1, "format", SNAPSHOT_FORMAT, "version",
				 SNAPSHOT_VERSION);

	json_object_update_new(json, save_shape(redaction, &snapshot_shape, snapshot));
	return json;
}

json_t *snapshot_to_json(const struct snapshot *snapshot)
{
	return save_snapshot(NULL, snapshot);
}

const char *snapshot_redact(const struct snapshot *snapshot, struct redactor *redactor,
			    struct snapshot **redacted)
{
	struct redaction redaction = redaction_start(redactor, &snapshot->node);
	json_t *json = save_snapshot(&redaction, snapshot);
	const char *problem;

	json_object_set_new(json, "redacted", json_true());
	problem = snapshot_from_json(json, redacted);
	json_decref(json);
	pseudonyms_free(&redaction.pseudonyms);
	return problem;
}
