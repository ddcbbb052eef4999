/* The parts of a result document that say where and how it was measured. */
#include "document.h"

#include "events/spelling.h"
#include "json_value.h"
#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "versions.h"

#include <sys/utsname.h>

static json_t *cache_value(const struct cache *cache)
{
    if (!cache->bytes)
        return json_null();
    return json_pack("{sI so}", "bytes", (json_int_t)cache->bytes, "ways",
                     cache->ways ? json_integer(cache->ways) : json_null());
}

static json_t *host_value(const struct session *session)
{
    const char *policy = session->caches.tree_plru ? "plru" : "lru";
    struct utsname system;

    uname(&system);
    return json_pack("{so so ss so so si so so so so}", "name", text_value(system.nodename), "cpu",
                     text_value(session->topology.model), "core", session->core->name, "kernel",
                     text_value(system.release), "hypervisor", text_value(hypervisor_name()),
                     "pinned_cpu", (int)session->topology.cpu, "l1d",
                     cache_value(&session->caches.l1d), "l2", cache_value(&session->caches.l2),
                     "llc", cache_value(&session->caches.llc), "policy",
                     text_value(session->source.starts_virtual_pmu ? policy : NULL));
}

void document_describe_clock(json_t *document, const struct session *session)
{
    json_object_set_new(document, "source", json_string("clock"));
    json_object_set_new(document, "simulated", json_false());
    json_object_set_new(document, "emulated", json_boolean(inside_emulator()));
    json_object_set_new(document, "source_reason", json_null());
    json_object_set_new(document, "host", host_value(session));
}

void document_describe_source(json_t *document, const struct session *session)
{
    const bool simulated = session->source.simulated;

    json_object_set_new(document, "source",
                        json_string(source_names[simulated ? SOURCE_VIRTUAL : SOURCE_HARDWARE]));
    json_object_set_new(document, "simulated", json_boolean(simulated));
    json_object_set_new(document, "emulated", json_boolean(!simulated && inside_emulator()));
    json_object_set_new(document, "source_reason",
                        text_value(simulated ? session->source.reason.text : NULL));
    json_object_set_new(document, "host", host_value(session));
}

void document_describe_session(json_t *document, const struct session *session)
{
    document_describe_source(document, session);
    json_object_set_new(document, "versions",
                        versions_value((const char *const *)session->environment));
    json_object_set(document, "warnings", session->warnings);
}

void document_describe_settings(json_t *document, const struct settings *settings)
{
    json_t *methods = json_array();

    for (uint32_t i = 0; i < settings->method_count; i++)
        json_array_append_new(methods, json_string(settings->methods[i]->name));
    json_object_set_new(
        document, "options",
        json_pack("{ss so so so ss ss si so sf sb so so so sI}", "source",
                  source_names[settings->source], "methods", methods, "size",
                  settings->size ? json_integer((json_int_t)settings->size) : json_null(), "reps",
                  settings->reps ? json_integer(settings->reps) : json_null(), "fence",
                  fence_names[settings->fence], "domain", domain_names[settings->domain], "group",
                  (int)settings->group, "cpu",
                  settings->cpu == CPU_ANY ? json_null() : json_integer(settings->cpu), "timeout",
                  settings->timeout, "likwid_force", settings->likwid_force, "kernel_file",
                  text_value(settings->kernel_file), "cflags", text_value(settings->cflags),
                  "faults", text_value(settings->simulation.faults), "seed",
                  (json_int_t)settings->simulation.seed));
}

static json_t *encoding_value(const struct plan *plan, const struct listed_event *event)
{
    struct rdpmc_error sum = {""};

    for (uint32_t i = 0; i < event->part_count; i++) {
        const struct term *term = &plan->events.terms[event->parts[i].term];
        const struct spelling spelling = spell_for_perf(&term->event, "cpu");

        rdpmc_error_format(&sum, "%s%s%s", sum.text,
                           i == 0                     ? ""
                           : event->parts[i].sign > 0 ? " + "
                                                      : " - ",
                           spelling.text[0] ? spelling.text : term->name);
    }
    return text_value(sum.text);
}

static json_t *event_value(const struct plan *plan, const struct listed_event *event)
{
    const char *alias = NULL, *stand_in = NULL;
    json_t *pass = json_null();

    for (uint32_t i = 0; i < event->part_count; i++) {
        const struct term *term = &plan->events.terms[event->parts[i].term];
        const struct placement *placement = &plan->placements[event->parts[i].term];

        if (event->part_count == 1 && term->alias != RDPMC_ALIAS_COUNT)
            alias = rdpmc_aliases[term->alias].name;
        if (term->stand_in)
            stand_in = term->stand_in;
        if (i == 0 && !placement->unavailable)
            pass = json_integer(placement->pass + 1);
    }
    return json_pack("{so so so so so}", "name", text_value(event->label), "alias",
                     text_value(alias), "encoding", encoding_value(plan, event), "approximate",
                     text_value(stand_in), "pass", pass);
}

static json_t *array_field(json_t *document, const char *key)
{
    if (!json_is_array(json_object_get(document, key)))
        json_object_set_new(document, key, json_array());
    return json_object_get(document, key);
}

void document_add_note(json_t *document, json_t *text)
{
    json_array_append_new(array_field(document, "notes"), text);
}

void document_describe_plan(json_t *document, const struct plan *plan)
{
    document_describe_settings(document, &plan->settings);

    json_t *options = json_object_get(document, "options");
    for (uint32_t i = 0; i < plan->kernel_count; i++)
        json_array_append_new(array_field(options, "kernels"),
                              text_value(plan_kernel_name(plan, i)));
    for (uint32_t i = 0; i < plan->events.count; i++) {
        json_array_append_new(array_field(options, "events"),
                              text_value(plan->events.events[i].label));
        json_array_append_new(array_field(document, "events"),
                              event_value(plan, &plan->events.events[i]));
    }
    for (uint32_t i = 0; i < plan->events.term_count; i++) {
        const struct term *term = &plan->events.terms[i];

        if (term->event.kind == RDPMC_EVENT_BARE)
            document_add_note(document, json_sprintf("%s counts whatever someone programmed into "
                                                     "it, and stands still if nobody did.",
                                                     term->name));
    }
    if (plan->settings.kernel_file)
        document_add_note(
            document,
            json_string("One copy of your kernel includes its call and return: 4 instructions, "
                        "2 branches, 1 load and 1 store."));
    if (plan->session->source.simulated && plan->settings.domain == RDPMC_DOMAIN_ALL)
        document_add_note(
            document,
            json_string(
                "The virtual PMU sees no kernel code, so --domain all gives the user part alone."));
}

void document_add_table(json_t *document, const char *title, const char *name, json_t *rows,
                        const char *const *columns)
{
    json_t *described = json_array();

    for (; *columns; columns += 2)
        json_array_append_new(described,
                              json_pack("{ss ss}", "key", columns[0], "title", columns[1]));
    json_array_append_new(
        array_field(document, "tables"),
        json_pack("{so ss so}", "title", text_value(title), "rows", name, "columns", described));
    json_object_set_new(document, name, rows);
}
