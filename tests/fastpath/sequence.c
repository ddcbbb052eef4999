/* A seeded random sequence of PAPI's calls, right and wrong. It prints each return code, and each
 * count in units of work after a ~, for comparing one libpapi with another.
 * Usage: sequence SEED */
#include "../component/seeded.h"
#include "work.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#define STEPS 1500
#define SETS 3
#define EVENTS_MAX 16

static const char *const names[] = {"PAPI_TOT_INS",   "PAPI_LD_INS",  "PAPI_SR_INS",
                                    "PAPI_LST_INS",   "PAPI_BR_INS",  "PAPI_BR_UCN",
                                    "perf::BRANCHES", "PAPI_FXU_IDL", "MEM_UOPS_RETIRED:ALL_LOADS"};
#define NAMES (sizeof names / sizeof names[0])

static int event_codes[NAMES]; /* looking a name up takes more than a unit's instructions */
static uint64_t seed;

static void print_counts(const char *call, int code, int set, const long long *counts)
{
    printf("%s %d", call, code);
    for (int i = 0; code == PAPI_OK && counts && i < PAPI_num_events(set); i++)
        printf(" ~%.3f", (double)counts[i] / UNIT);
}

/* Stock PAPI miscounts after removing any counter but its last, as a derived event can cause. */
static int remove_last(int set)
{
    int codes[EVENTS_MAX], count = EVENTS_MAX;
    const int code = PAPI_list_events(set, codes, &count);

    for (int i = 0; code == PAPI_OK && i < count; i++) {
        if (codes[i] == (int)PAPI_LST_INS || codes[i] == (int)PAPI_BR_UCN)
            return 1;
    }
    return code == PAPI_OK && count ? PAPI_remove_event(set, codes[count - 1]) : code;
}

static void change(int *set)
{
    PAPI_option_t domain = {.domain = {.eventset = *set, .domain = PAPI_DOM_USER}};
    const uint64_t event = seeded_below(&seed, NAMES);

    switch (seeded_below(&seed, 10)) {
    case 0:
        printf("remove %d", remove_last(*set));
        break;
    case 1:
        printf("cleanup %d", PAPI_cleanup_eventset(*set));
        break;
    case 2:
        printf("destroy %d", PAPI_destroy_eventset(set));
        break;
    case 3:
        printf("domain %d", PAPI_set_opt(PAPI_DOMAIN, &domain));
        break;
    default:
        printf("create %d, ", PAPI_create_eventset(set));
        printf("add %s %d", names[event], PAPI_add_event(*set, event_codes[event]));
    }
}

static void count(int set)
{
    long long buffer[EVENTS_MAX] = {UNIT, 2 * UNIT}, cycles;
    long long *const counts = seeded_below(&seed, 12) ? buffer : NULL;
    int state = 0;

    switch (seeded_below(&seed, 10)) {
    case 0:
    case 1:
        printf("start %d", PAPI_start(set));
        break;
    case 2:
    case 3:
        print_counts("stop", PAPI_stop(set, counts), set, counts);
        break;
    case 4:
        print_counts("read", PAPI_read(set, counts), set, counts);
        break;
    case 5:
        print_counts("read_ts", PAPI_read_ts(set, counts, &cycles), set, counts);
        break;
    case 6:
        print_counts("accum", PAPI_accum(set, counts), set, counts);
        break;
    case 7:
        printf("reset %d", PAPI_reset(set));
        break;
    default:
        work(1 + (long long)seeded_below(&seed, 2));
        printf("state %d, ", PAPI_state(set, &state));
        printf("%d", state);
    }
}

int main(int argc, char **argv)
{
    int sets[SETS + 1] = {PAPI_NULL, PAPI_NULL, PAPI_NULL, 77};
    uint64_t chosen = 0;

    seed = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    for (size_t i = 0; i < NAMES; i++) {
        if (PAPI_event_name_to_code(names[i], &event_codes[i]) != PAPI_OK)
            event_codes[i] = 0;
    }
    for (uint32_t step = 0; step < STEPS; step++) {
        const uint64_t kind = seeded_below(&seed, 20);

        /* A set is mostly used for a while, and then stopped for the next. */
        if (kind == 0)
            PAPI_stop(sets[chosen], NULL);
        if (kind == 0)
            chosen = seeded_below(&seed, SETS);

        int *set = &sets[kind == 1 || kind == 2 ? seeded_below(&seed, SETS + 1) : chosen];
        printf("set %d: ", *set);
        if (kind >= 2 && kind <= 5)
            change(set);
        else
            count(*set);
        putchar('\n');
    }
    PAPI_shutdown();
    return 0;
}
