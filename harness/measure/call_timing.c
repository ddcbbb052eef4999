/* Nanoseconds and L1 lines lost for each API call, on the real CPU by the clock alone. */
#include "call_timing.h"

#include "document.h"
#include "events/term.h"
#include "json_value.h"
#include "machine/hypervisor.h"
#include "progress.h"
#include "worker_run.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define CONTROLS_SECONDS 2.5
#define CALL_SECONDS 0.5
#define BRIEF_SHARE 0.35
#define SOFTWARE_EVENT "task-clock"

static json_t *rounded(double value, bool measured)
{
    return number_value(measured ? round(value * 10) / 10 : NAN);
}

static json_t *interval_value(const struct timing_estimate *estimate, bool measured)
{
    return measured ? json_pack("[oo]", rounded(estimate->low, true), rounded(estimate->high, true))
                    : json_null();
}

static json_t *timing_row(const char *call, bool control, const struct timing_result *result,
                          const char *failure)
{
    const bool ok = result->has_lines || result->saturated;

    return json_pack("{ss sb ss so so so so so sb si si so}", "call", call, "control", control,
                     "status", ok ? "ok" : "unavailable", "reason",
                     text_value(ok         ? NULL
                                : *failure ? failure
                                           : result->reason),
                     "ns", rounded(result->ns.value, result->has_ns), "ns_ci",
                     interval_value(&result->ns, result->has_ns), "lines",
                     rounded(result->lines.value, result->has_lines), "lines_ci",
                     interval_value(&result->lines, result->has_lines), "saturated",
                     result->saturated, "samples", (int)result->samples, "discarded",
                     (int)result->discarded, "note",
                     text_value(result->has_ns && result->ns_contended
                                    ? "the core was seldom quiet, so the time may be too high"
                                    : NULL));
}

static json_t *time_method(const struct session *session, const struct settings *settings,
                           const struct method_entry *method, const struct term *term,
                           double seconds)
{
    struct job job = job_for(session, JOB_TIMING, method->name);
    struct timing_result result = {.has_ns = false};
    struct worker_run run;
    struct record record;

    progress_show("timing %s", method->name);
    job.events[job.event_count++] =
        (struct job_event){.event = term->event, .raw = term->raw, .counter = COUNTER_UNKNOWN};
    memcpy(job.events[0].name, term->name, sizeof term->name);
    job.effort.seconds = seconds;
    job.fence = settings->fence;
    job.likwid_force = settings->likwid_force;
    for (worker_start(&run, session, method->worker, &job); worker_next(&run, &record);)
        result = record.timing;
    session->remedies[method - method_catalog] |= run.remedies;
    if (run.died)
        rdpmc_error_format(&run.failure, "the worker %s", run.failure.text);
    return timing_row(method->name, false, &result, run.failure.text);
}

static int time_controls(json_t *rows, const struct cache *l1d, double seconds,
                         struct rdpmc_error *error)
{
    struct timing_result results[TIMING_CONTROLS];

    progress_show("timing the controls");

    const int status = timing_measure(timing_controls, TIMING_CONTROLS, l1d, seconds, results);
    if (status)
        return rdpmc_fail(error, -ENODEV, "cannot time this L1: %s", strerror(-status));
    for (size_t i = 0; i < TIMING_CONTROLS; i++)
        json_array_append_new(rows, timing_row(timing_controls[i].name, true, &results[i], ""));
    return 0;
}

int call_timing_measure(json_t *document, const struct session *session,
                        const struct settings *settings, bool brief, struct rdpmc_error *error)
{
    const struct session native = session_native(session);
    const double share = brief ? BRIEF_SHARE : 1;
    struct rdpmc_error no_pmu;
    struct term term;

    if (inside_virtual_pmu())
        return rdpmc_fail(error, -ENODEV,
                          "timing needs the real CPU's clock; run it outside the virtual PMU");

    const bool has_pmu = source_probe_hardware(&no_pmu) <= RDPMC_ACCESS_NO_RDPMC;
    if (term_parse(&term, has_pmu ? "INSTRUCTIONS" : SOFTWARE_EVENT, native.core, RDPMC_DOMAIN_USER,
                   error))
        return -ENODEV;

    json_t *rows = json_array();
    json_object_set_new(document, "results", rows);
    document_describe_clock(document, &native);
    document_add_note(
        document,
        json_sprintf(
            "The calls read one event, %s%s. papi-hl and likwid are a begin and an end together.",
            term.name, has_pmu ? "" : ": a software event, which costs a system call"));

    const int status = time_controls(rows, &native.caches.l1d, share * CONTROLS_SECONDS, error);
    for (uint32_t i = 0; !status && i < settings->method_count; i++) {
        const struct method_entry *method = settings->methods[i];

        if (method->traits & METHOD_STARTS_PROCESS)
            continue;
        if (has_pmu || !(method->traits & METHOD_NEEDS_PMU))
            json_array_append_new(
                rows, time_method(&native, settings, method, &term, share * CALL_SECONDS));
        else if (!brief)
            json_array_append_new(rows, timing_row(method->name, false,
                                                   &(struct timing_result){.has_ns = false},
                                                   no_pmu.text));
    }
    progress_clear();
    return status;
}
