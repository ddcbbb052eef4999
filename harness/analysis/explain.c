/* explain: an event's meaning, its registers, and its spelling for each tool. It needs no PMU. */
#include "analysis.h"

#include "events/event_list.h"
#include "events/preset.h"
#include "machine/home.h"
#include "term_facts.h"

#include <errno.h>

struct explanation {
    const char *event, *core;
    enum status status;
    LIST(struct term_facts) terms;
};

struct preset_row {
    const char *core, *counts;
};

/* clang-format off */
static const struct schema explanation_schema = SCHEMA(explanation,
    FIELD(explanation, event),
    FIELD(explanation, core),
    FIELD(explanation, status, .names = status_names),
    LIST_FIELD(explanation, terms, .schema = &term_facts_schema, .optional = true));

static const struct schema fact_row_schema = SCHEMA(fact_row,
    FIELD(fact_row, event, .title = "event"),
    FIELD(fact_row, field, .title = "field"),
    FIELD(fact_row, value, .title = "value", .is_command = true));

static const struct schema preset_row_schema = SCHEMA(preset_row,
    FIELD(preset_row, core, .title = "core"),
    FIELD(preset_row, counts, .title = "counts"));
/* clang-format on */

static int choose_core(const struct rdpmc_core **core, const char *name, struct rdpmc_error *error)
{
    struct cpu_model cpu = cpu_model_here();

    if (name && cpu_model_named(&cpu, name, error))
        return rdpmc_wrap(error, -EINVAL, "--cpu-model: %s", error->cause);
    tables_select(&cpu);
    *core = cpu.core;
    return 0;
}

static void add_facts(struct result *result, const struct schema *schema, const void *record)
{
    GArray *array = NULL;

    array_append(&array, record, schema->size);
    list_add(result->facts, {schema, array});
}

static void explain_terms(struct result *result, struct explanation *explanation,
                          const struct event_list *list)
{
    const struct listed_event *event = list_items(list->events);
    const char *meaning = "", *meanings[EVENT_PARTS_MAX];
    fact_rows rows = {0};

    for (uint32_t i = 0; i < event->part_count; i++) {
        struct term_facts facts =
            term_facts_of(event_term(list, event, i), list->core, &rows, &result->notes);

        if (event_is_single(event))
            add_facts(result, &term_facts_schema, &facts);
        facts.sign = event->formula.count ? NAN : (double)event->parts[i].weight;
        list_add(explanation->terms, facts);
        meaning = text_join(meaning, facts.sign > 0 ? "; plus " : "; minus ",
                            formula_weighted(event->parts[i].weight, facts.meaning));
        meanings[i] = text_printf("[%s]", facts.meaning);
    }
    if (event->formula.count)
        meaning = formula_text(&event->formula, meanings);
    text_list_distinct(&result->notes);
    result_conclude(result, "On %s, %s is %s.", list->core->name, event->label, meaning);
    /* A single term needs no column to tell it from others. */
    const struct schema shown = {.fields = fact_row_schema.fields + (event->part_count == 1)};
    result_add_listing(result, NULL, "results", &fact_row_schema, rows, &shown);
}

/* Presets differ so much between cores that the comparison is half the answer. False if the event
 * is none. */
static bool compare_preset(struct result *result, const struct event_list *list)
{
    const struct listed_event *event = list_items(list->events);
    LIST(struct preset_row) rows = {0};

    for (size_t i = 0; rdpmc_core_at(i); i++) {
        char expression[EVENT_TEXT_MAX];
        struct rdpmc_error ignored;

        if (preset_expand(list->preset_table, event->label, rdpmc_core_at(i), expression,
                          sizeof expression, &ignored) == 0)
            list_add(rows, {rdpmc_core_at(i)->name, text_keep(expression)});
    }
    if (list_count(rows))
        result_add_listing(result, "The events that PAPI uses for it on each core",
                           event->unavailable ? "results" : "cores", &preset_row_schema, rows,
                           &preset_row_schema);
    return list_count(rows);
}

static int explain(struct result *result, const struct event_list *list, struct rdpmc_error *error)
{
    const struct listed_event *event = list_items(list->events);
    struct explanation explanation = {.event = event->label,
                                      .core = list->core->name,
                                      .status =
                                          event->unavailable ? STATUS_UNAVAILABLE : STATUS_OK};

    result->title = text_printf("%s on %s", event->label, list->core->name);
    if (event->unavailable)
        result_conclude(result,
                        "It counts nothing here: %s. --cpu-model explains it for a core below.",
                        event->unavailable);
    else
        explain_terms(result, &explanation, list);
    add_facts(result, &explanation_schema, &explanation);
    return !compare_preset(result, list) && event->unavailable
               ? rdpmc_fail(error, -ENOENT, "%s", event->unavailable)
               : 0;
}

int analyse_explain(struct result *result, struct request *request, struct rdpmc_error *error)
{
    const char *name = request->operands[0];
    struct event_list list = {.domain = RDPMC_DOMAIN_USER,
                              .preset_table = text_keep(home_path(PRESET_TABLE).text)};
    int status = choose_core(&list.core, request->cpu_model, error);

    if (!status)
        status = event_list_add(&list, name, name, error);
    if (!status)
        status = explain(result, &list, error);
    event_list_free(&list);
    if (status != -ENOENT)
        return status;
    error->code = -EINVAL;
    return rdpmc_advise(
        error, "%s",
        text_join(error->remedy.advice, "\n",
                  "'list' shows the aliases, and --cpu-model asks about another CPU"));
}
