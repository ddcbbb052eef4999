/* flushed-line: a line that was flushed and yet hits. It needs the real CPU and the real kernel's
 * page tables, so it counts on hardware, and otherwise uses the clock. */
#include "study.h"

#include "events/term.h"
#include "machine/hypervisor.h"
#include "measure/describe.h"
#include "measure/progress.h"
#include "timing/latency.h"

#include <errno.h>
#include <string.h>

#define TRIALS 1000000
/* A smaller difference in the share of misses is not called a cause. */
#define NOTABLE_PERCENT 10

enum {
    UNWRITTEN,
    UNWRITTEN_FENCED,
    WRITTEN,
    WRITTEN_FENCED
};

struct flush_row {
    const char *pages;
    bool mfence;
    double trials, misses, miss_percent;
};

/* clang-format off */
static const struct schema flush_row_schema = SCHEMA(flush_row,
    FIELD(flush_row, pages, .title = "pages"),
    FIELD(flush_row, mfence, .title = "mfence"),
    FIELD(flush_row, trials, .title = "trials"),
    FIELD(flush_row, misses, .title = "misses"),
    FIELD(flush_row, miss_percent, .title = "missed, %"));
/* clang-format on */

static bool by_counter(const struct session *session, struct flushed_case *cases)
{
    papi_rdpmc_reader_t reader;
    struct rdpmc_error ignored;
    struct rdpmc_group group;
    struct rdpmc_cpu cpu;
    struct term term;

    rdpmc_cpu_detect(&cpu);
    if (session->source.simulated ||
        term_parse(&term, "L1D_LOAD_MISS", cpu.core, RDPMC_DOMAIN_USER, &ignored) ||
        rdpmc_group_open(&group, &cpu, &term.event, 1, false, &ignored))
        return false;

    const bool counted =
        rdpmc_group_enable(&group, &ignored) == 0 &&
        rdpmc_group_bind(&group, &reader, &ignored) == 0 &&
        latency_flushed_line(&session->topology.caches, &reader, TRIALS, cases) == 0;
    rdpmc_group_close(&group);
    return counted;
}

static double miss_percent(const struct flushed_case *flushed)
{
    return 100.0 * (double)flushed->misses / (double)flushed->trials;
}

static void conclude(struct result *result, const struct flushed_case *cases)
{
    const double written = miss_percent(&cases[WRITTEN_FENCED]),
                 unwritten = miss_percent(&cases[UNWRITTEN_FENCED]);
    const double unfenced = miss_percent(&cases[WRITTEN]);

    result_conclude(
        result,
        "Two lines were flushed, the first was loaded, and the second was measured. In written "
        "pages it missed in %.2f%% of trials, and in pages never written in %.2f%%.",
        written, unwritten);
    if (written - unwritten > NOTABLE_PERCENT)
        result_conclude(
            result,
            "Pages that were never written all map the kernel's one zero page, so the two "
            "addresses are one line, and the first load brings it back. Write your buffers first. "
            "A write to a neighbour in the page does the same, which is why -static can change the "
            "outcome: it puts libc's variables behind a static array (examples/static_array.c).");
    else
        result_conclude(
            result,
            "So the kernel's shared zero page makes no notable difference on this machine.");
    result_conclude(
        result, "Without mfence after the flushes, written pages missed in %.2f%%: %s", unfenced,
        written - unfenced > NOTABLE_PERCENT ? "the load can overtake the flush, so fence it."
                                             : "the fence makes no notable difference here.");
}

static int run(struct result *result, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    static struct flushed_case cases[FLUSHED_CASES];

    if (inside_virtual_pmu() || settings.source == SOURCE_VIRTUAL)
        return rdpmc_fail(
            error, -ENODEV,
            "this study needs the real CPU: on the virtual PMU no load can overtake a flush");
    progress_show("flushing and loading");

    const bool counted = by_counter(session, cases);
    if (!counted) {
        const struct session native = session_native(session);
        const int status = latency_flushed_line(&native.caches, NULL, TRIALS, cases);

        if (status)
            return rdpmc_fail(error, -ENODEV, "nothing could be measured: %s",
                              status == -EAGAIN ? "this host's clock cannot tell a hit from a miss"
                                                : strerror(-status));
        describe_clock(result, &native);
    }

    struct histogram_chart *chart = study_add_histogram(
        result, "The load of the second flushed line", counted ? "L1D_LOAD_MISS" : "TSC ticks");
    LIST(struct flush_row) rows = {0};
    for (const struct flushed_case *one = cases; one < cases + FLUSHED_CASES; one++) {
        const char *pages = one->written ? "written" : "never written";

        study_add_series(chart, text_join(pages, ", ", one->mfence ? "mfence" : "no fence"),
                         &one->histogram);
        list_add(rows, {pages, one->mfence, (double)one->trials, (double)one->misses,
                        round(100 * miss_percent(one)) / 100});
    }
    result_add_listing(result, NULL, "results", &flush_row_schema, rows, &flush_row_schema);
    conclude(result, cases);
    return 0;
}

STUDY(.name = "flushed-line", .question = "Why does a flushed line hit?", .works_by_clock = true,
      .run = run);
