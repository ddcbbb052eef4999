/* A running PAPI event set of a job's events, and PAPI_read on it. */
#include "papi_set.h"

#include "events/spelling.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

int papi_set = PAPI_NULL;
uint32_t papi_set_events;
const char *(*papi_set_cause)(void);

static int start_library(const char *component, struct rdpmc_error *error)
{
    if (!PAPI_is_initialized()) {
        /* PAPI compares only the major and minor version, and the structs that we use are the
         * same in all of 7.x. */
        const int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL) & ~0xffff;
        const int code = PAPI_library_init(version);

        if (code != version)
            return rdpmc_fail(error, -EIO, "PAPI_library_init: %s", PAPI_strerror(code));
    }

    const int index = PAPI_get_component_index(component);
    const PAPI_component_info_t *info = index < 0 ? NULL : PAPI_get_component_info(index);
    if (!info)
        return rdpmc_fail(error, -ENOENT, "this libpapi has no %s component", component);
    if (!info->disabled)
        return 0;
    return rdpmc_fail(
        error, -ENOTSUP, "PAPI's %s component is disabled: %s%s", component, info->disabled_reason,
        papi_set_cause ? "" : "; if the CPU is newer than libpfm4, configure with --with-libpfm4");
}

static int fail(int code, const char *step, struct rdpmc_error *error)
{
    if (papi_set_cause && *papi_set_cause())
        rdpmc_error_format(error, "%s", papi_set_cause());
    else
        rdpmc_error_format(error, "PAPI cannot %s: %s", step, PAPI_strerror(code));
    papi_set_close();
    return code == PAPI_ECNFLCT ? -EBUSY : -EIO;
}

int papi_set_open(const struct job *job, bool component, struct rdpmc_error *error)
{
    const int status = start_library(component ? "rdpmc" : "perf_event", error);

    if (status)
        return status;

    int code = PAPI_create_eventset(&papi_set);
    if (code != PAPI_OK)
        return fail(code, "create an event set", error);
    for (uint32_t i = 0; i < job->event_count; i++) {
        const struct job_event *event = &job->events[i];
        const struct spelling name = component ? spell_for_component(&event->event)
                                               : spell_for_papi(&event->event, event->name);

        code = PAPI_add_named_event(papi_set, name.text);
        if (code != PAPI_OK) {
            char step[sizeof name.text + 8];

            snprintf(step, sizeof step, "add %s", name.text);
            return fail(code, step, error);
        }
    }
    papi_set_events = job->event_count;
    code = PAPI_start(papi_set);
    return code == PAPI_OK ? 0 : fail(code, "start the events", error);
}

void papi_set_close(void)
{
    /* A set that lost its counters stops only after a reset. */
    PAPI_reset(papi_set);
    PAPI_stop(papi_set, NULL);
    PAPI_cleanup_eventset(papi_set);
    PAPI_destroy_eventset(&papi_set);
    papi_set = PAPI_NULL;
}

ALWAYS_INLINE enum verdict two_reads(const struct workload *workload, enum kernel_id id,
                                     uint32_t copies, int64_t *counts)
{
    long long start[PASS_EVENTS_MAX] = {0}, stop[PASS_EVENTS_MAX];
    struct prepared state;
    int set = papi_set;

    IN_REGISTER(set);
    workload_prepare(workload, id, &state);

    /* Or the compiler would keep this address in a register through the window. */
    long long *first;
    __asm__ volatile("lea %1, %0" : "=S"(first) : "m"(start));

    int code = PAPI_read(set, first);
    workload_run(&state, id, copies);
    code |= PAPI_read(set, stop);
    if (code != PAPI_OK)
        return VERDICT_LOST;
    for (uint32_t i = 0; i < papi_set_events; i++)
        counts[i] = stop[i] - start[i];
    return VERDICT_GOOD;
}

DEFINE_WINDOWS(two_reads);

enum verdict papi_set_measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    (void)error;
    return run_window(two_reads_table, trial, counts);
}

void papi_set_call(void)
{
    long long values[PASS_EVENTS_MAX];

    PAPI_read(papi_set, values);
}

void papi_print_library(void)
{
    const int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);
    Dl_info library = {.dli_fname = ""};

    dladdr(dlsym(RTLD_NEXT, "PAPI_read"), &library);
    printf("%d.%d.%d %s\n", PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
           PAPI_VERSION_REVISION(version), library.dli_fname);
}
