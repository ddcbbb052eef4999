/* audit: how wrong the counts are that a program gets from its own PAPI or LIKWID. */
#include "config.h"

#include "analysis.h"

#include "audit/api_variables.h"
#include "audit/verdict.h"
#include "audit/watch.h"
#include "events/preset.h"
#include "machine/home.h"
#include "machine/hypervisor.h"
#include "measure/describe.h"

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
    text_list repeating LIST_AUTO = region_table_repeating(&replay->table);

    warn(result, "PAPI did not add", replay->refused, ".");
    if (replay->has_cycles)
        list_add(
            result->warnings,
            "The program's own figures of cycles mean nothing here, nor does its IPC: " NO_CYCLES
            ", and gave it one for each instruction.");
    if (replay->has_likwid)
        list_add(result->notes, "LIKWID's own figures of cycles, and its metrics from them, mean "
                                "nothing here: " NO_CYCLES ".");
    warn(result, "rep instructions make much of the loads or stores of", repeating,
         ". " REPEATED_CAVEAT);
    warn(result, "A call that never ended is left out:", replay->unended, ".");
    if (replay->has_likwid)
        warn(result, "LIKWID has no counter for", uncounted, ".");
    if (replay->table.calls_left_out)
        list_add(
            result->warnings,
            text_printf("Only the first %s regions are audited; %s calls of others are left out.",
                        text_number(AUDIT_REGIONS_MAX),
                        text_number((double)replay->table.calls_left_out)));
}

static int refuse_without_regions(const struct result *result, const struct replay *replay,
                                  const char *program, const char *ending,
                                  struct rdpmc_error *error)
{
    const char *lead =
        text_join(text_join(program, " ", ending), ending ? " and " : " ", "had no region");

    if (replay->calls)
        return rdpmc_fail(error, -ENODATA,
                          "%s: of its %s calls of PAPI or LIKWID, no two enclosed a count.%s", lead,
                          text_number((double)replay->calls),
                          text_after(" ", text_list_join(result->warnings, " ")));
    rdpmc_error_set(error, -ENODATA, "%s: no call of PAPI or of LIKWID's markers was seen", lead);
    return ending ? -ENODATA
                  : rdpmc_advise(error, "LIKWID's macros need -DLIKWID_PERFMON, and a statically "
                                        "linked program needs its symbols");
}

static int audit(struct result *result, const struct request *request,
                 struct watched_program *program, const struct api_choice *choice,
                 struct rdpmc_error *error)
{
    text_list uncounted LIST_AUTO = api_set_variables(&program->environment, choice);
    struct replay replay;

    replay_open(&replay, choice->events);

    int status = watch_program(program, &request->session, &replay, error);
    if (status >= 0) {
        const char *ending = describe_ending(result, status);

        result->regions = region_table_rows(&replay.table, replay.objects);
        warn_of_gaps(result, &replay, uncounted);
        status = list_count(result->regions)
                     ? 0
                     : refuse_without_regions(result, &replay, *program->argv, ending, error);
        if (ending)
            list_add(result->warnings,
                     text_printf("The program %s. These are its regions until then.", ending));
        verdict_give(result);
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
    result->versions.of[LIBRARY_OURS] = PACKAGE_VERSION;
}

/* The program gets the environment and the CPUs that we had before the session changed them. */
int analyse_audit(struct result *result, struct request *request, struct rdpmc_error *error)
{
    struct watched_program program = {request->operands, g_get_environ(),
                                      request->reports_to_stdout};
    struct event_list events = {.domain = RDPMC_DOMAIN_USER,
                                .preset_table = text_keep(home_path(PRESET_TABLE).text)};
    const bool overrides = request->settings.event_source_count;
    struct session *session = &request->session;
    text_list ignored LIST_AUTO = {0};
    cpu_set_t cpus;

    sched_getaffinity(0, sizeof cpus, &cpus);

    int status = check_request(request, error);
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
        status = audit(result, request, &program,
                       &(struct api_choice){&events, overrides, &cpus, session->scratch}, error);
    }
    session->warnings = NULL;
    g_strfreev(program.environment);
    event_list_free(&events);
    return status;
}
