/* per-access: the level that served each access of a loop, by rdpmc and through the msr device. */
#include "study.h"

#include "machine/hypervisor.h"
#include "machine/parts.h"
#include "measure/results.h"
#include "measure/statistics.h"
#include "measure/worker_run.h"

#include <errno.h>
#include <string.h>

#define EVENTS "L1D_LOAD_MISS,L2_LOAD_MISS,LLC_MISS,LOADS"
#define REPS 15
#define SYSCALL_SECONDS 0.5

/* The positions in EVENTS. The first three are also the levels that they tell apart. */
enum {
    MISSED_L1,
    MISSED_L2,
    MISSED_LLC,
    LOADS
};

static const char *const level_names[ACCESS_LEVELS] = {"L1", "L2", "LLC", "memory"};

/* A reader that failed has NULL. */
struct access_row {
    double access;
    const char *placed, *rdpmc, *rdpmc_counts, *msr, *msr_counts;
};

/* clang-format off */
static const struct schema access_row_schema = SCHEMA(access_row,
    FIELD(access_row, access, .title = "access"),
    FIELD(access_row, placed, .title = "placed in"),
    FIELD(access_row, rdpmc, .title = "rdpmc says"),
    FIELD(access_row, rdpmc_counts, .title = "counts"),
    FIELD(access_row, msr, .title = "msr says"),
    FIELD(access_row, msr_counts, .title = "counts"));
/* clang-format on */

struct readings {
    double counts[LOOP_ACCESSES][PASS_EVENTS_MAX][REPS];
    uint32_t reps[LOOP_ACCESSES];
    struct rdpmc_error failure;
    uint32_t right;
    double loads; /* the most that one window held */
};

struct loop {
    enum access_level planned[LOOP_ACCESSES];
    struct readings by[ACCESS_READERS];
};

static void collect(struct loop *loop, const struct plan *plan)
{
    struct job job = job_for(plan->session, JOB_PER_ACCESS, "");
    struct worker_run run;
    struct record record;

    job.effort.reps = REPS;
    plan_fill_events(plan, &plan->passes[0], &job);
    for (worker_start(&run, plan->session, DIRECT_WORKER, &job); worker_next(&run, &record);) {
        struct readings *readings = &loop->by[record.item];

        if (record.kind == RECORD_ITEM_FAILED) {
            readings->failure = record.failure;
            continue;
        }

        const uint32_t position = record.access.position, rep = readings->reps[position]++;
        loop->planned[position] = record.access.planned;
        for (uint32_t event = 0; event < PASS_EVENTS_MAX; event++)
            readings->counts[position][event][rep] = (double)record.access.counts[event];
    }
    for (uint32_t reader = 0; reader < ACCESS_READERS; reader++) {
        if (run.failure.code && !loop->by[reader].reps[LOOP_ACCESSES - 1])
            loop->by[reader].failure = run.failure;
    }
}

/* The deepest level that the window saw a miss from. */
static void judge(const char **level_name, const char **counts, struct readings *readings,
                  uint32_t position, enum access_level planned)
{
    double median[PASS_EVENTS_MAX];
    uint32_t level = ACCESS_L1;

    if (readings->failure.code)
        return;
    for (uint32_t event = 0; event < PASS_EVENTS_MAX; event++)
        median[event] =
            statistics_median(readings->counts[position][event], readings->reps[position]);
    while (level < ACCESS_MEMORY && median[level] >= 1)
        level++;
    readings->right += level == planned;
    readings->loads = fmax(readings->loads, median[LOADS]);
    *level_name = level_names[level];
    *counts = text_printf("%g / %g / %g of %g", median[MISSED_L1], median[MISSED_L2],
                          median[MISSED_LLC], median[LOADS]);
}

/* What a simulation cannot show: the kernel's half of each pread. */
static void conclude_on_system_calls(struct result *result, const struct session *session)
{
    const struct cache *l1d = &session->topology.caches.l1d;
    const struct timing_call *call = timing_controls;
    struct timing_result timed;

    while (strcmp(call->name, "getppid") != 0)
        call++;
    if (inside_virtual_pmu() || timing_measure(call, 1, l1d, SYSCALL_SECONDS, &timed))
        return;
    if (timed.saturated)
        result_conclude(result,
                        "On the %s CPU, by the clock, even getppid loses the whole L1, so the read "
                        "before an access would itself turn a hit into a miss.",
                        clock_cpu_kind());
    else if (timed.has_lines)
        result_conclude(result,
                        "On the %s CPU, by the clock, even getppid loses %.0f of the L1's %llu "
                        "lines, and any of them may be the one that you ask about.",
                        clock_cpu_kind(), timed.lines.value,
                        (unsigned long long)(l1d->bytes / LINE_BYTES));
}

static void conclude(struct result *result, const struct loop *loop, const struct session *session)
{
    const struct readings *direct = &loop->by[ACCESS_BY_RDPMC], *msr = &loop->by[ACCESS_BY_MSR];

    if (direct->failure.code)
        result_conclude(result, "rdpmc is unavailable: %s.", reason_of(&direct->failure).message);
    else
        result_conclude(
            result,
            "rdpmc named the right level for %u of %d accesses, with at most %g load in a window.",
            direct->right, LOOP_ACCESSES, direct->loads);
    if (msr->failure.code)
        result_conclude(result, "The msr device is unavailable: %s.",
                        reason_of(&msr->failure).message);
    else
        result_conclude(result,
                        "Through the msr device a window holds up to %g loads, and a miss cannot "
                        "be pinned on one of them; it named %u of %d%s.",
                        msr->loads, msr->right, LOOP_ACCESSES,
                        session->source.simulated
                            ? ", in a simulation that sees none of the kernel's work"
                            : "");
    result_conclude(result, "Each read of that device is a system call.");
    conclude_on_system_calls(result, session);
}

static int tabulate(struct result *result, const struct plan *plan, struct rdpmc_error *error)
{
    static struct loop loop;

    LIST_FOR_EACH (event, plan->events.events) {
        const char *lacking = plan_refusal(plan, event).message;

        if (lacking)
            return rdpmc_advise(rdpmc_error_set(error, -ENODEV, "%s", lacking),
                                "try --source virtual");
    }
    if (plan->pass_count != 1)
        return rdpmc_advise(
            rdpmc_error_set(
                error, -ENODEV,
                "this study needs four general counters at once, and Linux has fewer to give"),
            "see the command doctor, or try --source virtual");
    collect(&loop, plan);
    if (loop.by[ACCESS_BY_RDPMC].failure.code && loop.by[ACCESS_BY_MSR].failure.code)
        return results_refuse(reason_of(&loop.by[ACCESS_BY_RDPMC].failure), error);

    LIST(struct access_row) rows = {0};
    for (uint32_t position = 0; position < LOOP_ACCESSES; position++) {
        const enum access_level planned = loop.planned[position];
        struct access_row *row =
            list_add(rows, {.access = position + 1, .placed = level_names[planned]});

        judge(&row->rdpmc, &row->rdpmc_counts, &loop.by[ACCESS_BY_RDPMC], position, planned);
        judge(&row->msr, &row->msr_counts, &loop.by[ACCESS_BY_MSR], position, planned);
    }
    result_add_listing(
        result, "Each access: the level, and the window's L1 / L2 / LLC misses of so many loads",
        "results", &access_row_schema, rows, &access_row_schema);
    conclude(result, &loop, plan->session);
    return 0;
}

static int run(struct result *result, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    struct plan plan;

    settings_choose_events(&settings, EVENTS);
    settings.group = PASS_EVENTS_MAX;

    int status = plan_create(&plan, session, &settings, error);
    if (!status)
        status = tabulate(result, &plan, error);
    plan_free(&plan);
    return status;
}

STUDY(.name = "per-access",
      .question =
          "Which level served each access of a loop, and why can the msr device not tell me?",
      .run = run);
