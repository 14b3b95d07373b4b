/* SPDX-License-Identifier: GPL-2.0 */
/* The tests that tell one cause of an error from another. */
#ifndef RULES_JOB_CAUSE_TESTS_H
#define RULES_JOB_CAUSE_TESTS_H

#include "analysis/job/scene.h"

/* Each may change the suspect's likelihood, reason and fix. False if the cause cannot apply here.
 */
typedef bool cause_test(const struct scene *scene, struct suspect *suspect);

cause_test test_roce, test_gid, test_rails, test_wrong_nic, test_mixed_links, test_mtus,
	test_partition, test_link, test_plugin, test_nvshmem_version, test_peer_died,
	test_gpudirect_in_use, test_guest, test_peermem, test_gpudirect_off, test_rccl_detection,
	test_rdma_off, test_device_list, test_interface, test_mixed_transports;

/* Returns true. */
bool judge(struct suspect *suspect, enum likelihood likelihood, const char *format, ...)
	PRINTF_LIKE(3);
/* The host's name, or else its node's, or "the node". */
const char *end_name(const struct job_end *end);

#endif
