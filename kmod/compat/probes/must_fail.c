// SPDX-License-Identifier: GPL-2.0
int probe(void)
{
	return gdr_declared_nowhere();
}
