/* The component's state for one of PAPI's event sets: its events as sums over its counters. */
#ifndef RDPMC_CONTROL_H
#define RDPMC_CONTROL_H

#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "../counters/set.h"
#include "../events/sums.h"

struct rdpmc_control {
    long long values[RDPMC_GROUP_MAX]; /* by ni_position */
    bool is_direct;                    /* the values are the counts */
    bool is_giving_up;                 /* reads yield zeros, so that PAPI_stop goes through */
    struct rdpmc_set set;
    struct rdpmc_sums sums;
    EventSetInfo_t *info;
    int papi_codes[RDPMC_GROUP_MAX]; /* by ni_position */
};

extern papi_vector_t _rdpmc_vector;

/* Gives each new native event a position, and opens the counters that they all need. */
int rdpmc_control_update(struct rdpmc_control *control, NativeInfo_t *native, uint32_t count,
                         struct rdpmc_error *error);

/* Fills the values; if that fails, rdpmc_set_explain says why. */
bool rdpmc_control_read(struct rdpmc_control *control);

#endif
