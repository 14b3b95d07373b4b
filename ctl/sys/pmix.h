/* SPDX-License-Identifier: GPL-2.0 */
/* Asks mpirun about its job, through the PMIx library. */
#ifndef SYS_PMIX_H
#define SYS_PMIX_H

/* The job's hosts, separated by commas; NULL if there is no PMIx server, or it gives no list. */
const char *pmix_node_list(void);

#endif
