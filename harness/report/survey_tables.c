/* The tables of a comparison: a table a topic, with the runs side by side or summed up. */
#include "survey_tables.h"

#include <math.h>
#include <string.h>

#include "names.h"
#include "text.h"

#define MOST_SIDE_BY_SIDE 6
#define MOST_DIFFERENCES 40
#define MOST_STATES 4
#define MOST_NAMES 3

void survey_check(struct survey *survey, int status)
{
    survey->arena.failed |= status != 0;
}

json_t *survey_add_table(struct survey *survey, const char *title, const char *rows)
{
    json_t *table = json_pack("{ss ss s[]}", "title", title, "rows", rows, "columns");

    if (json_array_append_new(survey->tables, table) == 0)
        return table;
    survey->arena.failed = true;
    return NULL;
}

void survey_add_column(struct survey *survey, json_t *table, const char *key, const char *title)
{
    survey_check(survey, json_array_append_new(json_object_get(table, "columns"),
                                               json_pack("{ss ss}", "key", key, "title", title)));
}

/* A table with an array of its own, which `*rows` is set to. */
static json_t *add_table(struct survey *survey, const char *title, json_t **rows)
{
    const char *name = arena_printf(&survey->arena, "table_%zu", json_array_size(survey->tables));

    survey_check(survey, json_object_set_new(survey->document, name, json_array()));
    *rows = json_object_get(survey->document, name);

    json_t *table = survey_add_table(survey, title, name);
    survey_add_column(survey, table, "name", "");
    return table;
}

static json_t *number_or_null(double number)
{
    if (!isfinite(number))
        return json_null();
    return number == floor(number) && fabs(number) < 1e15 ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

static void mark_lower_bound(struct survey *survey, json_t *row, const char *key)
{
    survey_check(
        survey,
        json_object_set_new(row, arena_printf(&survey->arena, "%s_lower_bound", key), json_true()));
}

static const char *run_key(struct survey *survey, size_t run)
{
    return arena_printf(&survey->arena, "run_%zu", run + 1);
}

static json_t *add_side_table(struct survey *survey, const struct cohort *cohort, const char *title,
                              json_t **rows)
{
    json_t *table = add_table(survey, title, rows);

    for (size_t run = 0; run < cohort->run_count; run++)
        survey_add_column(survey, table, run_key(survey, run), cohort->names[run]);
    return table;
}

static json_t *side_row(struct survey *survey, const struct cohort *cohort,
                        const struct lineup *lineup, const char *label, bool with_reason)
{
    json_t *row = json_pack("{ss}", "name", label);

    for (size_t run = 0; run < cohort->run_count; run++) {
        const struct figure *figure = lineup->entries[run].figure;
        const char *key = run_key(survey, run);

        if (!figure)
            continue;
        survey_check(survey, json_object_set_new(row, key,
                                                 figure->text ? json_string(figure->text)
                                                              : number_or_null(figure->number)));
        if (figure->margin > 0 && !cohort->runs[run]->simulated)
            survey_check(survey,
                         json_object_set_new(
                             row, arena_printf(&survey->arena, "%s_ci", key),
                             json_pack("[oo]", number_or_null(figure->number - figure->margin),
                                       number_or_null(figure->number + figure->margin))));
        if (figure->lower_bound)
            mark_lower_bound(survey, row, key);
        if (figure->reason && with_reason)
            survey_check(survey, json_object_set_new(row, "reason", json_string(figure->reason)));
    }
    return row;
}

static bool is_in_topic(const struct lineup *lineup, const char *topic)
{
    return lineup->first->role != FIGURE_DETAIL && strcmp(lineup->first->topic, topic) == 0;
}

static void add_files_row(struct survey *survey, const struct cohort *cohort, json_t *rows)
{
    json_t *row = json_pack("{ss}", "name", "file");

    for (size_t run = 0; run < cohort->run_count; run++)
        survey_check(survey, json_object_set_new(
                                 row, run_key(survey, run),
                                 json_string(text_clean(&survey->arena, cohort->runs[run]->path))));
    survey_check(survey, json_array_append_new(rows, row));
}

/* `explained` holds the labels and reasons given so far, which later tables do not repeat. */
static void add_topic_side_by_side(struct survey *survey, const struct cohort *cohort,
                                   const struct figure *topic, bool charted,
                                   struct names *explained)
{
    json_t *rows, *table = add_side_table(survey, cohort, topic->topic, &rows);

    if (charted)
        survey_check(survey, json_object_set_new(table, "bars", json_string("")));
    if (topic->is_command)
        survey_check(survey, json_object_set_new(table, "commands", json_true()));
    if (topic->role == FIGURE_SETUP)
        add_files_row(survey, cohort, rows);
    for (size_t i = 0; i < cohort->lineup_count; i++) {
        const struct lineup *lineup = &cohort->lineups[i];
        const char *label = lineup->first->label;

        if (!is_in_topic(lineup, topic->topic))
            continue;

        json_t *row =
            side_row(survey, cohort, lineup, label, names_find(explained, label) == NAME_ABSENT);
        if (json_object_get(row, "reason"))
            names_add(explained, &survey->arena, label);
        survey_check(survey, json_array_append_new(rows, row));
    }
}

static void add_differences(struct survey *survey, const struct cohort *cohort)
{
    struct arena *arena = &survey->arena;
    const struct figure *example = NULL;
    size_t count = 0;
    json_t *rows;

    for (size_t i = 0; i < cohort->lineup_count; i++) {
        if (cohort->lineups[i].first->role == FIGURE_DETAIL && cohort->lineups[i].odd > 0) {
            example = cohort->lineups[i].first;
            count++;
        }
    }
    if (!example)
        return;
    add_side_table(survey, cohort,
                   arena_printf(arena, "Rows that differ: %s%s", example->topic,
                                count > MOST_DIFFERENCES
                                    ? arena_printf(arena, " (%d of %zu)", MOST_DIFFERENCES, count)
                                    : ""),
                   &rows);
    for (size_t i = 0; i < cohort->lineup_count && json_array_size(rows) < MOST_DIFFERENCES; i++) {
        const struct lineup *lineup = &cohort->lineups[i];

        if (lineup->first->role == FIGURE_DETAIL && lineup->odd > 0)
            survey_check(survey, json_array_append_new(rows, side_row(survey, cohort, lineup,
                                                                      lineup->first->label, true)));
    }
}

/* "6.1.0 (997); 6.5.0 (n7, n8 and n9)": each state but "measured", and the runs that have it. */
static const char *describe_states(struct survey *survey, const struct cohort *cohort,
                                   const struct lineup *lineup)
{
    struct arena *arena = &survey->arena;
    struct names states = {0}, owners[MOST_STATES] = {{0}};
    const char *text = "";

    if (lineup->usual && strcmp(lineup->usual, STATE_MEASURED) != 0 && lineup->first->text)
        names_add(&states, arena, lineup->usual);
    for (size_t run = 0; run < cohort->run_count; run++) {
        const struct figure *figure = lineup->entries[run].figure;

        if (!figure || (!figure->text && !isnan(figure->number)))
            continue;

        const size_t place = names_add(
            &states, arena, arena_join(arena, figure_state(figure), ": ", figure->reason));
        if (place < MOST_STATES)
            names_add(&owners[place], arena, cohort->names[run]);
    }
    for (size_t i = 0; i < states.count && i < MOST_STATES; i++) {
        const char *who = owners[i].count <= MOST_NAMES
                              ? names_list(&owners[i], arena, MOST_NAMES)
                              : arena_printf(arena, "%zu runs", owners[i].count);

        if (owners[i].count == cohort->run_count)
            text = states.items[i];
        else if (owners[i].count > 0)
            text = arena_join(
                arena, text, "; ",
                arena_printf(arena, "%s (%s)", *states.items[i] ? states.items[i] : "none", who));
        names_free(&owners[i]);
    }
    if (states.count > MOST_STATES)
        text = arena_printf(arena, "%s; and %zu more", text, states.count - MOST_STATES);
    names_free(&states);
    return text;
}

static void add_topic_ranges(struct survey *survey, const struct cohort *cohort, const char *topic)
{
    static const char *const number_columns[] = {"runs", "lowest", "median", "highest", "odd"};
    json_t *rows, *table = add_table(survey, topic, &rows);
    bool has_numbers = false, has_states = false;

    for (size_t i = 0; i < cohort->lineup_count; i++) {
        const struct lineup *lineup = &cohort->lineups[i];

        if (!is_in_topic(lineup, topic))
            continue;

        const char *states = describe_states(survey, cohort, lineup);
        json_t *row = json_pack("{ss ss}", "name", lineup->first->label, "states", states);
        if (lineup->measured > 0) {
            const double numbers[] = {(double)lineup->measured, lineup->lowest, lineup->median,
                                      lineup->highest, (double)lineup->odd};

            for (size_t c = 0; c < sizeof numbers / sizeof *numbers; c++)
                survey_check(survey, json_object_set_new(row, number_columns[c],
                                                         number_or_null(numbers[c])));
            for (size_t c = 1; lineup->first->lower_bound && c <= 3; c++) /* the three figures */
                mark_lower_bound(survey, row, number_columns[c]);
        }
        survey_check(survey, json_array_append_new(rows, row));
        has_numbers |= lineup->measured > 0;
        has_states |= *states != '\0';
    }
    for (size_t c = 0; has_numbers && c < sizeof number_columns / sizeof *number_columns; c++)
        survey_add_column(survey, table, number_columns[c], number_columns[c]);
    if (has_states)
        survey_add_column(survey, table, "states", has_numbers ? "other runs" : "value");
}

static void add_topics(struct survey *survey, const struct cohort *cohort, enum figure_role role)
{
    struct names topics = {0}, explained = {0};

    for (size_t i = 0; i < cohort->lineup_count; i++) {
        const struct figure *figure = cohort->lineups[i].first;

        if (figure->role != role || names_find(&topics, figure->topic) != NAME_ABSENT)
            continue;
        if (cohort->run_count <= MOST_SIDE_BY_SIDE)
            add_topic_side_by_side(survey, cohort, figure, topics.count == 0 && !figure->text,
                                   &explained);
        else
            add_topic_ranges(survey, cohort, figure->topic);
        names_add(&topics, &survey->arena, figure->topic);
    }
    names_free(&topics);
    names_free(&explained);
}

void survey_add_cohort(struct survey *survey, const struct cohort *cohort)
{
    const struct digest *first = cohort->runs[0];
    const size_t start = json_array_size(survey->tables);

    add_topics(survey, cohort, FIGURE_HEADLINE);
    if (cohort->run_count <= MOST_SIDE_BY_SIDE)
        add_differences(survey, cohort);
    add_topics(survey, cohort, FIGURE_SETUP);
    if (json_array_size(survey->tables) == start)
        return;

    const char *title = arena_printf(&survey->arena, "%zu run%s: %s", cohort->run_count,
                                     text_plural(cohort->run_count), first->title);
    survey_check(survey,
                 json_object_set_new(json_array_get(survey->tables, start), "section",
                                     json_pack("{ss ss? sb sb}", "title", title, "source",
                                               *first->source ? first->source : NULL, "simulated",
                                               first->simulated, "emulated", first->emulated)));
}
