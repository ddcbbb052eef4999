/* perf's generic event names, which the kernel maps to each CPU's events. */
#ifndef RDPMC_GENERIC_H
#define RDPMC_GENERIC_H

#include "event.h"
#include "suggest.h"

int rdpmc_generic_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                        struct rdpmc_error *error);

/* perf's name for the event; NULL if it has none. */
const char *rdpmc_generic_name(const struct rdpmc_event *event);

void rdpmc_generic_offer(struct rdpmc_suggestion *suggestion);

#endif
