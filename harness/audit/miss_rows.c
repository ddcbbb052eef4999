/* Sums the misses of instructions by their source lines, and those of data by their names. */
#include "miss_rows.h"

/* Of inlined functions, the innermost that the user wrote. */
static struct source_place own_place(source_places places)
{
    LIST_FOR_EACH (place, places) {
        if (!place_is_in_system_header(place))
            return *place;
    }
    return list_count(places) ? *list_items(places) : (struct source_place){0};
}

static int by_key(const void *first, const void *second)
{
    const struct miss_row *a = first, *b = second;
    const char *const texts[][2] = {
        {a->name, b->name}, {a->file, b->file}, {a->function, b->function}, {a->object, b->object}};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (!text_equal(texts[i][0], texts[i][1]))
            return g_strcmp0(texts[i][0], texts[i][1]);
    }
    return (a->line > b->line) - (a->line < b->line);
}

static int by_falling_size(const void *first, const void *second)
{
    const double lead = miss_row_size(second) - miss_row_size(first);

    return lead ? (lead > 0) - (lead < 0) : by_key(first, second);
}

/* Appends one row for each key that is left. */
static void add_summed(miss_rows *all, miss_rows rows, bool keeps_code, bool keeps_name)
{
    miss_rows keyed LIST_AUTO = {0}, summed LIST_AUTO = {0};
    struct miss_row *last = NULL;

    LIST_FOR_EACH (row, rows) {
        struct miss_row *copy = list_add(keyed, *row);

        copy->name = keeps_name ? copy->name : NULL;
        if (!keeps_code) {
            copy->file = copy->function = copy->object = NULL;
            copy->line = NAN;
        }
    }
    g_array_sort(keyed.array, by_key);
    LIST_FOR_EACH (row, keyed) {
        if (!last || by_key(last, row)) {
            last = list_add(summed, *row);
            continue;
        }
        last->total_true += row->total_true;
        last->total_pollution += row->total_pollution;
    }
    g_array_sort(summed.array, by_falling_size);
    LIST_FOR_EACH (row, summed) {
        if (miss_row_size(row))
            list_add(*all, *row);
    }
}

static void add_event(struct miss_lists *lists, const struct audited_region *region,
                      const struct event_sums *sums, const struct locator *locator,
                      const struct data_names *names, bool with_both)
{
    miss_rows rows LIST_AUTO = {0};

    LIST_FOR_EACH (miss, sums->misses.misses) {
        struct source_place place = own_place(locator_places(locator, miss->code));

        /* In a stripped file, addr2line takes the last name that is left before the address. */
        if (!place.file && !miss->has_symbol)
            place.function = NULL;
        /* Without an API's count there is no pollution to speak of. */
        list_add(rows,
                 {region->name, sums->event->label, region->api, place.file, place.function,
                  locator_path(locator, miss->code.object), place.line ? (double)place.line : NAN,
                  data_name(names, miss->datum), (double)(int64_t)miss->clean,
                  region->api ? (double)(int64_t)(miss->seen - miss->clean) : NAN});
    }
    if (!list_count(rows))
        return;
    add_summed(&lists->lines, rows, true, false);
    add_summed(&lists->data, rows, false, true);
    if (with_both)
        add_summed(&lists->both, rows, true, true);
}

struct miss_lists miss_rows_of(const struct region_table *table, const struct locator *locator,
                               const struct data_names *names, bool with_both)
{
    struct miss_lists lists = {0};

    LIST_FOR_EACH (region, table->regions) {
        LIST_FOR_EACH (sums, (*region)->all.events)
            add_event(&lists, *region, sums, locator, names, with_both);
    }
    return lists;
}
