/* The rows of a run or a sweep, by method, kernel and event, and how their figures are marked. */
#include "grid.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "document.h"
#include "text.h"

#define MARK_NOISE "~"
#define MARK_LOCKED "!"
#define MARK_APPROXIMATE "^"
#define MOST_NAMES 12

const char *const grid_name_fields[] = {"method", "kernel", "event", NULL};
const char *const grid_number_fields[] = {
    "size",        "expected",         "reference",  "m0",        "m1",
    "m2",          "overhead",         "two_copies", "pollution", "error_raw",
    "error_empty", "error_two_copies", NULL};

static const char *row_key(const struct grid *grid, const char *method, const char *kernel,
                           const char *event)
{
    return arena_printf(grid->arena, "%s\x1f%s\x1f%s", method, kernel, event);
}

void grid_init(struct grid *grid, struct arena *arena, const json_t *document)
{
    struct names bounded = {0};
    size_t i;
    json_t *item;

    *grid = (struct grid){
        .arena = arena,
        .document = document,
        .rows = json_object_get(document, "results"),
        .by_key = json_object(),
        .descriptions = json_object(),
    };
    json_array_foreach (grid->rows, i, item)
        if (field_flag(item, "lower_bound"))
            names_add(&bounded, arena, field_text(item, "method"));
    json_array_foreach (grid->rows, i, item) {
        const char *method = field_text(item, "method"), *kernel = field_text(item, "kernel");
        const char *event = field_text(item, "event");

        if (names_find(&bounded, method) == NAME_ABSENT)
            names_add(&grid->methods, arena, method);
        names_add(&grid->kernels, arena, kernel);
        names_add(&grid->events, arena, event);
        arena->failed |=
            json_object_set_nocheck(grid->by_key, row_key(grid, method, kernel, event), item) != 0;
    }
    for (i = 0; i < bounded.count; i++)
        names_add(&grid->methods, arena, bounded.items[i]);
    names_free(&bounded);
    json_array_foreach (json_object_get(document, "events"), i, item)
        arena->failed |=
            json_object_set_nocheck(grid->descriptions, field_text(item, "name"), item) != 0;
}

void grid_free(struct grid *grid)
{
    names_free(&grid->methods);
    names_free(&grid->kernels);
    names_free(&grid->events);
    json_decref(grid->by_key);
    json_decref(grid->descriptions);
}

const json_t *grid_row(const struct grid *grid, const char *method, const char *kernel,
                       const char *event)
{
    return json_object_get(grid->by_key, row_key(grid, method, kernel, event));
}

bool grid_event_is(const struct grid *grid, const char *event, const char *alias)
{
    const json_t *description = json_object_get(grid->descriptions, event);

    return description ? field_equals(description, "alias", alias) : !strcasecmp(event, alias);
}

static const char *approximation(const struct grid *grid, const char *event)
{
    return field_text(json_object_get(grid->descriptions, event), "approximate");
}

const char *grid_event_title(const struct grid *grid, const char *event)
{
    return arena_join(grid->arena, event, "", *approximation(grid, event) ? MARK_APPROXIMATE : "");
}

static bool is_within_noise(const json_t *row, const char *field)
{
    size_t i;
    json_t *name;

    json_array_foreach (json_object_get(row, "within_noise"), i, name)
        if (json_is_string(name) && strcmp(json_string_value(name), field) == 0)
            return true;
    return false;
}

void grid_add_figure(struct grid *grid, struct table *table, const json_t *row, const char *field,
                     bool narrow)
{
    const double number = row_number(row, field);
    const char *mark = "";

    if (!row || (isnan(number) && narrow)) {
        grid->shows_missing |= row != NULL;
        table_add_cell(table, (struct cell){.text = row ? "n/a" : "", .faint = true});
        return;
    }
    if (isnan(number)) {
        table_add_number(table, number, "");
        return;
    }

    /* Simulated counts spread only with the memory layout; their intervals stay in the JSON. */
    const double margin =
        interval_margin(json_object_get(json_object_get(row, "ci"), field), number);
    if (margin > 0 && !document_is_simulated(grid->document, NULL)) {
        mark = arena_printf(grid->arena, " +-%s", text_number(grid->arena, ceil(margin)));
        grid->shows_interval = true;
    }
    if (row_is_bounded(row, field)) {
        mark = arena_join(grid->arena, mark, "", MARK_LOWER_BOUND);
        grid->shows_bound = true;
    }
    if (number != 0 && is_within_noise(row, field)) {
        mark = arena_join(grid->arena, mark, "", MARK_NOISE);
        grid->shows_noise = true;
    }
    if (field_equals(row, "read", "locked")) {
        mark = arena_join(grid->arena, mark, "", MARK_LOCKED);
        grid->shows_locked = true;
    }
    table_add_number(table, number, mark);
}

void grid_draw_marks(const struct grid *grid, struct page *page)
{
    if (grid->shows_interval)
        page_add(page, BLOCK_ITEM, "+-N: the 95%% confidence interval reaches N from the figure.");
    if (grid->shows_bound)
        page_add(page, BLOCK_ITEM, LOWER_BOUND_LEGEND);
    if (grid->shows_noise)
        page_add(page, BLOCK_ITEM, MARK_NOISE ": within the noise; its 95%% interval holds 0.");
    if (grid->shows_locked)
        page_add(page, BLOCK_ITEM,
                 MARK_LOCKED ": the window was too long to go undisturbed, so it used the locked "
                             "read, which touches memory.");
    if (grid->shows_missing)
        page_add(page, BLOCK_ITEM, "n/a: unavailable.");
    for (size_t i = 0; i < grid->events.count; i++) {
        const char *event = grid->events.items[i];

        if (*approximation(grid, event))
            page_add(page, BLOCK_ITEM, "%s is approximate on this CPU: %s",
                     grid_event_title(grid, event), approximation(grid, event));
    }
}

/* The rows that share a reason. */
struct scope {
    struct names methods, kernels, events;
    size_t rows;
};

static const char *describe_scope(const struct grid *grid, const struct scope *scope)
{
    struct arena *arena = grid->arena;
    const char *text = "every method";

    if (scope->methods.count < grid->methods.count || grid->methods.count == 1)
        text = names_list(&scope->methods, arena, MOST_NAMES);
    if (scope->events.count < grid->events.count)
        text = arena_join(arena, text, ", for ", names_list(&scope->events, arena, MOST_NAMES));
    if (scope->kernels.count < grid->kernels.count)
        text = arena_join(arena, text, ", on ", names_list(&scope->kernels, arena, MOST_NAMES));

    size_t covered = 0, i;
    json_t *row;
    json_array_foreach (grid->rows, i, row)
        covered += names_find(&scope->methods, field_text(row, "method")) != NAME_ABSENT &&
                   names_find(&scope->kernels, field_text(row, "kernel")) != NAME_ABSENT &&
                   names_find(&scope->events, field_text(row, "event")) != NAME_ABSENT;
    if (scope->rows < covered)
        return arena_printf(arena, "%s (%zu of %zu rows)", text, scope->rows, covered);
    return text;
}

static const char *unavailable_reason(const json_t *row)
{
    if (field_equals(row, "status", "unavailable"))
        return *field_text(row, "reason") ? field_text(row, "reason") : "no reason was recorded";
    if (isnan(field_number(row, "error_raw")))
        return "the counts have no errors, for want of a known answer or of a count by the method "
               "rdpmc to take them against";
    return NULL;
}

void grid_draw_unavailable(const struct grid *grid, struct page *page)
{
    struct arena *arena = grid->arena;
    struct scope *scopes = arena_allocate(arena, json_array_size(grid->rows), sizeof *scopes);
    struct names reasons = {0};
    json_t *row;
    size_t i;

    json_array_foreach (scopes ? grid->rows : NULL, i, row) {
        const char *reason = unavailable_reason(row);
        const size_t place = reason ? names_add(&reasons, arena, reason) : NAME_ABSENT;

        if (place == NAME_ABSENT)
            continue;
        names_add(&scopes[place].methods, arena, field_text(row, "method"));
        names_add(&scopes[place].kernels, arena, field_text(row, "kernel"));
        names_add(&scopes[place].events, arena, field_text(row, "event"));
        scopes[place].rows++;
    }
    if (reasons.count > 0)
        page_add(page, BLOCK_HEADING, "Unavailable");
    for (i = 0; scopes && i < reasons.count; i++) {
        page_add(page, BLOCK_ITEM, "%s: %s", describe_scope(grid, &scopes[i]), reasons.items[i]);
        names_free(&scopes[i].methods);
        names_free(&scopes[i].kernels);
        names_free(&scopes[i].events);
    }
    names_free(&reasons);
}

void grid_digest(const struct grid *grid, struct digest *digest, bool swept)
{
    struct arena *arena = &digest->arena;
    json_t *row;
    size_t i;

    json_array_foreach (grid->rows, i, row) {
        const json_t *interval = json_object_get(json_object_get(row, "ci"), "error_raw");
        const double error = row_number(row, "error_raw");
        const char *label = arena_printf(arena, "%s, %s, %s", field_text(row, "method"),
                                         field_text(row, "kernel"), field_text(row, "event"));

        if (swept && field_equals(row, "axis", "events"))
            label = arena_printf(arena, "%s, %.0f read", label, field_number(row, "events_read"));
        else if (swept)
            label = arena_join(arena, label, ", ", text_size(arena, field_number(row, "size")));
        digest_add(digest,
                   (struct figure){
                       .role = FIGURE_DETAIL,
                       .topic = "error of a plain read",
                       .label = label,
                       .number = error,
                       .lower_bound = row_is_bounded(row, "error_raw"),
                       .reason = field_text(row, "reason"),
                       .margin = interval_margin(interval, error),
                       /* An error is a small difference of large counts, and has their noise. */
                       .negligible = fmax(NEGLIGIBLE_COUNT, 0.02 * field_number(row, "reference")),
                   });
    }
}
