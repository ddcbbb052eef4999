/* Holds the true counts of an audit against those of a saved one, by the gate of `count`. */
#ifndef AUDIT_GATE_H
#define AUDIT_GATE_H

#include "analysis.h"
#include "limit.h"

/* It starts zeroed. */
struct audit_gate {
    struct result *baseline; /* or NULL */
    limit_list limits;
};

/* Before the source is chosen: loads the baseline, whose caches stand for those not given. */
int audit_gate_load(struct audit_gate *gate, struct request *request, struct rdpmc_error *error);

/* Before the program runs, when `result` has its set-up. */
int audit_gate_check(struct audit_gate *gate, struct result *result, struct rdpmc_error *error);

/* Concludes, and fills `verdict` unless all pass. */
void audit_gate_judge(const struct audit_gate *gate, struct result *result,
                      struct rdpmc_error *verdict);

void audit_gate_free(struct audit_gate *gate);

#endif
