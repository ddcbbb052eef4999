/* per-access: the level that served each access of a loop, by rdpmc and through the msr device. */
#include "study.h"

#include "machine/hypervisor.h"
#include "machine/parts.h"
#include "measure/results.h"
#include "measure/statistics.h"
#include "measure/worker_run.h"
#include "papi_component/counters/msr.h"
#include "timing/controls.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#define EVENTS "L1D_LOAD_MISS,L2_LOAD_MISS,LLC_MISS,LOADS"
#define REPS 15
#define SYSCALL_SECONDS 0.5
#define TRAP_GENERAL_PROTECTION 13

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
    bool lower_bound; /* of the last two */
};

/* clang-format off */
static const struct schema access_row_schema = SCHEMA(access_row,
    FIELD(access_row, access, .title = "access"),
    FIELD(access_row, placed, .title = "placed in"),
    FIELD(access_row, rdpmc, .title = "rdpmc says"),
    FIELD(access_row, rdpmc_counts, .title = "counts"),
    FIELD(access_row, msr, .title = "msr says"),
    FIELD(access_row, msr_counts, .title = "counts"),
    FIELD(access_row, lower_bound));
/* clang-format on */

struct readings {
    double counts[LOOP_ACCESSES][PASS_EVENTS_MAX][REPS];
    uint32_t reps[LOOP_ACCESSES];
    struct rdpmc_error failure;
    uint32_t right, hits, hits_lost; /* accesses; the last two were placed in L1 */
    double loads;                    /* the most that one window held */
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
                  uint32_t position, enum access_level planned, const char *mark)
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
    readings->hits += planned == ACCESS_L1;
    readings->hits_lost += planned == ACCESS_L1 && level != ACCESS_L1;
    readings->loads = fmax(readings->loads, median[LOADS]);
    *level_name = level_names[level];
    *counts = text_printf("%g%s / %g%s / %g%s of %g", median[MISSED_L1], mark, median[MISSED_L2],
                          mark, median[MISSED_LLC], mark, median[LOADS]);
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
    const bool simulated = session->source.simulated;

    if (simulated)
        result_conclude(
            result, "The virtual PMU cannot show why the msr device fails: each read of it is a "
                    "system call, and no kernel code is simulated.");
    if (direct->failure.code)
        result_conclude(result, "rdpmc is unavailable: %s.", reason_of(&direct->failure).message);
    else
        result_conclude(result,
                        "In a full L1, rdpmc named the right level for %u of %d accesses, with at "
                        "most %g load in a window.",
                        direct->right, LOOP_ACCESSES, direct->loads);
    if (msr->failure.code)
        result_conclude(result, "The msr device is unavailable: %s.",
                        reason_of(&msr->failure).message);
    else if (simulated)
        result_conclude(result,
                        "A window of that device holds up to %g loads in user mode alone, and its "
                        "misses are lower bounds.",
                        msr->loads);
    else
        result_conclude(
            result,
            "The msr device named %u, and took %u of the %u L1 hits for misses: each read "
            "of it is a system call, which can evict the line first, and a miss in its window may "
            "be any of %g loads.",
            msr->right, msr->hits_lost, msr->hits, msr->loads);
    conclude_on_system_calls(result, session);
}

static sigjmp_buf after_fault;
static volatile sig_atomic_t fault_trap;

static void catch_fault(int signal, siginfo_t *info, void *context)
{
    const ucontext_t *interrupted = context;

    (void)info;
    fault_trap = (sig_atomic_t)interrupted->uc_mcontext.gregs[REG_TRAPNO];
    siglongjmp(after_fault, signal);
}

/* Whether the instruction raised #GP. In user mode it does so before it looks at its operands. */
static bool wrmsr_faults(uint32_t address)
{
    const struct sigaction catcher = {.sa_sigaction = catch_fault, .sa_flags = SA_SIGINFO};
    struct sigaction before;

    sigaction(SIGSEGV, &catcher, &before);
    if (!sigsetjmp(after_fault, true))
        __asm__ volatile("wrmsr" : : "c"(address), "a"(0), "d"(0) : "memory");
    sigaction(SIGSEGV, &before, NULL);
    return fault_trap == TRAP_GENERAL_PROTECTION;
}

static void conclude_on_wrmsr(struct result *result, const struct session *session)
{
    const uint32_t address = rdpmc_msr_of_control(session_native(session).core->vendor, 0);

    result_conclude(
        result,
        "A program cannot use rdmsr or wrmsr itself, even as root: they are privileged, so the CPU "
        "raises a general-protection fault (#GP), and Linux kills the program with SIGSEGV.");
    if (!inside_virtual_pmu() && wrmsr_faults(address))
        result_conclude(result, "Tried on the %s CPU, wrmsr to %#x gave trap %d (#GP) and SIGSEGV.",
                        clock_cpu_kind(), address, fault_trap);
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

    const bool simulated = plan->session->source.simulated;
    LIST(struct access_row) rows = {0};
    for (uint32_t position = 0; position < LOOP_ACCESSES; position++) {
        const enum access_level planned = loop.planned[position];
        struct access_row *row = list_add(
            rows,
            {.access = position + 1, .placed = level_names[planned], .lower_bound = simulated});

        judge(&row->rdpmc, &row->rdpmc_counts, &loop.by[ACCESS_BY_RDPMC], position, planned, "");
        judge(&row->msr, &row->msr_counts, &loop.by[ACCESS_BY_MSR], position, planned,
              simulated ? "+" : "");
    }
    result_add_listing(
        result, "Each access: the level, and the window's L1 / L2 / LLC misses of so many loads",
        "results", &access_row_schema, rows, &access_row_schema);
    if (simulated)
        list_add(result->notes,
                 "+ marks a lower bound: the misses that the kernel's code causes are missing.");
    conclude(result, &loop, plan->session);
    conclude_on_wrmsr(result, plan->session);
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
