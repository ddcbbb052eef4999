/* Event names from libpfm4. The caller initialises the library. */
#ifndef RDPMC_PFM_H
#define RDPMC_PFM_H

#include "event.h"
#include "suggest.h"

/* A walk over the core's EVENT:UMASK names. Start from {0}. */
struct rdpmc_pfm_walk {
    int32_t pmu, event, attribute;
    char name[2 * RDPMC_NAME_MAX];
    const char *description;
};

int rdpmc_pfm_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                    struct rdpmc_error *error);

/* Steps to the next name; false after the last. */
bool rdpmc_pfm_next(struct rdpmc_pfm_walk *walk);

void rdpmc_pfm_offer(struct rdpmc_suggestion *suggestion);

bool rdpmc_pfm_knows_cpu(void);

extern const struct rdpmc_table rdpmc_pfm_table;

#endif
