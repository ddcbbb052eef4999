/* Compares saved results: says which runs stand out and how, then sets them side by side. */
#include "survey.h"

#include <math.h>
#include <string.h>

#include "names.h"
#include "output.h"
#include "survey_tables.h"
#include "text.h"

#define MOST_NAMES 8

struct verdict {
    size_t odd_figures;
    const char *example; /* the plainest of them */
    const char *setup;   /* how the run's set-up differs */
};

static const char *describe(struct arena *arena, const struct cohort *cohort,
                            const struct lineup *lineup, const struct figure *figure)
{
    const double centre = cohort->run_count == 2 ? lineup->first->number : lineup->median;
    const char *value = figure_state(figure);
    const char *usual = lineup->usual ? lineup->usual : STATE_MEASURED;

    if (strcmp(value, STATE_MEASURED) == 0)
        value = arena_join(arena, figure->lower_bound ? "at least" : "", " ",
                           text_number(arena, figure->number));
    if (strcmp(usual, STATE_MEASURED) == 0)
        usual = arena_join(arena, lineup->first->lower_bound ? "at least" : "", " ",
                           text_number(arena, centre));
    if (figure->reason)
        value = arena_printf(arena, "%s (%s)", value, figure->reason);
    if (figure->role == FIGURE_SETUP)
        return arena_printf(arena, "%s is %s, not %s", figure->label, value, usual);
    return arena_printf(arena, "%s (%s) is %s, not %s", figure->label, figure->topic,
                        *value ? value : "empty", *usual ? usual : "empty");
}

/* A headline before a detail; then a changed state before the largest relative change. */
static double prominence(const struct lineup *lineup, const struct figure *figure)
{
    const double change = fabs(figure->number - lineup->median) /
                          (fabs(figure->number) + fabs(lineup->median) + figure->negligible);
    const bool same_state = !lineup->usual || strcmp(figure_state(figure), lineup->usual) == 0;

    return (figure->role == FIGURE_HEADLINE ? 2 : 0) + (same_state ? change : 1);
}

static struct verdict judge_run(struct arena *arena, const struct cohort *cohort, size_t run)
{
    struct verdict verdict = {.example = "", .setup = ""};
    const struct lineup *plainest = NULL;

    for (size_t i = 0; i < cohort->lineup_count; i++) {
        const struct lineup *lineup = &cohort->lineups[i];
        const struct figure *figure = lineup->entries[run].figure;

        if (!lineup->entries[run].odd)
            continue;
        if (figure->role == FIGURE_SETUP) {
            verdict.setup =
                arena_join(arena, verdict.setup, "; ", describe(arena, cohort, lineup, figure));
            continue;
        }
        verdict.odd_figures++;
        if (!plainest ||
            prominence(lineup, figure) > prominence(plainest, plainest->entries[run].figure))
            plainest = lineup;
    }
    if (plainest)
        verdict.example = describe(arena, cohort, plainest, plainest->entries[run].figure);
    return verdict;
}

static json_t *text_or_null(const char *text)
{
    return *text ? json_string(text) : json_null();
}

static const char *conclude(struct arena *arena, const struct cohort *cohort,
                            const struct names *odd)
{
    const struct digest *first = cohort->runs[0];
    const char *source = first->simulated  ? "simulated"
                         : first->emulated ? "emulated"
                                           : first->source;
    const char *verdict;

    if (cohort->run_count == 1)
        verdict = arena_printf(arena, "only %s has these figures", cohort->names[0]);
    else if (cohort->run_count == 2 && odd->count == 0)
        verdict = "the two runs agree in what both measured";
    else if (cohort->run_count == 2)
        verdict = arena_printf(arena, "%s differs from %s", cohort->names[1], cohort->names[0]);
    else if (odd->count == 0)
        verdict = arena_printf(arena, "none of %zu runs stands out", cohort->run_count);
    else
        verdict = arena_printf(arena, "of %zu runs, %s stand%s out", cohort->run_count,
                               names_list(odd, arena, MOST_NAMES), odd->count == 1 ? "s" : "");
    if (!*source)
        return arena_printf(arena, "%s: %s.", first->title, verdict);
    return arena_printf(arena, "%s (%s): %s.", first->title, source, verdict);
}

/* Returns the cohort's sentence of the finding. */
static const char *add_verdicts(struct survey *survey, const struct cohort *cohort)
{
    struct arena *arena = &survey->arena;
    struct names odd = {0};

    for (size_t i = 0; i < cohort->run_count; i++) {
        const struct digest *run = cohort->runs[i];
        const struct verdict verdict = judge_run(arena, cohort, i);
        const bool is_odd = verdict.odd_figures > 0 || *verdict.setup;
        json_t *row = json_pack(
            "{ss ss so so so sb sb sI so sb}", "run", cohort->names[i], "file",
            text_clean(arena, run->path), "host", text_or_null(run->host), "rank",
            fabs(run->rank) < INT32_MAX ? json_integer((json_int_t)run->rank) : json_null(),
            "source", text_or_null(run->source), "simulated", run->simulated, "odd", is_odd,
            "odd_figures", (json_int_t)verdict.odd_figures, "difference",
            text_or_null(arena_join(arena, verdict.example, "; ", verdict.setup)), "emulated",
            run->emulated);

        if (is_odd) {
            names_add(&odd, arena, cohort->names[i]);
            survey_check(survey, json_array_append(json_object_get(survey->document, "odd"), row));
        }
        survey_check(survey,
                     json_array_append_new(json_object_get(survey->document, "results"), row));
    }

    const char *sentence = conclude(arena, cohort, &odd);
    names_free(&odd);
    return sentence;
}

json_t *survey_compare(const struct saved_files *files)
{
    struct survey survey = {0};
    struct arena *arena = &survey.arena;
    struct cohort *cohorts;
    const size_t count = cohorts_form(&cohorts, arena, files->digests, files->count * MOST_DIGESTS);
    const char *finding = "";

    survey.document = json_pack("{si ss sn ss sn s[] s[] s[]}", "format", RESULT_FORMAT, "command",
                                "report", "source", "title",
                                arena_printf(arena, "%zu saved results side by side", files->count),
                                "finding", "tables", "results", "odd");
    survey.tables = json_object_get(survey.document, "tables");

    json_t *odd = survey_add_table(&survey, "Runs that stand out", "odd");
    survey_add_column(&survey, odd, "run", "run");
    survey_add_column(&survey, odd, "odd_figures", "odd figures");
    survey_add_column(&survey, odd, "difference", "difference");
    for (size_t i = 0; i < count; i++) {
        finding = arena_join(arena, finding, " ", add_verdicts(&survey, &cohorts[i]));
        survey_add_cohort(&survey, &cohorts[i]);
    }
    if (count > 1)
        finding = arena_join(arena, finding, " ",
                             "Figures from different sources or commands are never compared.");
    survey_check(&survey, json_object_set_new(survey.document, "finding", json_string(finding)));

    if (arena->failed) {
        json_decref(survey.document);
        survey.document = NULL;
    }
    arena_free(arena);
    return survey.document;
}
