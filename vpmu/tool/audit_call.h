/* The functions of PAPI and LIKWID, and what their arguments mean. */
#ifndef VPMU_AUDIT_CALL_H
#define VPMU_AUDIT_CALL_H

#include "../audit_record.h"
#include "machine.h"

#define CALL_ARGUMENTS 3

enum signature {
    TAKES_SET, /* as its first argument, as do those up to TAKES_SET_POINTER */
    TAKES_VALUES,
    TAKES_CODE,
    TAKES_CODES,
    TAKES_EVENT_NAME,
    TAKES_SET_POINTER,
    TAKES_NAME_THEN_CODE,
    TAKES_CODE_THEN_NAME,
    TAKES_REGION,
    TAKES_FORTRAN_REGION
};

struct api_function {
    const char *name; /* NULL stands for all that are known only by their prefix */
    enum audit_kind kind;
    enum signature signature;
    bool needs_own_cpu;
};

/* NULL if the name is not the API's. */
const struct api_function *audit_function_named(const char *name);

struct api_call {
    const struct api_function *function; /* NULL while none is under way */
    uint64_t arguments[CALL_ARGUMENTS];
    int64_t values_before[AUDIT_VALUES];
};

void audit_call_begin(struct api_call *call);

/* Fills in what the call was given and gave back. The machine is locked. */
void audit_call_describe(struct audit_record *record, const struct api_call *call, int32_t result,
                         const struct task *task);

#endif
