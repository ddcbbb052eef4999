/* Turns settings into a plan. */
#include "plan.h"

#include "events/event_file.h"
#include "events/preset.h"
#include "events/simulated.h"
#include "kernels/table.h"
#include "machine/home.h"
#include "machine/parts.h"
#include "worker_run.h"

#include <errno.h>
#include <string.h>

#define NAMES_SHOWN 3

static int explain_unknown_event(const struct plan *plan, struct rdpmc_error *error)
{
    text_list aliases LIST_AUTO = {0};

    for (size_t i = 0; i < RDPMC_ALIAS_COUNT; i++) {
        if (plan->session->core->aliases[i].config)
            list_add(aliases, rdpmc_aliases[i].name);
    }
    error->code = -EINVAL;
    return rdpmc_advise(
        error, "%s",
        text_join(error->remedy.advice, "\n",
                  text_printf("valid events are %s; the vendor's, perf's, PAPI's and LIKWID's "
                              "names; and codes such as r08d1, D1.08 and 0x4108D1",
                              text_list_join(aliases, " "))));
}

static int list_events(struct plan *plan, struct rdpmc_error *error)
{
    const struct settings *settings = &plan->settings;

    plan->events = (struct event_list){.core = plan->session->core,
                                       .domain = settings->domain,
                                       .preset_table = text_keep(home_path(PRESET_TABLE).text)};
    for (uint32_t i = 0; i < settings->event_source_count; i++) {
        const struct event_source *source = &settings->events[i];
        const int status = source->is_file ? event_file_read(&plan->events, source->text, error)
                                           : event_list_add_all(&plan->events, source->text, error);

        if (status)
            return status == -ENOENT ? explain_unknown_event(plan, error) : status;
    }
    return 0;
}

static void add_kernel(struct plan *plan, uint32_t id)
{
    plan->kernels[plan->kernel_count++] = job_kernel_for(plan->session, &plan->settings, id);
}

static void list_kernels(struct plan *plan)
{
    const struct settings *settings = &plan->settings;

    for (uint32_t i = 0; i < settings->kernel_count; i++)
        add_kernel(plan, settings->kernels[i]);
    if (settings->kernel_file)
        add_kernel(plan, KERNEL_USER);
    for (uint32_t id = 0; !settings->kernel_count && !settings->kernel_file && id < KERNEL_USER;
         id++)
        add_kernel(plan, id);
}

struct job_event job_event_of(const struct term *term, uint32_t counter)
{
    struct job_event event = {.event = term->event,
                              .raw = term->raw,
                              .counter = counter,
                              .in_libpfm4 = term->libpfm4_name,
                              .starts_pass = term->starts_pass};

    g_strlcpy(event.name, term->libpfm4_name ? term->libpfm4_name : term->name, sizeof event.name);
    return event;
}

static void refuse(struct plan *plan, uint32_t term, struct rdpmc_error *error)
{
    plan->placements[term].unavailable = reason_of(rdpmc_error_wrap(
        error, error->code, "%s: %s", list_items(plan->events.terms)[term].name, error->cause));
}

static int place_chunk(struct plan *plan, const struct job *job, const uint32_t *terms,
                       struct rdpmc_error *error)
{
    struct worker_run run;
    struct record record;

    for (worker_start(&run, plan->session, DIRECT_WORKER, job); worker_next(&run, &record);) {
        if (record.kind == RECORD_ITEM_FAILED) {
            refuse(plan, terms[record.item], &record.failure);
            continue;
        }
        plan->pass_count += record.placed.starts_pass;

        struct pass *pass = &plan->passes[plan->pass_count - 1];
        pass->terms[pass->count++] = terms[record.item];
        plan->placements[terms[record.item]] =
            (struct placement){{0}, plan->pass_count - 1, record.placed.counter};
    }
    *error = run.failure;
    return error->code ? rdpmc_wrap(error, -EIO, "cannot try the events: %s", error->cause) : 0;
}

static void free_placements(struct plan *plan)
{
    g_clear_pointer(&plan->placements, g_free);
    g_clear_pointer(&plan->passes, g_free);
    plan->pass_count = 0;
}

/* Trying an event has put it on its counter, and on Intel rewritten every fixed one's control. */
static bool is_overwritten(const struct plan *plan, uint32_t ecx)
{
    LIST_FOR_EACH (term, plan->events.terms) {
        const struct placement *placed = &plan->placements[term - list_items(plan->events.terms)];

        if (term->event.kind != RDPMC_EVENT_BARE && !placed->unavailable.message &&
            placed->counter != COUNTER_UNKNOWN &&
            (placed->counter == ecx || placed->counter & ecx & RDPMC_ECX_FIXED))
            return true;
    }
    return false;
}

static void refuse_overwritten_counters(struct plan *plan)
{
    for (uint32_t i = 0; i < list_count(plan->events.terms); i++) {
        const struct rdpmc_event *event = &list_items(plan->events.terms)[i].event;
        struct rdpmc_error error;

        if (event->kind != RDPMC_EVENT_BARE || plan->placements[i].unavailable.message ||
            !is_overwritten(plan, (uint32_t)event->config))
            continue;
        rdpmc_error_set(&error, -EBUSY, "Linux has reprogrammed it for another of the events");
        refuse(plan, i,
               rdpmc_error_advise(
                   &error, "program it again, and count bare counters in a run of their own"));
    }
}

static int place_terms(struct plan *plan, struct rdpmc_error *error)
{
    struct job job = job_for(plan->session, JOB_PLACE, "");
    const uint32_t count = (uint32_t)list_count(plan->events.terms);
    uint32_t terms[JOB_EVENTS_MAX];
    int status = 0;

    plan->placements = g_new0(struct placement, count + 1);
    plan->passes = g_new0(struct pass, count + 1);
    job.group = plan->settings.group;
    for (uint32_t term = 0; term < count && !status; term++) {
        const char *omission = plan->session->source.simulated
                                   ? omission_of_term(&list_items(plan->events.terms)[term])
                                   : NULL;

        if (omission) {
            refuse(plan, term, rdpmc_error_set(error, -ENOTSUP, "%s", omission));
        } else {
            terms[job.event_count] = term;
            job.events[job.event_count++] =
                job_event_of(&list_items(plan->events.terms)[term], COUNTER_UNKNOWN);
        }
        if (job.event_count == JOB_EVENTS_MAX || (job.event_count && term + 1 == count)) {
            status = place_chunk(plan, &job, terms, error);
            job.event_count = 0;
        }
    }
    if (!status)
        refuse_overwritten_counters(plan);
    return status;
}

static void warn_of_doubtful_codes(const struct plan *plan)
{
    text_list names LIST_AUTO = {0};
    const char *first = NULL;

    LIST_FOR_EACH (term, plan->events.terms) {
        const char *conflict = tables_conflict(&term->finding);

        warning_add_once(plan->session->warnings, term->finding.doubt);
        first = first ? first : conflict;
        if (conflict && conflict != first)
            list_add(names, term->finding.name);
    }
    warning_add_once(plan->session->warnings,
                     list_count(names) ? text_printf("%s They also disagree on %s; see 'explain'.",
                                                     first, text_list_enumerate(names, NAMES_SHOWN))
                                       : first);
}

static void warn_of_split_groups(const struct plan *plan)
{
    const char *group = NULL;
    uint32_t pass = 0;

    LIST_FOR_EACH (event, plan->events.events) {
        for (uint32_t i = 0; event->group && i < event->part_count; i++) {
            const struct placement *placed = &plan->placements[event->parts[i].term];

            if (placed->unavailable.message)
                continue;
            if (group == event->group && pass != placed->pass)
                warning_add_once(
                    plan->session->warnings,
                    text_printf("The events of %s are not all read in one window: a "
                                "pass holds what fits the counters, up to --group, and "
                                "an event is in one pass only.",
                                group));
            group = event->group;
            pass = placed->pass;
        }
    }
}

int plan_create(struct plan *plan, const struct session *session, const struct settings *settings,
                struct rdpmc_error *error)
{
    *plan = (struct plan){.session = session, .settings = *settings};
    settings_default_methods(&plan->settings, NULL);
    settings_default_events(&plan->settings, DEFAULT_EVENTS);
    list_kernels(plan);

    int status = list_events(plan, error);
    if (status)
        return status;

    const uint32_t rows = plan->settings.method_count * plan->kernel_count *
                          (uint32_t)list_count(plan->events.events);
    if (rows > RESULT_ROWS_MAX)
        return rdpmc_fail(
            error, -EINVAL,
            "that makes %u rows, and the limit is %d; choose fewer with --methods and --kernels",
            rows, RESULT_ROWS_MAX);
    if (settings->kernel_file)
        status = user_kernel_prepare(
            &plan->user_kernel, session,
            &(struct kernel_source){settings->kernel_file, settings->kernel_is_snippet},
            settings->cflags, &plan->kernels[plan->kernel_count - 1], error);
    if (!status)
        status = place_terms(plan, error);
    if (!status) {
        warn_of_doubtful_codes(plan);
        warn_of_split_groups(plan);
    }
    return status;
}

int plan_keep_events(struct plan *plan, uint32_t count, struct rdpmc_error *error)
{
    free_placements(plan);
    event_list_truncate(&plan->events, count);
    return place_terms(plan, error);
}

void plan_free(struct plan *plan)
{
    free_placements(plan);
    event_list_free(&plan->events);
}

const char *plan_kernel_name(const struct plan *plan, uint32_t kernel)
{
    const uint32_t id = plan->kernels[kernel].id;

    return id == KERNEL_USER ? plan->user_kernel.name : kernels[id].name;
}

uint32_t plan_slot(const struct plan *plan, uint32_t term)
{
    const struct pass *pass = &plan->passes[plan->placements[term].pass];
    uint32_t slot = 0;

    while (pass->terms[slot] != term)
        slot++;
    return slot;
}

struct reason plan_refusal(const struct plan *plan, const struct listed_event *event)
{
    for (uint32_t i = 0; i < event->part_count; i++) {
        if (plan->placements[event->parts[i].term].unavailable.message)
            return plan->placements[event->parts[i].term].unavailable;
    }
    return reason_in_words(event->unavailable);
}

void plan_fill_events(const struct plan *plan, const struct pass *pass, struct job *job)
{
    job->event_count = pass->count;
    for (uint32_t i = 0; i < pass->count; i++)
        job->events[i] = job_event_of(&list_items(plan->events.terms)[pass->terms[i]],
                                      plan->placements[pass->terms[i]].counter);
}
