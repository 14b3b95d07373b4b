// SPDX-License-Identifier: GPL-2.0
#include "render/junit.h"

#include "render/xml.h"

struct junit_case *junit_add(junit_cases *cases, const char *group, const char *name,
			     enum outcome result, const char *message)
{
	struct junit_case *added = pool_new(struct junit_case);

	*added = (struct junit_case){ group, name, result, message };
	list_add(cases, added);
	return added;
}

static void write_case(FILE *out, const struct junit_case *one)
{
	/* An unknown outcome becomes an error, so that no CI server shows it as a pass. */
	static const char *const elements[] = {
		[OUTCOME_SKIP] = "skipped", [OUTCOME_FAIL] = "failure", [OUTCOME_UNKNOWN] = "error"
	};
	const char *message = one->message ? xml_text(one->message) : "";

	fprintf(out, "  <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">",
		xml_text(one->group), xml_text(one->name), one->seconds);
	if (one->result != OUTCOME_PASS)
		fprintf(out, "<%s message=\"%s\"/>", elements[one->result], message);
	else if (*message)
		fprintf(out, "<system-out>%s</system-out>", message);
	fputs("</testcase>\n", out);
}

void junit_write(FILE *out, const char *suite, const junit_cases *cases)
{
	size_t counts[NR_OUTCOMES] = { 0 };

	list_each(one, cases)
		counts[one->result]++;
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
		"skipped=\"%zu\">\n",
		xml_text(suite), cases->len, counts[OUTCOME_FAIL], counts[OUTCOME_UNKNOWN],
		counts[OUTCOME_SKIP]);
	list_each(one, cases)
		write_case(out, one);
	fputs("</testsuite>\n", out);
}
