/* Fills the parts of a result that say where and how it was measured. */
#include "describe.h"

#include "events/spelling.h"
#include "kernel_build.h"
#include "machine/hypervisor.h"
#include "machine/parts.h"
#include "machine/rank.h"
#include "versions.h"

#include <sys/utsname.h>

static double unless_zero(uint64_t number)
{
    return number ? (double)number : NAN;
}

static double unless_negative(int64_t number)
{
    return number < 0 ? NAN : (double)number;
}

static struct host_cache describe_cache(struct cache cache)
{
    return (struct host_cache){unless_zero(cache.bytes), unless_zero(cache.bytes ? cache.ways : 0)};
}

static struct host describe_host(const struct session *session)
{
    const char *policy = session->caches.tree_plru ? "plru" : "lru";
    struct utsname system;

    uname(&system);
    return (struct host){
        .name = text_keep(system.nodename),
        .cpu = text_keep(session->topology.model),
        .core = session->core->name,
        .kernel = text_keep(system.release),
        .hypervisor = text_keep(hypervisor_name()),
        .policy = session->source.starts_virtual_pmu ? policy : NULL,
        .pinned_cpu = session->topology.cpu,
        .rank = unless_negative(process_rank()),
        .l1d = describe_cache(session->caches.l1d),
        .l1i = describe_cache(session->caches.l1i),
        .l2 = describe_cache(session->caches.l2),
        .llc = describe_cache(session->caches.llc),
    };
}

#define AVX2_PATH                                                                                  \
    "This CPU has AVX-512, but the simulated one shows only AVX2. Code built for AVX-512 runs as " \
    "it is; a library that chooses at run time, such as libc or a BLAS, takes its AVX2 path."

void describe_clock(struct result *result, const struct session *session)
{
    result->origin = (struct origin){SOURCE_CLOCK, false, inside_emulator()};
    result->source_reason = NULL;
    result->host = describe_host(session);
}

void describe_source(struct result *result, const struct session *session)
{
    const bool simulated = session->source.simulated;

    result->origin = (struct origin){simulated ? SOURCE_VIRTUAL : SOURCE_HARDWARE, simulated,
                                     !simulated && inside_emulator()};
    result->source_reason =
        simulated ? text_keep(rdpmc_error_message(&session->source.reason).text) : NULL;
    result->host = describe_host(session);
    if (simulated && __builtin_cpu_supports("avx512f") && !text_list_has(result->notes, AVX2_PATH))
        list_add(result->notes, AVX2_PATH);
}

void describe_session(struct result *result, const struct session *session,
                      const struct settings *settings)
{
    bool asks_likwid = result->kind == RESULT_DOCTOR || !settings->method_count;

    for (uint32_t i = 0; i < settings->method_count; i++)
        asks_likwid |= text_equal(settings->methods[i]->worker, LIKWID_WORKER);
    describe_source(result, session);
    result->versions = versions_find(session->environment, asks_likwid);
    result->options = (struct options){
        .source = source_options[settings->source],
        .fence = rdpmc_fence_names[settings->fence],
        .domain = domain_names[settings->domain],
        .kernel_file = settings->kernel_is_snippet ? NULL : settings->kernel_file,
        .snippet = settings->kernel_is_snippet ? settings->kernel_file : NULL,
        .fail_above = NAN,
        .cflags = text_keep(settings->cflags),
        .faults = settings->simulation.faults,
        .size = unless_zero(settings->size),
        .reps = unless_zero(settings->reps),
        .group = settings->group,
        .cpu = unless_negative(settings->cpu),
        .timeout = settings->timeout,
        .seed = settings->simulation.seed,
        .likwid_force = settings->likwid_force,
    };
    for (uint32_t i = 0; i < settings->method_count; i++)
        list_add(result->options.methods, settings->methods[i]->name);
    LIST_FOR_EACH (parameter, settings->parameters)
        list_add(result->options.params, *parameter);
}

static struct event_description describe_event(const struct plan *plan,
                                               const struct listed_event *event)
{
    struct event_description description = {.name = event->label, .pass = NAN};
    const char *spelt[EVENT_PARTS_MAX];

    for (uint32_t i = 0; i < event->part_count; i++) {
        const struct term *term = event_term(&plan->events, event, i);
        const struct placement *placement = &plan->placements[event->parts[i].term];
        const struct spelling spelling = spell_for_perf(&term->event, "cpu");

        spelt[i] = text_keep(spelling.text[0] ? spelling.text : term->name);
        description.encoding =
            text_join(description.encoding, event->parts[i].weight > 0 ? " + " : " - ",
                      formula_weighted(event->parts[i].weight, spelt[i]));
        if (event_is_single(event) && term->alias != RDPMC_ALIAS_COUNT)
            description.alias = rdpmc_aliases[term->alias].name;
        if (term->stand_in)
            description.approximate = term->stand_in;
        if (i == 0 && !placement->unavailable.message)
            description.pass = placement->pass + 1;
    }
    if (event->formula.count)
        description.encoding = formula_text(&event->formula, spelt);
    return description;
}

void describe_plan(struct result *result, const struct plan *plan)
{
    describe_session(result, plan->session, &plan->settings);
    for (uint32_t i = 0; i < plan->kernel_count; i++)
        list_add(result->options.kernels, plan_kernel_name(plan, i));
    LIST_FOR_EACH (event, plan->events.events) {
        list_add(result->options.events, event->label);
        list_add(result->events, describe_event(plan, event));
    }
    LIST_FOR_EACH (term, plan->events.terms) {
        if (term->event.kind == RDPMC_EVENT_BARE)
            list_add(result->notes, text_printf("%s counts whatever someone programmed into it, "
                                                "and stands still if nobody did.",
                                                term->name));
    }
    if (plan->settings.kernel_file)
        list_add(result->notes,
                 text_printf("One copy of your kernel includes its call and return: %s. The "
                             "command count takes them out.",
                             plan->settings.kernel_is_snippet
                                 ? SNIPPET_COST
                                 : "4 instructions, 2 branches, 1 load and 1 store"));
    if (plan->session->source.simulated && plan->settings.domain == RDPMC_DOMAIN_ALL)
        list_add(result->notes,
                 "The virtual PMU sees no kernel code, so --domain all gives the user part alone.");
}
