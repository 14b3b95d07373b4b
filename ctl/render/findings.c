// SPDX-License-Identifier: GPL-2.0
/* Findings and verdicts as text. */
#include "render/terminal.h"
#include "render/text.h"

#define INDENT 9
#define VERDICT_INDENT 11
#define BRIEF_LINES 4
#define BRIEF_CAUSES 4
#define BRIEF_SUBJECTS 8

enum colour severity_colour(enum severity severity)
{
	static const enum colour colours[] = { COLOUR_NONE, COLOUR_WARN, COLOUR_WARN, COLOUR_BAD };

	return colours[severity];
}

const char *silenced_text(const struct diagnosis *diagnosis)
{
	const strings *ids = &diagnosis->silenced;

	return fmt("%s silenced: %s", text_count(ids->len, "finding"), strings_join(ids, ", "));
}

static void print_fix(FILE *out, const char *label, const char *advice, const strings *commands,
		      const char *caveat)
{
	if (advice)
		print_wrapped(out, label, INDENT, advice);
	list_each(command, commands)
		fprintf(out, "%*s  %s\n", INDENT, "", text_safe(command));
	if (caveat)
		print_wrapped(out, "", INDENT, caveat);
}

static void print_causes(FILE *out, const struct finding *f, bool verbose)
{
	size_t shown = verbose ? f->causes.len : MIN(finding_open_causes(f), BRIEF_CAUSES),
	       ruled_out = 0;

	for (size_t i = 0; i < shown; i++) {
		const struct suspect *cause = f->causes.at[i];

		print_wrapped(out, "  cause:", INDENT, suspect_text(cause));
		if (cause->likelihood != RULED_OUT)
			print_fix(out, "  fix:", cause->advice, &cause->commands, cause->caveat);
	}
	list_each(cause, &f->causes)
		ruled_out += cause->likelihood == RULED_OUT;
	if (shown < f->causes.len)
		print_wrapped(out, "  more:", INDENT,
			      fmt("-v shows %s%s", text_count(f->causes.len - shown, "other cause"),
				  ruled_out ? fmt(", %zu of them ruled out", ruled_out) : ""));
}

static void print_finding(FILE *out, const struct finding *f, bool verbose)
{
	size_t shown = verbose ? f->evidence.len : MIN(f->evidence.len, BRIEF_LINES);
	const char *name = severity_name(f->severity);
	bool brief = f->severity == SEV_INFO && !verbose && !f->in_full;

	fprintf(out, "%s%*s", out == stdout ? colourize(severity_colour(f->severity), name) : name,
		INDENT - (int)strlen(name), "");
	print_continued(
		out, INDENT, INDENT,
		fmt("%s: %s%s", f->id, f->summary,
		    brief && f->subjects.len ? fmt(" (%s)", strings_brief(&f->subjects, 2)) : ""));
	if (brief)
		return;
	if (f->subjects.len > 1)
		print_wrapped(out, "  on:", INDENT,
			      strings_brief(&f->subjects, verbose ? SIZE_MAX : BRIEF_SUBJECTS));
	for (size_t i = 0; i < shown; i++)
		print_wrapped(out, i ? "" : "  seen:", INDENT, f->evidence.at[i]);
	if (shown < f->evidence.len)
		print_wrapped(out, "", INDENT,
			      fmt("and %zu more; -v shows all", f->evidence.len - shown));
	print_causes(out, f, verbose);
	print_fix(out, f->causes.len ? "  next:" : "  fix:", f->advice, &f->commands, f->caveat);
}

void print_findings(FILE *out, const struct diagnosis *diagnosis, bool verbose)
{
	list_each(f, &diagnosis->findings)
		print_finding(out, f, verbose);
	if (diagnosis->silenced.len)
		print_wrapped(out, "", 0, silenced_text(diagnosis));
	if (diagnosis->findings.len || diagnosis->silenced.len)
		fputc('\n', out);
}

void print_verdict(const char *label, enum verdict verdict, const struct finding *reason,
		   const char *remark)
{
	static const enum colour colours[] = {
		[VERDICT_READY] = COLOUR_GOOD,	     [VERDICT_DEGRADED] = COLOUR_WARN,
		[VERDICT_UNKNOWN] = COLOUR_WARN,     [VERDICT_NEEDS_CONFIGURATION] = COLOUR_BAD,
		[VERDICT_UNSUPPORTED] = COLOUR_NONE,
	};
	const char *name = verdict_name(verdict);

	printf("%-*s%s%s", VERDICT_INDENT, label, colourize(colours[verdict], name),
	       remark ? ", " : "");
	print_continued(stdout, VERDICT_INDENT + (int)strlen(name) + 2, VERDICT_INDENT,
			remark ? remark : "");
	if (reason)
		print_wrapped(stdout, "  because:", VERDICT_INDENT, verdict_reason_text(reason));
}

void print_verdicts(const struct diagnosis *diagnosis, const char *rdma_remark,
		    const char *gpudirect_remark)
{
	print_verdict("RDMA:", diagnosis->rdma, diagnosis->rdma_reason, rdma_remark);
	print_verdict("GPUDirect:", diagnosis->gpudirect, diagnosis->gpudirect_reason,
		      gpudirect_remark);
}
