/* Checks the reference of all results: an empty window of direct rdpmc must touch no memory, and
 * the instruction must not trap. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include "plan.h"

enum reference_state {
    REFERENCE_UNCHECKED,
    REFERENCE_CLEAN,
    REFERENCE_TOUCHES_MEMORY
};

struct reference_check {
    enum reference_state state;
    struct reason finding; /* or why it is unchecked */
};

/* The first call measures, with the fence and group size of `settings`, and adds a fault to the
 * session's warnings. It opens events, and so overwrites a bare counter. */
const struct reference_check *reference_check(const struct session *session,
                                              const struct settings *settings);

struct rdpmc_cost {
    bool measured, traps;
    uint64_t ticks; /* of the TSC */
};

/* The first call measures, and adds a trap to the session's warnings. It programs no counter. */
const struct rdpmc_cost *reference_check_trap(const struct session *session);

/* Both, after a plan has used the reference. */
void reference_check_plan(const struct plan *plan);

#endif
