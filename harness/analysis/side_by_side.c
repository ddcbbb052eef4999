/* The tables of a comparison: a table a topic, with the runs side by side or summed up. */
#include "outliers.h"

#define MOST_SIDE_BY_SIDE 6
#define MOST_DIFFERENCES 40
#define MOST_STATES 4
#define MOST_NAMES 3

static struct listing *add_listing(struct result *comparison, const char *title)
{
    const char *name = text_printf("table_%zu", list_count(comparison->listings));
    struct listing *listing = list_add(comparison->listings, {.title = title, .name = name});

    listing_add_column(listing, "name", "", COLUMN_TEXT);
    return listing;
}

static void start_row(struct listing *listing, const char *name)
{
    listing_add_row(listing);
    listing_set(listing, "name", value_of_text(name));
}

static const char *run_key(size_t run)
{
    return text_printf("run_%zu", run + 1);
}

static bool is_in_topic(const struct figure_spread *spread, const char *topic)
{
    return spread->first->role != FIGURE_DETAIL && text_equal(spread->first->topic, topic);
}

static enum column_kind kind_of_topic(const struct run_set *set, const char *topic)
{
    LIST_FOR_EACH (spread, set->spreads) {
        if (is_in_topic(spread, topic) &&
            (spread->first->is_command || spread->measured || !spread->first->value.text))
            return spread->first->is_command ? COLUMN_COMMAND : COLUMN_NUMBER;
    }
    return COLUMN_TEXT;
}

static struct listing *add_side_listing(struct result *comparison, const struct run_set *set,
                                        const char *title, enum column_kind kind)
{
    struct listing *listing = add_listing(comparison, title);

    listing->commands = kind == COLUMN_COMMAND;
    for (size_t run = 0; run < list_count(set->runs); run++)
        listing_add_column(listing, run_key(run), list_items(set->runs)[run].name, kind);
    return listing;
}

/* `explained` holds the labels whose reason has been given, which later tables do not repeat. */
static void add_side_row(struct listing *listing, const struct run_set *set,
                         const struct figure_spread *spread, text_list *explained)
{
    const char *label = spread->first->label, *reason = NULL;

    start_row(listing, label);
    for (size_t run = 0; run < list_count(set->runs); run++) {
        const struct figure *figure = spread->by_run[run].figure;

        if (!figure)
            continue;

        struct value value = figure->value;
        value.margin = list_items(set->runs)[run].origin.simulated ? 0 : value.margin;
        listing_set(listing, run_key(run), value);
        reason = figure_reason(figure) ? figure->reason : reason;
    }
    if (spread->first->kernel && list_count(set->runs) == 2 && spread->measured == 2 &&
        spread->first->value.number != 0)
        listing_set(
            listing, "ratio",
            value_of_number(spread->by_run[1].figure->value.number / spread->first->value.number));
    if (reason && !text_list_has(*explained, label)) {
        listing_set(listing, "reason", value_of_text(reason));
        list_add(*explained, label);
    }
}

static struct listing *add_topic_side_by_side(struct result *comparison, const struct run_set *set,
                                              const struct figure *topic, text_list *explained)
{
    struct listing *listing =
        add_side_listing(comparison, set, topic->topic, kind_of_topic(set, topic->topic));

    if (topic->kernel && list_count(set->runs) == 2)
        listing_add_column(listing, "ratio", "ratio", COLUMN_NUMBER);
    if (topic->role == FIGURE_SETUP) {
        start_row(listing, "file");
        for (size_t run = 0; run < list_count(set->runs); run++)
            listing_set(listing, run_key(run),
                        value_of_text(text_printable(list_items(set->runs)[run].file->path, "")));
    }
    LIST_FOR_EACH (spread, set->spreads) {
        if (is_in_topic(spread, topic->topic))
            add_side_row(listing, set, spread, explained);
    }
    return listing;
}

static bool differs_in_detail(const struct figure_spread *spread)
{
    return spread->first->role == FIGURE_DETAIL && spread->odd;
}

static void add_topic_differences(struct result *comparison, const struct run_set *set,
                                  const char *topic)
{
    LIST(const struct figure_spread *) odd LIST_AUTO = {0};
    text_list explained LIST_AUTO = {0};

    LIST_FOR_EACH (spread, set->spreads) {
        if (differs_in_detail(spread) && text_equal(spread->first->topic, topic))
            list_add(odd, spread);
    }

    const size_t count = list_count(odd);
    const char *part =
        count > MOST_DIFFERENCES ? text_printf(" (%d of %zu)", MOST_DIFFERENCES, count) : "";
    struct listing *listing = add_side_listing(
        comparison, set, text_printf("Rows that differ: %s%s", topic, part), COLUMN_NUMBER);
    for (size_t i = 0; i < MIN(count, MOST_DIFFERENCES); i++)
        add_side_row(listing, set, list_items(odd)[i], &explained);
}

static void add_differences(struct result *comparison, const struct run_set *set)
{
    text_list topics LIST_AUTO = {0};

    LIST_FOR_EACH (spread, set->spreads) {
        if (differs_in_detail(spread) && !text_list_has(topics, spread->first->topic))
            list_add(topics, spread->first->topic);
    }
    LIST_FOR_EACH (topic, topics)
        add_topic_differences(comparison, set, *topic);
}

/* NULL for a number. */
static const char *state_of(const struct figure *figure)
{
    return !figure || figure->value.type == VALUE_NUMBER
               ? NULL
               : text_join(figure_state(figure), ": ", figure_reason(figure));
}

static const char *describe_state(const struct run_set *set, const struct figure_spread *spread,
                                  const char *state)
{
    text_list owners LIST_AUTO = {0};

    for (size_t run = 0; run < list_count(set->runs); run++) {
        if (text_equal(state_of(spread->by_run[run].figure), state))
            list_add(owners, list_items(set->runs)[run].name);
    }
    if (list_count(owners) == list_count(set->runs) || !list_count(owners))
        return list_count(owners) ? state : "";
    return text_printf("%s (%s)", *state ? state : "none",
                       list_count(owners) <= MOST_NAMES
                           ? text_list_enumerate(owners, MOST_NAMES)
                           : text_printf("%zu runs", list_count(owners)));
}

/* "6.1.0 (997 runs); 6.5.0 (n7 and n8)": each state but "measured", and the runs in it. */
static const char *describe_states(const struct run_set *set, const struct figure_spread *spread)
{
    text_list states LIST_AUTO = {0};
    const char *text = "";

    if (spread->first->value.text && !text_equal(spread->usual, STATE_MEASURED))
        list_add(states, spread->usual);
    for (size_t run = 0; run < list_count(set->runs); run++)
        list_add(states, state_of(spread->by_run[run].figure));
    text_list_distinct(&states);
    for (size_t i = 0; i < MIN(list_count(states), MOST_STATES); i++)
        text = text_join(text, "; ", describe_state(set, spread, list_items(states)[i]));
    return list_count(states) > MOST_STATES
               ? text_printf("%s; and %zu more", text, list_count(states) - MOST_STATES)
               : text;
}

static void add_topic_ranges(struct result *comparison, const struct run_set *set,
                             const char *topic)
{
    static const char *const keys[] = {"runs", "lowest", "median", "highest", "odd"};
    struct listing *listing = add_listing(comparison, topic);
    bool has_numbers = false, has_states = false;

    LIST_FOR_EACH (spread, set->spreads) {
        if (!is_in_topic(spread, topic))
            continue;

        const double numbers[] = {(double)spread->measured, spread->lowest, spread->median,
                                  spread->highest, (double)spread->odd};
        const char *states = describe_states(set, spread);
        start_row(listing, spread->first->label);
        listing_set(listing, "states", value_of_text(states));
        for (size_t i = 0; spread->measured && i < G_N_ELEMENTS(keys); i++) {
            struct value value = value_of_number(numbers[i]);

            value.lower_bound =
                spread->first->value.lower_bound && i >= 1 && i <= 3; /* the three figures */
            listing_set(listing, keys[i], value);
        }
        has_numbers |= spread->measured > 0;
        has_states |= *states != '\0';
    }
    for (size_t i = 0; has_numbers && i < G_N_ELEMENTS(keys); i++)
        listing_add_column(listing, keys[i], keys[i], COLUMN_NUMBER);
    if (has_states)
        listing_add_column(listing, "states", has_numbers ? "other runs" : "value", COLUMN_TEXT);
}

static void add_topics(struct result *comparison, const struct run_set *set, enum figure_role role)
{
    text_list topics LIST_AUTO = {0}, explained LIST_AUTO = {0};

    LIST_FOR_EACH (spread, set->spreads) {
        const struct figure *figure = spread->first;

        if (figure->role != role || text_list_has(topics, figure->topic))
            continue;
        if (list_count(set->runs) > MOST_SIDE_BY_SIDE)
            add_topic_ranges(comparison, set, figure->topic);
        else
            add_topic_side_by_side(comparison, set, figure, &explained)->bars =
                list_count(topics) || figure->value.text ? NULL : "";
        list_add(topics, figure->topic);
    }
}

void side_by_side_add(struct result *comparison, const struct run_set *set)
{
    const size_t start = list_count(comparison->listings), count = list_count(set->runs);
    const struct saved_run *first = list_items(set->runs);

    add_topics(comparison, set, FIGURE_HEADLINE);
    if (count <= MOST_SIDE_BY_SIDE)
        add_differences(comparison, set);
    add_topics(comparison, set, FIGURE_SETUP);
    if (list_count(comparison->listings) > start)
        list_items(comparison->listings)[start].section = (struct section){
            text_printf("%zu run%s: %s", count, count == 1 ? "" : "s", first->title),
            first->origin};
}
