/* A name is a list of steps from the vague to the exact, of which it keeps the first, and those
 * that tell it from another datum. So a wrapper of malloc gets its callers added. */
#include "data_names.h"

#include <inttypes.h>

#define OTHER_MEMORY "other memory"

struct known_datum {
    struct audit_datum datum;
    const char *name;
    text_list steps;
};

static void free_datum(gpointer item)
{
    struct known_datum *known = item;

    list_free(known->steps);
    g_free(known);
}

void data_names_add(struct data_names *names, const struct audit_datum *datum, const char *symbol)
{
    struct known_datum *known = g_new(struct known_datum, 1);

    if (!names->by_number)
        names->by_number = g_hash_table_new_full(NULL, NULL, NULL, free_datum);
    *known = (struct known_datum){*datum, text_intern(symbol), {0}};
    g_hash_table_insert(names->by_number, GSIZE_TO_POINTER(datum->number), known);
}

typedef LIST(struct known_datum *) known_data;

static known_data list_data(const struct data_names *names)
{
    known_data data = {0};
    GHashTableIter each;

    if (!names->by_number)
        return data;
    g_hash_table_iter_init(&each, names->by_number);
    for (gpointer known; g_hash_table_iter_next(&each, NULL, &known);)
        list_add(data, known);
    return data;
}

void data_names_ask(const struct data_names *names, struct locator *locator)
{
    known_data data LIST_AUTO = list_data(names);

    LIST_FOR_EACH (known, data) {
        const struct audit_datum *datum = &(*known)->datum;

        for (uint32_t i = 0; datum->kind == DATUM_ALLOCATION && i < datum->site_count; i++)
            locator_ask(locator, datum->sites[i]);
    }
}

static bool is_system_library(const char *path)
{
    return !path || g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib");
}

static void add_call(text_list *steps, const char *place)
{
    list_add(*steps, text_after(list_count(*steps) ? " for " : "allocated at ", place));
}

static void add_calls(text_list *steps, const struct audit_datum *datum,
                      const struct locator *locator, bool own_only)
{
    for (uint32_t i = 0; i < datum->site_count; i++) {
        const struct audit_site site = datum->sites[i];
        const source_places places = locator_places(locator, site);

        if (own_only && is_system_library(locator_path(locator, site.object)))
            continue;
        if (!list_count(places) || !list_items(places)->file)
            add_call(steps, locator_address(locator, site));
        LIST_FOR_EACH (place, places) {
            if (place->file && !(own_only && place_is_in_system_header(place)))
                add_call(steps, text_printf("%s:%u", basename(place->file), place->line));
        }
    }
}

static text_list steps_of(const struct known_datum *known, const struct locator *locator)
{
    const struct audit_datum *datum = &known->datum;
    const char *path = datum->site_count ? locator_path(locator, datum->sites[0].object) : NULL;
    const char *file = path ? basename(path) : "a file";
    text_list steps = {0};

    if (datum->kind == DATUM_SYMBOL) {
        list_add(steps, known->name);
        list_add(steps, text_printf(" in %s", file));
        list_add(steps, text_printf(" at %#" PRIx64, datum->sites[0].address));
    }
    for (int32_t own_only = 1; datum->kind == DATUM_ALLOCATION && own_only >= 0; own_only--) {
        if (!list_count(steps))
            add_calls(&steps, datum, locator, own_only);
    }
    if (!list_count(steps))
        list_add(steps, datum->kind == DATUM_FILE    ? text_printf("unnamed data of %s", file)
                        : datum->kind == DATUM_STACK ? "stack"
                        : datum->kind == DATUM_CODE  ? "code"
                                                     : OTHER_MEMORY);
    return steps;
}

static const char fork_mark[] = "";

/* `next` gives, for the steps so far, the one step that follows them or fork_mark. */
static void note_steps(GHashTable *next, text_list steps)
{
    const char *start = "";

    LIST_FOR_EACH (step, steps) {
        const char *known = g_hash_table_lookup(next, start);

        g_hash_table_insert(next, (char *)start,
                            (char *)(!known || text_equal(known, *step) ? *step : fork_mark));
        start = text_join(start, "", *step);
    }
}

static const char *name_of(GHashTable *next, text_list steps)
{
    const char *start = "", *name = "";

    LIST_FOR_EACH (step, steps) {
        if (!*start || g_hash_table_lookup(next, start) == fork_mark)
            name = text_join(name, "", *step);
        start = text_join(start, "", *step);
    }
    return name;
}

void data_names_give(struct data_names *names, const struct locator *locator)
{
    g_autoptr(GHashTable) next = g_hash_table_new(g_str_hash, g_str_equal);
    known_data data LIST_AUTO = list_data(names);

    LIST_FOR_EACH (known, data) {
        (*known)->steps = steps_of(*known, locator);
        note_steps(next, (*known)->steps);
    }
    LIST_FOR_EACH (known, data)
        (*known)->name = name_of(next, (*known)->steps);
}

const char *data_name(const struct data_names *names, uint64_t number)
{
    const struct known_datum *known =
        names->by_number ? g_hash_table_lookup(names->by_number, GSIZE_TO_POINTER(number)) : NULL;

    return known ? known->name : OTHER_MEMORY;
}

void data_names_free(struct data_names *names)
{
    g_clear_pointer(&names->by_number, g_hash_table_unref);
}
