/* Nanoseconds and L1 lines lost for each API call, on the real CPU by the clock alone. */
#include "call_timing.h"

#include "describe.h"
#include "machine/hypervisor.h"
#include "progress.h"
#include "worker_run.h"

#include <errno.h>
#include <string.h>

#define CONTROLS_SECONDS 2.5
#define CALL_SECONDS 0.5
#define BRIEF_SHARE 0.35
#define SOFTWARE_EVENT "task-clock"

static double rounded(double value, bool measured)
{
    return measured ? round(value * 10) / 10 : NAN;
}

static struct interval interval_of(struct timing_estimate estimate, bool measured)
{
    return (struct interval){rounded(estimate.low, measured), rounded(estimate.high, measured)};
}

/* `failure` may be NULL. */
static struct timing_row make_row(const char *call, const struct timing_result *timed,
                                  const char *failure)
{
    const bool ok = timed->has_lines || timed->saturated;

    return (struct timing_row){
        .call = call,
        .status = ok ? STATUS_OK : STATUS_UNAVAILABLE,
        .reason = ok ? NULL : text_keep(failure ? failure : timed->reason),
        .ns = rounded(timed->ns.value, timed->has_ns),
        .ns_ci = interval_of(timed->ns, timed->has_ns),
        .lines = rounded(timed->lines.value, timed->has_lines),
        .lines_ci = interval_of(timed->lines, timed->has_lines),
        .saturated = timed->saturated,
        .samples = timed->samples,
        .discarded = timed->discarded,
        .note = timed->has_ns && timed->ns_contended
                    ? "the core was seldom quiet, so the time may be too high"
                    : NULL,
    };
}

static struct timing_row time_method(const struct session *session, const struct settings *settings,
                                     const struct method_entry *method, const struct term *term,
                                     double seconds)
{
    struct job job = job_for(session, JOB_TIMING, method->name);
    struct timing_result timed = {0};
    struct worker_run run;
    struct record record;

    progress_show("timing %s", method->name);
    job.events[job.event_count++] = job_event_of(term, COUNTER_UNKNOWN);
    job.effort.seconds = seconds;
    job.fence = settings->fence;
    job.likwid_force = settings->likwid_force;
    for (worker_start(&run, session, method->worker, &job); worker_next(&run, &record);)
        timed = record.timing;
    session->remedies[method - method_table] |= run.remedies;
    return make_row(method->name, &timed, reason_of(&run.failure).message);
}

static int time_controls(struct result *result, const struct cache *l1d, double seconds,
                         struct rdpmc_error *error)
{
    struct timing_result timed[TIMING_CONTROLS];

    progress_show("timing the controls");

    const int status = timing_measure(timing_controls, TIMING_CONTROLS, l1d, seconds, timed);
    if (status)
        return rdpmc_fail(error, -ENODEV, "cannot time this L1: %s", strerror(-status));
    for (size_t i = 0; i < TIMING_CONTROLS; i++)
        list_add(result->calls, make_row(timing_controls[i].name, &timed[i], NULL))->control = true;
    return 0;
}

int call_timing_measure(struct result *result, const struct session *session,
                        const struct settings *settings, bool brief, struct rdpmc_error *error)
{
    const struct session native = session_native(session);
    const double share = brief ? BRIEF_SHARE : 1;
    struct rdpmc_error no_pmu;
    struct term term;

    if (inside_virtual_pmu())
        return rdpmc_advise(rdpmc_error_set(error, -ENODEV, "timing needs the real CPU's clock"),
                            "run it outside the virtual PMU");

    const bool has_pmu = source_probe_hardware(&no_pmu) <= RDPMC_ACCESS_NO_RDPMC;
    if (term_parse(&term, has_pmu ? "INSTRUCTIONS" : SOFTWARE_EVENT, native.core, RDPMC_DOMAIN_USER,
                   error))
        return error->code;
    describe_clock(result, &native);
    list_add(result->notes,
             text_printf("The calls read one event, %s%s. A call of a region API is a begin and an "
                         "end together.",
                         term.name,
                         has_pmu ? "" : ": a software event, which costs a system call"));

    const int status = time_controls(result, &native.caches.l1d, share * CONTROLS_SECONDS, error);
    for (uint32_t i = 0; !status && i < settings->method_count; i++) {
        const struct method_entry *method = settings->methods[i];

        if (method->traits & METHOD_STARTS_PROCESS)
            continue;
        if (has_pmu || !(method->traits & METHOD_NEEDS_PMU))
            list_add(result->calls,
                     time_method(&native, settings, method, &term, share * CALL_SECONDS));
        else if (!brief)
            list_add(result->calls, make_row(method->name, &(struct timing_result){0},
                                             reason_of(&no_pmu).message));
    }
    progress_clear();
    return status;
}
