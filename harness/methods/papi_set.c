/* A running PAPI event set of a job's events, and PAPI_read on it. */
#include "papi_set.h"

#include "events/spelling.h"
#include "papi_component/counters/group.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#define STOP_ATTEMPTS_MAX 1000

int papi_set = PAPI_NULL;
uint32_t papi_set_events;
const char *(*papi_set_cause)(void);

static bool is_too_paranoid(void)
{
    int64_t level;

    return rdpmc_read_setting(RDPMC_PARANOID_PATH, &level) && level == 3;
}

uint32_t papi_set_remedies(const struct job *job)
{
    (void)job;
    return is_too_paranoid() ? REMEDY_PARANOID : 0;
}

/* It names no PMU for a raw or generic event, and Linux then takes the P-cores'. */
static int check_core_kind(const struct job *job, struct rdpmc_error *error)
{
    struct rdpmc_cpu cpu;

    if (job->events[0].event.kind == RDPMC_EVENT_SOFTWARE)
        return 0;
    rdpmc_cpu_detect(&cpu);
    if (!cpu.pmu.hybrid || !strcmp(cpu.pmu.name, "cpu_core"))
        return 0;
    return rdpmc_advise(
        rdpmc_error_set(error, -ENOTSUP,
                        "stock PAPI's events reach only the P-cores, and CPU %u is an E-core",
                        job->cpu),
        "give --cpu one of " RDPMC_PMU_DIRECTORY "/cpu_core/cpus");
}

/* PAPI would pass the same error on, but as one sentence. */
static int check_rdpmc(struct rdpmc_error *error)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    return rdpmc_access_probe(&cpu, error) == RDPMC_ACCESS_READY ? 0 : error->code;
}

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
    if (!papi_set_cause && is_too_paranoid())
        return rdpmc_advise_command(
            rdpmc_error_set(error, -EACCES,
                            "stock PAPI refuses perf_event_paranoid 3, even for root"),
            COMMAND_PARANOID);
    rdpmc_error_set(error, -ENOTSUP, "PAPI's %s component is disabled: %s", component,
                    info->disabled_reason);
    return rdpmc_advise(
        error, "%s",
        papi_set_cause ? "" : "if the CPU is newer than libpfm4, configure with --with-libpfm4");
}

static int fail(int code, const char *step, struct rdpmc_error *error)
{
    const int status = code == PAPI_ECNFLCT ? -EBUSY : -EIO;

    if (papi_set_cause && *papi_set_cause())
        rdpmc_error_set(error, status, "%s", papi_set_cause());
    else
        rdpmc_error_set(error, status, "PAPI cannot %s: %s", step, PAPI_strerror(code));
    papi_set_close();
    return status;
}

int papi_set_open(const struct job *job, bool component, struct rdpmc_error *error)
{
    /* Once, since the worker stays on its CPU. */
    int status = PAPI_is_initialized() ? 0
                 : component           ? check_rdpmc(error)
                                       : check_core_kind(job, error);

    if (!status)
        status = start_library(component ? "rdpmc" : "perf_event", error);
    if (status)
        return status;

    int code = PAPI_create_eventset(&papi_set);
    if (code != PAPI_OK)
        return fail(code, "create an event set", error);
    for (uint32_t i = 0; i < job->event_count; i++) {
        const struct job_event *event = &job->events[i];
        const struct spelling name =
            component ? spell_for_component(&event->event)
                      : spell_for_papi(&event->event, event->in_libpfm4 ? event->name : NULL);

        if (!name.text[0])
            return rdpmc_fail(error, -ENOTSUP,
                              "stock PAPI takes %s only by a name of libpfm4's that has its code",
                              event->name);
        code = PAPI_add_named_event(papi_set, name.text);
        if (code != PAPI_OK) {
            char step[sizeof name.text + 8];

            snprintf(step, sizeof step, "add %s", name.text);
            return fail(code, step, error);
        }
    }
    papi_set_events = job->event_count;
    code = PAPI_start(papi_set);
    if (code == PAPI_EISRUN)
        return rdpmc_fail(error, -EIO,
                          "another user of the PMU took the counters, and has kept them");
    return code == PAPI_OK ? 0 : fail(code, "start the events", error);
}

void papi_set_close(void)
{
    /* PAPI_stop gives up when its read fails, so a set that lost its counters must get them back
     * first. The rdpmc component does that at a reset, if they are free by then; stock PAPI has no
     * call for it. */
    for (uint32_t attempt = 0; attempt < STOP_ATTEMPTS_MAX; attempt++) {
        int state = PAPI_STOPPED;

        PAPI_reset(papi_set);
        PAPI_stop(papi_set, NULL);
        if (PAPI_state(papi_set, &state) != PAPI_OK || !(state & PAPI_RUNNING))
            break;
        prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0);
    }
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
