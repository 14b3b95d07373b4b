// SPDX-License-Identifier: GPL-2.0
#include "render/gdrcopy.h"

#include "render/json/json.h"
#include "render/notes.h"
#include "render/terminal.h"
#include "util/units.h"

static const char *detail(const struct gdrcopy_result *result)
{
	if (result->outcome == OUTCOME_PASS)
		return fmt("pinned, mapped and copied %s each way",
			   size_text(result->verified_bytes));
	return result->step ? fmt("%s: %s", result->step, result->reason) : result->reason;
}

strings gdrcopy_lines(const gdrcopy_results *list)
{
	strings lines = { 0 };
	notes grouped = { 0 };

	list_each(result, list)
		notes_add(&grouped,
			  result->outcome == OUTCOME_FAIL ? "FAIL" : outcome_name(result->outcome),
			  result->gpu->pci->label, detail(result));
	list_each(note, &grouped)
		list_add(&lines, fmt("%s on %s: %s", note->label,
				     strings_join(&note->subjects, ", "), note->text));
	return lines;
}

void print_gdrcopy(const gdrcopy_results *list)
{
	strings lines = gdrcopy_lines(list);

	if (lines.len)
		puts("\ngdrcopy (uses no NIC, and does not affect the verdicts):");
	list_each(line, &lines)
		print_wrapped(stdout, "", 2, line);
}

void json_add_gdrcopy(json_t *report, const gdrcopy_results *list)
{
	json_t *array = json_array();

	list_each(result, list) {
		json_t *object = json_pack("{ss ss sI}", "gpu", result->gpu->pci->bdf, "result",
					   outcome_name(result->outcome), "verified_bytes",
					   (json_int_t)result->verified_bytes);

		if (result->reason)
			json_object_set_new(object, "reason", json_text(result->reason));
		if (result->step)
			json_object_set_new(object, "step", json_string(result->step));
		json_array_append_new(array, object);
	}
	json_object_set_new(report, "gdrcopy", array);
}
