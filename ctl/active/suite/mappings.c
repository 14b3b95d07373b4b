// SPDX-License-Identifier: GPL-2.0
/* Asks gdr.ko what the driver handed out for a case's own buffer. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "active/mapping_request.h"
#include "active/suite/parts.h"
#include "analysis/mapping_rules.h"
#include "analysis/routes.h"
#include "util/units.h"

static struct mapping new_mapping(const struct suite *suite)
{
	const struct route *route = suite->report.route;

	return (struct mapping){ .route = route,
				 .provider = route ? route->gpu->pci : NULL,
				 .state = MAPPING_MAPPED };
}

static int leave_unchecked(struct case_state *state, const char *why)
{
	if (!*state->unchecked)
		snprintf(state->unchecked, sizeof(state->unchecked),
			 "the mapping could not be checked: %s", why);
	return 0;
}

static int judge_mapping(const struct suite *suite, struct mapping *mapping, bool may_move,
			 struct case_state *state)
{
	const char *why;
	enum driver_rule rule = mapping_broken_rule(suite->node, mapping, may_move, &why);

	state->sees_unmapping = mapping->iova_bytes ? ANSWER_YES : ANSWER_NO;
	return rule ? case_broke(state, rule, "%s", why) : 0;
}

static int judge_left(uint64_t bytes, const char *call, struct case_state *state)
{
	if (!bytes)
		return 0;
	return case_broke(state, RULE_UNMAP,
			  "after %s, the IOMMU still lets the NIC reach %s of the memory", call,
			  size_text((int64_t)bytes));
}

/* Returns whether there is an answer. With no mapping to examine, the trace tells why. */
static bool ask_about_own(const struct suite *suite, enum gdr_own_mapping_action action,
			  struct gdr_own_mapping_args *args, struct case_state *state)
{
	int ret;

	args->action = action;
	ret = gdrdev_query(suite->tracer.fd, GDR_IOC_OWN_MAPPING, args);
	if (ret)
		leave_unchecked(state, ret == -ENOENT ?
					       "gdr.ko could not read what dma_map returned" :
					       mapping_request_problem(-ret));
	return !ret;
}

static void follow_own_mappings(void *suite, struct case_state *state)
{
	ask_about_own(suite, GDR_OWN_MAPPING_FOLLOW, &(struct gdr_own_mapping_args){ 0 }, state);
}

/* A mapping begins at the start of a page, which may be larger than ours. */
static int check_own_mapping(void *data, const struct buffer *range, struct case_state *state)
{
	const struct suite *suite = data;
	struct mapping mapping = new_mapping(suite);
	struct gdr_own_mapping_args args = { 0 };

	if (mapping.provider) {
		args.flags = GDR_DMABUF_PROVIDER;
		args.provider = GDRDEV_ADDR(struct gdr_pci_addr, mapping.provider->addr);
	}
	if (!ask_about_own(suite, GDR_OWN_MAPPING_EXAMINE, &args, state))
		return 0;
	mapping.nic = pci_find(&suite->node->pci, GDRDEV_ADDR(struct pci_addr, args.nic));
	if (!mapping.nic)
		return leave_unchecked(state, mapping_request_problem(ENODEV));
	mapping.bytes = (int64_t)(range->address % (4 * KIB) + range->bytes);
	mapping.translated = args.facts & GDR_DMABUF_TRANSLATED;
	mapping.iova_bytes = (int64_t)args.iova_bytes;
	for (enum location location = 0; location < NR_LOCATIONS; location++)
		mapping.located_bytes[location] = (int64_t)args.place_bytes[location];
	if (args.stray.bytes)
		mapping_add_segment(&mapping, &args.stray);
	return judge_mapping(suite, &mapping, false, state);
}

static int check_own_unmapped(void *suite, struct case_state *state)
{
	struct gdr_own_mapping_args args = { 0 };

	return ask_about_own(suite, GDR_OWN_MAPPING_COUNT_LEFT, &args, state) ?
		       judge_left(args.iova_bytes, "dma_unmap", state) :
		       0;
}

/* Why even a correct exporter may give a dynamic importer system memory; NULL if it may not. */
static const char *why_not_in_bar(const struct gdr_dmabuf_args *answer)
{
	if (!(answer->facts & GDR_DMABUF_PEER2PEER))
		return "the exporter turned peer-to-peer off for this NIC";
	return answer->facts & GDR_DMABUF_ALWAYS_PINNED ?
		       "this kernel lacks CONFIG_DMABUF_MOVE_NOTIFY, and so pins every buffer" :
		       NULL;
}

/* An exporter may refuse any kind of importer, and may move its buffer for one that pins it. */
static int judge_import(const struct suite *suite, struct mapping *mapping, enum importer importer,
			const struct gdr_dmabuf_args *answer, struct case_state *state)
{
	const char *excuse = importer == IMPORTER_DYNAMIC ? why_not_in_bar(answer) : NULL;
	enum location location = mapping_location(mapping);
	bool refused = mapping->state == MAPPING_REFUSED;
	int ret;

	snprintf(state->exporter, sizeof(state->exporter), "%s", mapping->exporter);
	snprintf(state->gets, sizeof(state->gets), "%s",
		 refused ? "refused" : location_name(location));
	if (refused)
		return fault_unsupported(&state->fault, STEP_REGISTER,
					 fmt("the exporter refuses a %s importer, at %s: %s",
					     importer_name(importer), mapping->step,
					     mapping->reason));
	ret = judge_mapping(suite, mapping, importer != IMPORTER_DYNAMIC || excuse, state);
	snprintf(state->note, sizeof(state->note), "this importer gets %s",
		 mapping->provider || location == LOCATION_SYSTEM ?
			 location_text(location) :
			 "addresses outside system memory");
	if (!ret)
		ret = judge_left(answer->left_bytes, "the importer unmapped and detached", state);
	if (!ret && excuse && mapping_should_be_in_bar(mapping) &&
	    mapping->located_bytes[LOCATION_SYSTEM])
		return fault_unsupported(&state->fault, STEP_REGISTER,
					 fmt("this importer gets system memory: %s", excuse));
	return ret;
}

static int import(void *data, const struct buffer *buffer, enum importer importer,
		  struct case_state *state)
{
	static const uint32_t kinds[] = {
		[IMPORTER_PINNED] = GDR_DMABUF_PINNED, [IMPORTER_REVOCABLE] = GDR_DMABUF_REVOCABLE
	};
	const struct suite *suite = data;
	struct mapping mapping = new_mapping(suite);
	struct gdr_dmabuf_args args;
	int device, ret;

	mapping.nic = rdma_dma_function(suite->report.port->dev,
					buffer->spec.data_direct ? mapping.route : NULL);
	if (!mapping.nic)
		return fault_unsupported(&state->fault, STEP_OPEN,
					 "the RDMA device has no PCI function to map for");
	device = gdrdev_open();
	if (device < 0)
		return leave_unchecked(state, device == -ENOENT ? "gdr.ko is not loaded" :
								  mapping_request_problem(EPERM));
	args = mapping_request(&mapping, buffer->dmabuf);
	args.flags |= GDR_DMABUF_CHECK_UNMAP | kinds[importer];
	ret = gdrdev_query(device, GDR_IOC_DMABUF, &args);
	close(device);
	if (ret == -EOPNOTSUPP)
		return fault_unsupported(&state->fault, STEP_OPEN,
					 fmt("this kernel has no %s importers",
					     importer_name(importer)));
	if (ret == -ETIMEDOUT)
		return case_broke(state, RULE_RETURN, "%s", mapping_request_problem(ETIMEDOUT));
	if (ret)
		return leave_unchecked(state, ret == -EINVAL ? "that is not a dma-buf, or the "
							       "loaded gdr.ko is too old" :
							       mapping_request_problem(-ret));
	mapping_store_answer(&mapping, &args);
	return judge_import(suite, &mapping, importer, &args, state);
}

struct case_checks suite_checks(struct suite *suite)
{
	if (suite->untraced)
		return (struct case_checks){ suite, .import = import };
	return (struct case_checks){ suite, follow_own_mappings, check_own_mapping,
				     check_own_unmapped };
}
