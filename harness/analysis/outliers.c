/* Lines up comparable runs figure by figure, and finds the odd ones.
 *
 * A number is odd when it lies farther from the median than noise explains: by a quarter of the
 * median, six robust standard deviations, its own interval, and what is negligible for its kind.
 * The count of a user's kernel is the point of its run, and gets no such quarter.
 * A text is odd when more than half of the runs agree on another. Of two runs, neither is the odd
 * one: the second is judged against the first. */
#include "outliers.h"

#include "measure/statistics.h"
#include "report/view.h"

#include <string.h>

#define ODD_FRACTION 0.25
#define ODD_DEVIATIONS 6
#define MAD_TO_DEVIATION 1.4826 /* for a normal distribution */

static bool is_measured(const struct figure *figure)
{
    return figure && figure->value.type == VALUE_NUMBER;
}

const char *figure_state(const struct figure *figure)
{
    return figure->value.text    ? figure->value.text
           : is_measured(figure) ? STATE_MEASURED
                                 : "unavailable";
}

const char *figure_reason(const struct figure *figure)
{
    return figure->value.type == VALUE_NULL ? text_keep(figure->reason) : NULL;
}

/* Boyer and Moore's vote finds the only state that can have a majority. */
static const char *usual_state(const struct figure_spread *spread, size_t runs)
{
    const char *candidate = "";
    size_t lead = 0, votes = 0;

    for (size_t i = 0; i < runs; i++) {
        const struct figure *figure = spread->by_run[i].figure;

        if (figure && lead == 0)
            candidate = figure_state(figure);
        if (figure)
            lead = text_equal(figure_state(figure), candidate) ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < runs; i++)
        votes += spread->by_run[i].figure &&
                 text_equal(figure_state(spread->by_run[i].figure), candidate);
    return 2 * votes > spread->present ? candidate : NULL;
}

/* Sets the range, and returns how far noise reaches from the median. */
static double measure_spread(struct figure_spread *spread, size_t runs)
{
    LIST(double) list LIST_AUTO = {0};

    for (size_t i = 0; i < runs; i++) {
        if (is_measured(spread->by_run[i].figure))
            list_add(list, spread->by_run[i].figure->value.number);
    }
    spread->measured = list_count(list);
    spread->lowest = spread->median = spread->highest = NAN;
    if (!spread->measured)
        return 0;

    double *numbers = list_items(list);
    spread->median = statistics_median(numbers, (uint32_t)spread->measured);
    spread->lowest = numbers[0];
    spread->highest = numbers[spread->measured - 1];
    LIST_FOR_EACH (number, list)
        *number = fabs(*number - spread->median);
    return ODD_DEVIATIONS * MAD_TO_DEVIATION *
           statistics_median(numbers, (uint32_t)spread->measured);
}

static void judge(struct figure_spread *spread, size_t runs)
{
    const double reach = measure_spread(spread, runs);
    const double centre = runs == 2 ? spread->first->value.number : spread->median;
    const double noise = runs == 2 ? spread->first->value.margin : reach;

    spread->usual = runs == 2 ? figure_state(spread->first) : usual_state(spread, runs);
    for (struct run_figure *own = spread->by_run; own < spread->by_run + runs; own++) {
        const struct figure *figure = own->figure;

        if (figure && spread->usual && !text_equal(figure_state(figure), spread->usual))
            own->odd = true;
        else if (is_measured(figure))
            own->odd =
                fabs(figure->value.number - centre) >
                fmax(fmax(figure->kernel ? 0 : ODD_FRACTION * fabs(centre), figure->negligible),
                     noise + figure->value.margin);
        spread->odd += own->odd;
    }
}

/* `places` maps a figure's names to its spread's place plus one. A run that has the same names
 * twice gets a second spread for them. */
static struct figure_spread *find_spread(struct run_set *set, GHashTable *places,
                                         const struct figure *figure, size_t run)
{
    for (size_t repeat = 0;; repeat++) {
        const char *key = text_printf("%s\x1f%s\x1f%zu", figure->topic, figure->label, repeat);
        const size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, key));

        if (!place) {
            g_hash_table_insert(places, (char *)key,
                                GSIZE_TO_POINTER(list_count(set->spreads) + 1));
            return list_add(
                set->spreads,
                {.first = figure, .by_run = g_new0(struct run_figure, list_count(set->runs))});
        }
        if (!list_items(set->spreads)[place - 1].by_run[run].figure)
            return &list_items(set->spreads)[place - 1];
    }
}

/* Runs of one kernel each are compared whatever its name, which becomes part of the set-up. Else
 * counts are matched by their kernel. */
static void name_kernels(struct run_set *set)
{
    bool several = false;

    LIST_FOR_EACH (run, set->runs) {
        LIST_FOR_EACH (figure, run->figures) {
            several |= figure->kernel && run->kernel && !text_equal(figure->kernel, run->kernel);
            run->kernel = figure->kernel ? figure->kernel : run->kernel;
        }
    }
    LIST_FOR_EACH (run, set->runs) {
        LIST_FOR_EACH (figure, run->figures) {
            if (several && figure->kernel)
                figure->label = text_join(figure->label, ", ", figure->kernel);
        }
        if (!several && run->kernel)
            list_add(run->figures,
                     {FIGURE_SETUP, "Set-up", "kernel", .value = value_of_text(run->kernel)});
    }
}

static void line_up(struct run_set *set)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);

    name_kernels(set);
    for (size_t run = 0; run < list_count(set->runs); run++) {
        LIST_FOR_EACH (figure, list_items(set->runs)[run].figures) {
            struct figure_spread *spread = find_spread(set, places, figure, run);

            spread->by_run[run].figure = figure;
            spread->present++;
        }
    }
    LIST_FOR_EACH (spread, set->spreads)
        judge(spread, list_count(set->runs));
}

enum naming {
    BY_HOST,
    BY_RANK,
    BY_FILE,
    BY_PATH,
};

/* NULL if the run cannot be named that way. */
static const char *name_run(const struct result *file, enum naming naming)
{
    const char *name = basename(file->path);

    if (naming == BY_HOST)
        return file->host.name;
    if (naming == BY_RANK)
        return isnan(file->host.rank)
                   ? NULL
                   : text_join(file->host.name, "/", text_printf("%.0f", file->host.rank));
    if (naming == BY_FILE && g_str_has_suffix(name, ".json"))
        return text_printf("%.*s", (int)(strlen(name) - strlen(".json")), name);
    return naming == BY_FILE ? name : file->path;
}

static void name_runs(struct run_set *set)
{
    for (enum naming naming = BY_HOST; naming <= BY_PATH; naming++) {
        text_list names LIST_AUTO = {0};

        LIST_FOR_EACH (run, set->runs) {
            run->name = text_printable(name_run(run->file, naming), "");
            list_add(names, text_keep(run->name));
        }
        text_list_distinct(&names);
        if (list_count(names) == list_count(set->runs))
            return;
    }
}

static void add_run(run_sets *sets, const struct result *file, const struct result *part)
{
    const struct saved_run run = {file, part->origin, view_title(part),
                                  .figures = view_figures(part)};

    LIST_FOR_EACH (set, *sets) {
        const struct saved_run *first = list_items(set->runs);

        if (first->origin.source == run.origin.source &&
            first->origin.simulated == run.origin.simulated &&
            first->origin.emulated == run.origin.emulated && text_equal(first->title, run.title)) {
            list_add(set->runs, run);
            return;
        }
    }

    struct run_set *fresh = list_add(*sets, {.runs = {0}});
    list_add(fresh->runs, run);
}

run_sets run_sets_of(struct result *const *results, size_t count)
{
    run_sets sets = {0};

    for (size_t i = 0; i < count; i++) {
        add_run(&sets, results[i], results[i]);
        if (results[i]->timing && list_count(results[i]->timing->calls))
            add_run(&sets, results[i], results[i]->timing);
    }
    LIST_FOR_EACH (set, sets) {
        line_up(set);
        name_runs(set);
    }
    return sets;
}

void run_sets_free(run_sets *sets)
{
    LIST_FOR_EACH (set, *sets) {
        LIST_FOR_EACH (run, set->runs)
            list_free(run->figures);
        LIST_FOR_EACH (spread, set->spreads)
            g_free(spread->by_run);
        list_free(set->runs);
        list_free(set->spreads);
    }
    list_free(*sets);
}
