gdrctl-explain(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-explain - explain a finding, or list all finding ids

# SYNOPSIS

*gdrctl explain* [_ID_] [*--json*|*--markdown*]

# DESCRIPTION

*explain* shows what a finding means, how gdrctl detects it, and when you can ignore it. Without an
_ID_, it lists all findings.

# OPTIONS

*--markdown*
	Print Markdown, as in _findings.md_ in gdr's documentation.

*--json*
	Print an object with the list *rules*. Each entry has *id*, *summary*, *established* (how the
	finding is detected) and *ignore_when*.

# EXAMPLE

```
$ gdrctl explain pcie.acs-redirect
pcie.acs-redirect  ACS on a switch port redirects GPU-NIC traffic ...

Detection:    ACS request or completion redirect is set on a ...
...
Ignore it:    When isolation between devices matters more than ...
Silence it:   --ignore pcie.acs-redirect, or add the id on ...
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
