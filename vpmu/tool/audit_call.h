/* What a call of PAPI, LIKWID or an allocator was given, and what it gave back. */
#ifndef VPMU_AUDIT_CALL_H
#define VPMU_AUDIT_CALL_H

#include "machine.h"
#include "object.h"

#define CALL_ARGUMENTS 3

struct api_call {
    const struct api_function *function; /* NULL while none is under way */
    uint64_t arguments[CALL_ARGUMENTS];
    int64_t values_before[AUDIT_VALUES];
};

void audit_call_begin(struct api_call *call);

/* Claims the call's record, with its text, its values and whether it failed. */
struct audit_call *audit_call_claim(const struct api_call *call, int32_t result,
                                    const struct task *task, enum audit_linkage linkage);

/* What an allocator gave; it starts at 0 if that failed. */
struct extent audit_call_block(const struct api_call *call, uint64_t result);

#endif
