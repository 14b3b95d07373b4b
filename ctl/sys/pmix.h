/* SPDX-License-Identifier: GPL-2.0 */
/* What mpirun knows of its job, through the PMIx library that it comes with. */
#ifndef SYS_PMIX_H
#define SYS_PMIX_H

/* The job's hosts, with commas between; NULL if this process has no PMIx server, or it does not
 * tell. */
const char *pmix_node_list(void);

#endif
