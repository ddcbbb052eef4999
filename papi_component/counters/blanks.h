/* An inline reader keeps the address of its event's page after the event is closed. A blank page
 * takes that address and tells it "not on a counter". The address is used again only for the same
 * event in the same thread, which is right for any reader that still has it. */
#ifndef RDPMC_BLANKS_H
#define RDPMC_BLANKS_H

#include "group.h"

struct rdpmc_page_key {
    struct rdpmc_event event;
    uintptr_t thread; /* 0 matches nothing */
};

struct rdpmc_blank;

/* Replaces the counter's mapping with a blank, before the counter is closed. */
void rdpmc_blanks_leave(struct rdpmc_blank **blanks, struct rdpmc_counter *counter,
                        const struct rdpmc_page_key *key);

/* Moves a new counter's mapping onto its blank, if it has one. */
void rdpmc_blanks_reuse(struct rdpmc_blank **blanks, struct rdpmc_counter *counter,
                        const struct rdpmc_page_key *key);

void rdpmc_blanks_free(struct rdpmc_blank **blanks);

#endif
