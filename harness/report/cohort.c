/* Lines up comparable runs figure by figure, and finds the odd ones.
 *
 * A number is odd when it lies farther from the median than noise explains: by a quarter of the
 * median, six robust standard deviations, its own interval, and what is negligible for its kind.
 * A text is odd when more than half of the runs agree on another. Of two runs, neither is the odd
 * one: the second is judged against the first. */
#include "cohort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "names.h"
#include "text.h"

#define ODD_FRACTION 0.25
#define ODD_DEVIATIONS 6
#define MAD_TO_DEVIATION 1.4826 /* for a normal distribution */

static bool is_measured(const struct figure *figure)
{
    return figure && !figure->text && !isnan(figure->number);
}

const char *figure_state(const struct figure *figure)
{
    if (figure->text)
        return figure->text;
    return is_measured(figure) ? STATE_MEASURED : "unavailable";
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static double sort_for_median(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return numbers[(count - 1) / 2] / 2 + numbers[count / 2] / 2;
}

/* Boyer and Moore's vote finds the only state that can have a majority. */
static const char *usual_state(const struct lineup *lineup, size_t runs)
{
    const char *candidate = "";
    size_t lead = 0, votes = 0;

    for (size_t i = 0; i < runs; i++) {
        const struct figure *figure = lineup->entries[i].figure;

        if (figure && lead == 0)
            candidate = figure_state(figure);
        if (figure)
            lead = strcmp(figure_state(figure), candidate) == 0 ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < runs; i++)
        votes += lineup->entries[i].figure &&
                 strcmp(figure_state(lineup->entries[i].figure), candidate) == 0;
    return 2 * votes > lineup->present ? candidate : NULL;
}

/* `scratch` has room for a number a run. */
static void judge(struct lineup *lineup, size_t runs, double *scratch)
{
    double centre = NAN, noise = 0;

    for (size_t i = 0; i < runs; i++)
        if (is_measured(lineup->entries[i].figure))
            scratch[lineup->measured++] = lineup->entries[i].figure->number;
    lineup->lowest = lineup->median = lineup->highest = NAN;
    if (lineup->measured > 0) {
        centre = lineup->median = sort_for_median(scratch, lineup->measured);
        lineup->lowest = scratch[0];
        lineup->highest = scratch[lineup->measured - 1];
        for (size_t i = 0; i < lineup->measured; i++)
            scratch[i] = fabs(scratch[i] - centre);
        noise = ODD_DEVIATIONS * MAD_TO_DEVIATION * sort_for_median(scratch, lineup->measured);
    }
    lineup->usual = usual_state(lineup, runs);
    if (runs == 2) {
        lineup->usual = figure_state(lineup->first);
        centre = lineup->first->number;
        noise = lineup->first->margin;
    }

    for (size_t i = 0; i < runs; i++) {
        struct entry *entry = &lineup->entries[i];
        const struct figure *figure = entry->figure;

        if (!figure)
            continue;
        if (lineup->usual && strcmp(figure_state(figure), lineup->usual) != 0)
            entry->odd = true;
        else if (is_measured(figure))
            entry->odd =
                fabs(figure->number - centre) >
                fmax(fmax(ODD_FRACTION * fabs(centre), figure->negligible), noise + figure->margin);
        lineup->odd += entry->odd;
    }
}

static bool is_same_figure(const struct figure *a, const struct figure *b)
{
    return strcmp(a->label, b->label) == 0 && strcmp(a->topic, b->topic) == 0;
}

/* NULL if the arena failed. A run that has a label twice gets a second lineup for it. */
static struct lineup *find_lineup(struct cohort *cohort, struct arena *arena, struct names *keys,
                                  const struct figure *figure, size_t run)
{
    for (size_t repeat = 0;; repeat++) {
        const size_t place =
            names_add(keys, arena,
                      arena_printf(arena, "%s\x1f%s\x1f%zu", figure->topic, figure->label, repeat));

        if (arena->failed)
            return NULL;
        if (place == cohort->lineup_count)
            break;
        if (!cohort->lineups[place].entries[run].figure)
            return &cohort->lineups[place];
    }

    struct entry *entries = arena_allocate(arena, cohort->run_count, sizeof *entries);
    struct lineup *lineups =
        arena_grow(arena, cohort->lineups, cohort->lineup_count, sizeof *lineups);
    if (!entries || !lineups)
        return NULL;
    cohort->lineups = lineups;
    lineups[cohort->lineup_count] = (struct lineup){.first = figure, .entries = entries};
    return &lineups[cohort->lineup_count++];
}

static void line_up(struct cohort *cohort, struct arena *arena)
{
    double *scratch = arena_allocate(arena, cohort->run_count, sizeof *scratch);
    struct names keys = {0};

    for (size_t run = 0; run < cohort->run_count && !arena->failed; run++) {
        const struct digest *digest = cohort->runs[run];

        for (size_t i = 0; i < digest->figure_count; i++) {
            const struct figure *figure = &digest->figures[i];
            /* Runs with the same options list their figures in the same order. */
            const bool in_step = i < cohort->lineup_count &&
                                 !cohort->lineups[i].entries[run].figure &&
                                 is_same_figure(cohort->lineups[i].first, figure);
            struct lineup *lineup =
                in_step ? &cohort->lineups[i] : find_lineup(cohort, arena, &keys, figure, run);

            if (!lineup)
                break;
            lineup->entries[run].figure = figure;
            lineup->present++;
        }
    }
    names_free(&keys);
    for (size_t i = 0; scratch && i < cohort->lineup_count; i++)
        judge(&cohort->lineups[i], cohort->run_count, scratch);
}

enum naming {
    BY_HOST,
    BY_RANK,
    BY_FILE,
    BY_PATH,
};

/* "" if the run cannot be named that way. */
static const char *name_run(struct arena *arena, const struct digest *run, enum naming naming)
{
    const char *file = basename(run->path), *extension = strrchr(file, '.');

    if (naming == BY_HOST)
        return run->host;
    if (naming == BY_RANK)
        return isnan(run->rank) ? "" : arena_printf(arena, "%s/%.0f", run->host, run->rank);
    if (naming == BY_FILE && extension && strcmp(extension, ".json") == 0)
        return arena_printf(arena, "%.*s", (int)(extension - file), file);
    return naming == BY_FILE ? file : run->path;
}

static void name_runs(struct cohort *cohort, struct arena *arena)
{
    bool distinct = false;

    cohort->names = arena_allocate(arena, cohort->run_count, sizeof *cohort->names);
    for (enum naming naming = BY_HOST; cohort->names && !distinct && naming <= BY_PATH; naming++) {
        struct names seen = {0};

        for (size_t i = 0; i < cohort->run_count; i++) {
            cohort->names[i] = text_clean(arena, name_run(arena, cohort->runs[i], naming));
            if (*cohort->names[i])
                names_add(&seen, arena, cohort->names[i]);
        }
        distinct = seen.count == cohort->run_count;
        names_free(&seen);
    }
}

size_t cohorts_form(struct cohort **cohorts, struct arena *arena, const struct digest *digests,
                    size_t count)
{
    struct names kinds = {0};

    *cohorts = arena_allocate(arena, count, sizeof **cohorts);
    for (const struct digest *digest = digests; digest < digests + count; digest++) {
        if (!digest->path)
            continue;

        const size_t place =
            names_add(&kinds, arena,
                      arena_printf(arena, "%d %d %s %s", digest->simulated, digest->emulated,
                                   digest->source, digest->title));
        if (arena->failed)
            break;

        struct cohort *cohort = &(*cohorts)[place];
        const struct digest **runs =
            arena_grow(arena, cohort->runs, cohort->run_count, sizeof(struct digest *));
        if (!runs)
            break;
        runs[cohort->run_count++] = digest;
        cohort->runs = runs;
    }
    names_free(&kinds);

    for (size_t i = 0; i < kinds.count && !arena->failed; i++) {
        line_up(&(*cohorts)[i], arena);
        name_runs(&(*cohorts)[i], arena);
    }
    return arena->failed ? 0 : kinds.count;
}
