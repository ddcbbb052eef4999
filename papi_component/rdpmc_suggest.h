/* Finds the known name that is nearest to a misspelt one. */
#ifndef RDPMC_SUGGEST_H
#define RDPMC_SUGGEST_H

#include "rdpmc_event.h"

struct rdpmc_suggestion {
    const char *typed;
    size_t distance;
    char name[RDPMC_NAME_MAX + 1]; /* empty while nothing is near */
};

void rdpmc_suggestion_start(struct rdpmc_suggestion *suggestion, const char *typed);
void rdpmc_suggestion_offer(struct rdpmc_suggestion *suggestion, const char *candidate);

#endif
