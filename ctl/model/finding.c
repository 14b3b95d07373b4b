// SPDX-License-Identifier: GPL-2.0
#include "model/finding.h"

void finding_subject(struct finding *finding, const char *subject)
{
	strings_add_once(&finding->subjects, subject);
}

void finding_evidence(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strings_add_once(&finding->evidence, vfmt(format, args));
	va_end(args);
}

void finding_command(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strings_add_once(&finding->commands, shell_vline(format, args));
	va_end(args);
}

void finding_remark(struct finding *finding, const char *text)
{
	strings_add_once(&finding->commands, fmt("# %s", text_safe(text)));
}

const char *finding_fix(const struct finding *finding)
{
	strings lines = { 0 };

	if (finding->advice)
		list_add(&lines, text_safe(finding->advice));
	list_each(command, &finding->commands)
		list_add(&lines, fmt("  %s", command));
	if (finding->caveat)
		list_add(&lines, text_safe(finding->caveat));
	return strings_join(&lines, "\n");
}

const char *verdict_reason_text(const struct finding *reason)
{
	return reason ? fmt("%s (%s)", reason->summary, reason->id) : NULL;
}

size_t diagnosis_count(const struct diagnosis *diagnosis, enum severity severity)
{
	size_t n = 0;

	list_each(finding, &diagnosis->findings)
		n += finding->severity == severity;
	return n;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "info", "unknown", "warn", "fail" };

	return names[severity];
}

const char *scope_name(enum scope scope)
{
	static const char *const names[] = { "node", "process", "fabric" };

	return names[scope];
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		"ready", "degraded", "unknown", "needs-configuration", "unsupported",
	};

	return names[verdict];
}
