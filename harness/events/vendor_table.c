/* A vendor's events by name. A name may stand several times: once for each kind of core. */
#include "vendor_table.h"

#include "papi_component/events/code.h"

#include <errno.h>

static char *key_of(const char *name)
{
    return g_strdelimit(g_ascii_strup(name, -1), ":", '.');
}

static void free_positions(void *positions)
{
    g_array_unref(positions);
}

void vendor_table_add(struct vendor_table *table, struct vendor_event event)
{
    const size_t position = list_count(table->events);
    g_autofree char *key = key_of(event.name);

    if (!table->by_name)
        table->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_positions);
    if (!g_hash_table_contains(table->by_name, key))
        g_hash_table_insert(table->by_name, g_strdup(key),
                            g_array_new(false, false, sizeof position));
    g_array_append_val(g_hash_table_lookup(table->by_name, key), position);
    list_add(table->events, event);
}

static int check_unit(const struct vendor_event *event, const struct cpu_model *cpu,
                      struct rdpmc_error *error)
{
    if (event->is_intels && cpu->core->vendor == RDPMC_VENDOR_AMD)
        return rdpmc_fail(error, -EOPNOTSUPP,
                          "the list is Intel's, and its code counts something else on %s",
                          cpu->core->name);
    if (!event->unit || text_equal(event->unit, "cpu") || text_equal(event->unit, cpu->pmu))
        return 0;
    if (g_str_has_prefix(event->unit, "cpu_"))
        return rdpmc_fail(error, -EOPNOTSUPP, "it belongs to %s, not to this kind of core",
                          event->unit);
    return rdpmc_fail(error, -EOPNOTSUPP,
                      "it belongs to the unit %.40s, and rdpmc reads only the core's own counters",
                      event->unit);
}

struct vendor_event *vendor_table_find(const struct vendor_table *table, const char *name,
                                       const struct cpu_model *cpu, struct rdpmc_error *error)
{
    g_autofree char *key = key_of(name);
    const GArray *positions = table->by_name ? g_hash_table_lookup(table->by_name, key) : NULL;
    struct vendor_event *found = NULL;
    struct rdpmc_error refusal = {0};

    for (size_t i = 0; i < array_count(positions); i++) {
        struct vendor_event *event =
            &list_items(table->events)[g_array_index(positions, size_t, i)];

        if (check_unit(event, cpu, &refusal))
            continue;
        if (found && !text_equal(found->fields, event->fields)) {
            rdpmc_error_set(error, -EINVAL, "%.200s has it as both %s and %s", table->title,
                            found->fields, event->fields);
            rdpmc_error_advise(error, "give the list of one kind of core");
            return NULL;
        }
        found = found ? found : event;
    }
    if (!found && refusal.code)
        *error = refusal;
    return found;
}

int vendor_event_encode(const struct vendor_event *listed, struct rdpmc_event *event,
                        const struct rdpmc_core *core, struct rdpmc_error *error)
{
    g_autofree char *fields = g_strdup(listed->fields);

    *event = (struct rdpmc_event){.kind = RDPMC_EVENT_RAW};
    if (rdpmc_code_add_fields(event, fields, core, error))
        return rdpmc_wrap(error, -EOPNOTSUPP, "the list gives it as %.200s, where %s",
                          listed->fields, error->cause);
    if (rdpmc_code_of_fixed(event, listed->name, core, error))
        return error->code;
    return event->config ? 0 : rdpmc_fail(error, -EOPNOTSUPP, "the list gives it no code");
}

void vendor_table_free(struct vendor_table *table)
{
    list_free(table->events);
    g_clear_pointer(&table->by_name, g_hash_table_unref);
}
