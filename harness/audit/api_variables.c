/* What the user has set stays, but for the events if --events is given, and for how threads wait.
 */
#include "api_variables.h"

#include "events/spelling.h"
#include "machine/msr_device.h"
#include "modelled_event.h"

#include <errno.h>

int api_check_events(const struct event_list *chosen, struct rdpmc_error *error)
{
    LIST_FOR_EACH (event, chosen->events) {
        if (event->unavailable)
            return rdpmc_fail(error, -EINVAL, "--events: %s", event->unavailable);
        if (event->formula.count || (event->part_count > 1 && strpbrk(event->label, "+- ")))
            return rdpmc_advise(
                rdpmc_error_set(error, -EINVAL,
                                "--events: '%s' is not an event that PAPI or LIKWID would report",
                                event->label),
                "list its terms");
        for (uint32_t i = 0; i < event->part_count; i++) {
            if (!model_of_term(event_term(chosen, event, i)))
                return rdpmc_advise(
                    rdpmc_error_set(error, -EINVAL,
                                    "--events: the virtual PMU does not simulate %s", event->label),
                    "choose events of instructions, branches, loads, stores, floating-point "
                    "operations or the caches");
        }
    }
    return 0;
}

static const char *papi_events(const struct event_list *chosen)
{
    const char *names = "";

    LIST_FOR_EACH (event, chosen->events)
        names = text_join(names, ",", papi_name_of(chosen, event));
    return names;
}

static const char *likwid_events(const struct event_list *chosen, text_list *left_out)
{
    const char *names = "";
    uint32_t general = 0;

    LIST_FOR_EACH (term, chosen->terms) {
        const uint32_t fixed = fixed_counter_of(term->raw);

        if (likwid_cannot_count(&term->event, term->raw, RDPMC_VENDOR_INTEL) ||
            (!fixed && general == GENERAL_COUNTERS))
            list_add(*left_out, text_intern(term->name));
        else
            names = text_join(
                names, ",",
                text_intern(spell_for_likwid(&term->event, term->raw, fixed ? fixed : general++,
                                             RDPMC_VENDOR_INTEL)
                                .text));
    }
    return names;
}

static const char *cpu_list(const cpu_set_t *cpus)
{
    g_autoptr(GString) list = g_string_new("");

    for (uint32_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, cpus))
            g_string_append_printf(list, "%s%u", list->len ? "," : "", cpu);
    }
    return text_intern(list->str);
}

text_list api_set_variables(char ***environment, const struct api_choice *choice)
{
    text_list left_out = {0};
    const struct {
        const char *name, *value;
        bool overrides;
    } variables[] = {
        {"PAPI_EVENTS", papi_events(choice->events), choice->overrides},
        {"LIKWID_EVENTS", likwid_events(choice->events, &left_out), choice->overrides},
        {"LIKWID_MODE", "0", false},     /* by the msr device, without the daemon */
        {"LIKWID_PERF_PID", "0", false}, /* a perf_event build counts its own process */
        {"LIKWID_FORCE", "1", false},
        {"LIKWID_THREADS", cpu_list(choice->cpus), false},
        /* Simulated threads take turns, so one that spins would do so for all of its turn. */
        {"OMP_WAIT_POLICY", "passive", true},
        {"GOMP_SPINCOUNT", "0", true},
        {"KMP_BLOCKTIME", "0", true},
        {"OPENBLAS_THREAD_TIMEOUT", "4", true}, /* the least: 2 to that power, in cycles */
        {"LIKWID_FILEPATH", text_printf("%s/likwid-markers", choice->scratch), false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        *environment = g_environ_setenv(*environment, variables[i].name, variables[i].value,
                                        variables[i].overrides);
    return left_out;
}
