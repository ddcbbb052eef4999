/* PAPI's presets behind rdpmc:::, alone and beside other events. */
#include "scenario.h"

/* PAPI_LST_INS is a sum, and PAPI_BR_UCN a difference. The loop's one branch is conditional. */
static void presets(void)
{
    const int set = SET_OF("PAPI_LD_INS", "papi_lst_ins", "INSTRUCTIONS", "PAPI_BR_UCN");
    papi_rdpmc_reader_t reader;

    COUNTS(set, WORK_LOADS, WORK_LOADS + WORK_STORES, WORK_INSTRUCTIONS, 0);
    OK(add(set, "PAPI_SR_INS")); /* on a counter that the set already has */
    OK(PAPI_remove_named_event(set, "rdpmc:::PAPI_LD_INS"));
    COUNTS(set, WORK_LOADS + WORK_STORES, WORK_INSTRUCTIONS, 0, WORK_STORES);
    FAILS(add(set, "PAPI_L1_DCM"), PAPI_ECNFLCT, "do not fit");
    COUNTS(set, WORK_LOADS + WORK_STORES, WORK_INSTRUCTIONS, 0, WORK_STORES);
    OK(PAPI_start(set));
    FAILS(papi_rdpmc_bind(set, &reader), PAPI_ENOSUPP, "no derived events");
    OK(PAPI_stop(set, NULL));

    const int single = SET_OF("PAPI_SR_INS:u");
    long long before, after;
    FAILS(add(single, "PAPI_FXU_IDL"), PAPI_ENOEVNT, "does not define PAPI_FXU_IDL");
    FAILS(add(single, "PAPI_NO_SUCH"), PAPI_ENOEVNT, "no such event");
    OK(PAPI_start(single));
    OK(papi_rdpmc_bind(single, &reader));
    OK(papi_rdpmc_read(&reader, &before));
    work(ROUNDS);
    OK(papi_rdpmc_read(&reader, &after));
    ABOUT(after - before, ROUNDS * WORK_STORES);
}

const struct scenario preset_scenarios[] = {
    {"presets", presets},
    {NULL, NULL},
};
