/* per-access: the level that served each access of a loop, by rdpmc and through the msr device. */
#include "study.h"

#include "machine/hypervisor.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "measure/plan.h"
#include "measure/statistics.h"
#include "measure/worker_run.h"

#include <errno.h>
#include <math.h>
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
    for (worker_start(&run, plan->session, method_catalog[0].worker, &job);
         worker_next(&run, &record);) {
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
        if (run.failure.text[0] && !loop->by[reader].reps[LOOP_ACCESSES - 1])
            loop->by[reader].failure = run.failure;
    }
}

/* The deepest level that the window saw a miss from. */
static void judge(json_t *row, const char *level_key, const char *counts_key,
                  struct readings *readings, uint32_t position, enum access_level planned)
{
    double median[PASS_EVENTS_MAX];
    uint32_t level = ACCESS_L1;

    if (readings->failure.text[0]) {
        json_object_update_new(row, json_pack("{sn sn}", level_key, counts_key));
        return;
    }
    for (uint32_t event = 0; event < PASS_EVENTS_MAX; event++)
        median[event] =
            statistics_median(readings->counts[position][event], readings->reps[position]);
    while (level < ACCESS_MEMORY && median[level] >= 1)
        level++;
    readings->right += level == planned;
    readings->loads = fmax(readings->loads, median[LOADS]);
    json_object_set_new(row, level_key, json_string(level_names[level]));
    json_object_set_new(row, counts_key,
                        json_sprintf("%g / %g / %g of %g", median[MISSED_L1], median[MISSED_L2],
                                     median[MISSED_LLC], median[LOADS]));
}

/* What a simulation cannot show: the kernel's half of each pread. */
static void conclude_on_system_calls(json_t *document, const struct session *session)
{
    const struct cache *l1d = &session->topology.caches.l1d;
    const struct timing_call *call = timing_controls;
    struct timing_result result;

    while (strcmp(call->name, "getppid") != 0)
        call++;
    if (inside_virtual_pmu() || timing_measure(call, 1, l1d, SYSCALL_SECONDS, &result))
        return;
    if (result.saturated)
        study_conclude(
            document,
            "On the %s CPU, by the clock, even getppid loses the whole L1, so the read before an "
            "access would itself turn a hit into a miss.",
            clock_cpu_kind());
    else if (result.has_lines)
        study_conclude(document,
                       "On the %s CPU, by the clock, even getppid loses %.0f of the L1's %llu "
                       "lines, and any of "
                       "them may be the one that you ask about.",
                       clock_cpu_kind(), result.lines.value,
                       (unsigned long long)(l1d->bytes / LINE_BYTES));
}

static void conclude(json_t *document, const struct loop *loop, const struct session *session)
{
    const struct readings *direct = &loop->by[ACCESS_BY_RDPMC], *msr = &loop->by[ACCESS_BY_MSR];

    if (direct->failure.text[0])
        study_conclude(document, "rdpmc is unavailable: %s.", direct->failure.text);
    else
        study_conclude(
            document,
            "rdpmc named the right level for %u of %d accesses, with at most %g load in a window.",
            direct->right, LOOP_ACCESSES, direct->loads);
    if (msr->failure.text[0])
        study_conclude(document, "The msr device is unavailable: %s.", msr->failure.text);
    else
        study_conclude(document,
                       "Through the msr device a window holds up to %g loads, and a miss cannot be "
                       "pinned on one of "
                       "them; it named %u of %d%s.",
                       msr->loads, msr->right, LOOP_ACCESSES,
                       session->source.simulated
                           ? ", in a simulation that sees none of the kernel's work"
                           : "");
    study_conclude(document, "Each read of that device is a system call.");
    conclude_on_system_calls(document, session);
}

static int tabulate(json_t *document, const struct plan *plan, struct rdpmc_error *error)
{
    static struct loop loop;

    for (uint32_t i = 0; i < plan->events.count; i++) {
        const struct listed_event *event = &plan->events.events[i];
        const char *lacking = event->unavailable
                                  ? event->unavailable
                                  : plan->placements[event->parts[0].term].unavailable;

        if (lacking)
            return rdpmc_fail(error, -ENODEV, "%s; try --source virtual", lacking);
    }
    if (plan->pass_count != 1)
        return rdpmc_fail(error, -ENODEV,
                          "this study needs four general counters at once, and Linux has fewer to "
                          "give; see the command doctor, or try --source virtual");
    collect(&loop, plan);
    if (loop.by[ACCESS_BY_RDPMC].failure.text[0] && loop.by[ACCESS_BY_MSR].failure.text[0])
        return rdpmc_fail(error, -ENODEV, "nothing could be measured: %s",
                          loop.by[ACCESS_BY_RDPMC].failure.text);

    json_t *rows = json_array();
    for (uint32_t position = 0; position < LOOP_ACCESSES; position++) {
        json_t *row = json_pack("{si ss}", "access", (int)position + 1, "placed",
                                level_names[loop.planned[position]]);

        judge(row, "rdpmc", "rdpmc_counts", &loop.by[ACCESS_BY_RDPMC], position,
              loop.planned[position]);
        judge(row, "msr", "msr_counts", &loop.by[ACCESS_BY_MSR], position, loop.planned[position]);
        json_array_append_new(rows, row);
    }
    document_add_table(
        document, "Each access: the level, and the window's L1 / L2 / LLC misses of so many loads",
        "results", rows,
        (const char *const[]){"access", "access", "placed", "placed in", "rdpmc", "rdpmc says",
                              "rdpmc_counts", "counts", "msr", "msr says", "msr_counts", "counts",
                              NULL});
    conclude(document, &loop, plan->session);
    return 0;
}

static int run(json_t *document, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    struct plan plan;

    settings_choose_events(&settings, EVENTS);
    settings.group = PASS_EVENTS_MAX;

    int status = plan_create(&plan, session, &settings, error);
    if (!status)
        status = tabulate(document, &plan, error);
    plan_free(&plan);
    return status;
}

const struct study study_per_access = {
    .name = "per-access",
    .question = "Which level served each access of a loop, and why can the msr device not tell me?",
    .run = run,
};
