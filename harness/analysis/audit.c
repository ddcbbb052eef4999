/* audit: how wrong the counts are that a program gets from its own PAPI or LIKWID. */
#include "config.h"

#include "analysis.h"

#include "audit/api_variables.h"
#include "audit/callgrind.h"
#include "audit/miss_rows.h"
#include "audit/region_rows.h"
#include "audit/verdict.h"
#include "audit/watch.h"
#include "audit_gate.h"
#include "events/preset.h"
#include "machine/home.h"
#include "machine/hypervisor.h"
#include "measure/describe.h"
#include "report/destination.h"

#include <errno.h>
#include <sys/wait.h>

#define NAMES_SHOWN 5

static int check_request(struct request *request, struct rdpmc_error *error)
{
    g_autofree char *path = g_find_program_in_path(request->operands[0]);

    if (request->settings.source == SOURCE_HARDWARE || inside_virtual_pmu())
        return rdpmc_fail(error, -EINVAL,
                          "audit needs a second cache, so it must start the virtual PMU itself");
    if (!path)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL,
                                            "cannot run '%s': it is not found, or not executable",
                                            request->operands[0]),
                            "check the name; a program in this folder needs ./ before it");
    request->settings.source = SOURCE_VIRTUAL;
    return 0;
}

static int choose_events(struct event_list *events, struct settings *settings,
                         struct rdpmc_error *error)
{
    settings_default_events(settings, DEFAULT_EVENTS);
    for (uint32_t i = 0; i < settings->event_source_count; i++) {
        if (event_list_add_all(events, settings->events[i].text, error))
            return rdpmc_wrap(error, -EINVAL, "--events: %s", error->cause);
    }
    return api_check_events(events, error);
}

/* "was killed by ...", "exited with ...", or NULL. */
static const char *describe_ending(struct result *result, int status)
{
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

    result->exit_status = signal ? 128 + signal : WEXITSTATUS(status);
    result->signal = signal ? (double)signal : NAN;
    if (signal)
        return text_printf("was killed by signal %d (%s)", signal, strsignal(signal));
    return status ? text_printf("exited with status %d", WEXITSTATUS(status)) : NULL;
}

static void warn(struct result *result, const char *lead, text_list names, const char *rest)
{
    if (list_count(names))
        list_add(result->warnings,
                 text_printf("%s %s%s", lead, text_list_enumerate(names, NAMES_SHOWN), rest));
}

static void warn_of_gaps(struct result *result, const struct replay *replay, text_list uncounted)
{
    warn(result, "PAPI did not add", replay->refused, ".");
    if (replay->has_cycles)
        list_add(
            result->warnings,
            "The program's own figures of cycles mean nothing here, nor does its IPC: " NO_CYCLES
            ", and gave it one for each instruction.");
    if (replay->has_likwid) {
        list_add(result->notes, "LIKWID's own figures of cycles, and its metrics from them, mean "
                                "nothing here: " NO_CYCLES ".");
        warn(result, "LIKWID has no counter for", uncounted, ".");
    }
}

static void describe_layers(struct result *result, const struct replay *replay)
{
    text_list unmatched LIST_AUTO = {0};

    LIST_FOR_EACH (pattern, result->options.layers) {
        if (!text_list_has(replay->layers, *pattern))
            list_add(unmatched, *pattern);
    }
    warn(result, "No function or library matches --layer", unmatched,
         ". A function that was inlined or stripped has no name to match.");
    if (list_count(replay->layers))
        list_add(result->notes, text_printf("These layers count as part of the API: %s.",
                                            text_list_join(replay->layers, ", ")));
}

static const char *why_no_region(const struct replay *replay)
{
    if (replay->calls)
        return text_printf("it called PAPI or LIKWID %s times, but no pair of calls enclosed a "
                           "count that could be judged",
                           text_number((double)replay->calls));
    return "no call of PAPI or of LIKWID's markers was seen";
}

static void conclude(struct result *result, const struct replay *replay)
{
    if (list_items(result->regions)->api != API_NONE) {
        text_list wrappers LIST_AUTO = regions_wrappers(&replay->table, &replay->locator);

        verdict_give(result, wrappers);
        return;
    }
    result_conclude(result,
                    "The program has no region: %s. So these are the true counts of the whole "
                    "program.",
                    why_no_region(replay));
    if (!replay->calls)
        list_add(result->notes,
                 "If the program should have regions: LIKWID's macros need "
                 "-DLIKWID_PERFMON, and a statically linked program needs its symbols.");
}

static int add_misses(struct result *result, const struct replay *replay,
                      const struct request *request, struct rdpmc_error *error)
{
    struct miss_lists lists =
        miss_rows_of(&replay->table, &replay->locator, &replay->data, request->callgrind);

    result->miss_lines = lists.lines;
    result->miss_data = lists.data;
    if (!request->callgrind)
        return 0;

    g_autoptr(GString) text = g_string_new("");
    callgrind_write(text, lists.both, request->operands);
    list_free(lists.both);
    return destination_write(request->callgrind, text, error);
}

/* What a failed program did until it failed is worth a report only if it has regions. */
static int report(struct result *result, struct replay *replay, struct request *request,
                  const struct audit_gate *gate, const char *ending, struct rdpmc_error *error)
{
    audit_rows rows = region_rows(&replay->table, &replay->locator);
    struct rdpmc_error unwritten;

    if (!list_count(rows) || (ending && list_items(rows)->api == API_NONE)) {
        list_free(rows);
        return rdpmc_fail(
            error, -ENODATA, "%s had no region: %s.%s",
            text_join(*request->operands, " ", ending ? text_join(ending, " ", "and") : ""),
            why_no_region(replay), text_after(" ", text_list_join(result->warnings, " ")));
    }

    text_list repeating LIST_AUTO = regions_repeating(&replay->table);
    warn(result, "rep instructions make many of the loads or stores of", repeating,
         ". " REPEATED_CAVEAT);
    if (ending)
        list_add(result->warnings,
                 text_printf("The program %s. The report has the regions that had ended by then.",
                             ending));
    result->regions = rows;
    result->unjudged.array = g_steal_pointer(&replay->unjudged.array);
    result->by_thread = region_thread_rows(&replay->table);
    if (regions_have_threads(&replay->table))
        list_add(result->notes,
                 "An audit tells OpenMP's threads to sleep while they wait. On hardware they "
                 "spin first, which is counted too, unless OMP_WAIT_POLICY=passive is set.");
    audit_gate_judge(gate, result, &request->verdict);
    conclude(result, replay);
    /* The report is still written. */
    if (add_misses(result, replay, request, &unwritten))
        request->verdict = unwritten;
    return 0;
}

static int audit(struct result *result, struct request *request, struct watched_program *program,
                 const struct api_choice *choice, const struct audit_gate *gate,
                 struct rdpmc_error *error)
{
    text_list uncounted LIST_AUTO = api_set_variables(&program->environment, choice);
    struct replay replay;

    replay_open(&replay, choice->events, g_environ_getenv(program->environment, "PAPI_EVENTS"));

    int status = watch_program(program, &request->session, &replay, error);
    if (status >= 0) {
        warn_of_gaps(result, &replay, uncounted);
        describe_layers(result, &replay);
        status = report(result, &replay, request, gate, describe_ending(result, status), error);
    }
    replay_close(&replay);
    return status;
}

static void describe(struct result *result, const struct request *request)
{
    describe_source(result, &request->session);
    result->source_reason = "only the virtual PMU can keep a cache that the API never touches";
    result->host.pinned_cpu = NAN;
    result->options.faults = request->settings.simulation.faults;
    result->options.seed = request->settings.simulation.seed;
    result->options.baseline = request->baseline;
    result->options.limits = request->limits;
    LIST_FOR_EACH (pattern, request->layers)
        list_add(result->options.layers, *pattern);
    result->versions.of[LIBRARY_OURS] = PACKAGE_VERSION;
}

/* The program gets the environment and the CPUs that we had before the session changed them. */
int analyse_audit(struct result *result, struct request *request, struct rdpmc_error *error)
{
    struct watched_program program = {request->operands, g_get_environ(), request->layers,
                                      request->reports_to_stdout};
    struct event_list events = {.domain = RDPMC_DOMAIN_USER,
                                .preset_table = text_keep(home_path(PRESET_TABLE).text)};
    const bool overrides = request->settings.event_source_count;
    struct session *session = &request->session;
    struct audit_gate gate = {0};
    text_list ignored LIST_AUTO = {0};
    cpu_set_t cpus;

    sched_getaffinity(0, sizeof cpus, &cpus);

    int status = check_request(request, error);
    if (!status)
        status = audit_gate_load(&gate, request, error);
    if (!status)
        status = session_open(session, &request->settings, &ignored, error);
    if (!status)
        status = session_choose_source(session, &request->settings, error);
    sched_setaffinity(0, sizeof cpus, &cpus);
    events.core = session->core;
    if (!status)
        status = choose_events(&events, &request->settings, error);
    if (!status) {
        describe(result, request);
        status = audit_gate_check(&gate, result, error);
    }
    if (!status)
        status =
            audit(result, request, &program,
                  &(struct api_choice){&events, overrides, &cpus, session->scratch}, &gate, error);
    session->warnings = NULL;
    audit_gate_free(&gate);
    g_strfreev(program.environment);
    event_list_free(&events);
    return status;
}
