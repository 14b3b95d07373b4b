gdrctl-explain(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-explain - tell what a finding means

# SYNOPSIS

*gdrctl explain* [_ID_] [*--json*|*--markdown*]

# DESCRIPTION

Tells what the finding means, how it is established, and when it can be ignored. Without an id it
lists them all. *--markdown* prints the manual's list. *--json* gives *rules*, each with *id*,
*summary*, *established* and *ignore_when*.

# EXAMPLE

	gdrctl explain pcie.acs-redirect

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
