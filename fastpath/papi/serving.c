/* The calls that count, in the unusual cases. */
#include "serving.h"

#include "drop_in.h"
#include "parking.h"
#include "plan.h"

static bool multiplexes_by_timer;
static __thread bool is_excused;

void serving_yield_to_timer(void)
{
    drop_in_decline("every event set is", "the program uses PAPI's software multiplexing");
    multiplexes_by_timer = true;
    parking_forbid();
}

void serving_excuse_next_start(void)
{
    is_excused = true;
}

void serving_choose_mode(struct hot_set *hot)
{
    const struct served_set *served = hot->served;
    const uint32_t counters = served->counters->count;
    const bool is_hybrid = served->counters->group.cpu.hybrid;

    if (hot->event_count != counters || !rdpmc_sums_are_direct(&served->sums, counters) ||
        hot->reader.fence != PAPI_RDPMC_FENCE_LFENCE || !hot->reader.has_thread_register)
        hot->running_mode = HOT_RUNNING;
    else
        hot->running_mode = counters == 1 && !is_hybrid ? HOT_RUNNING_ONE : HOT_RUNNING_DIRECT;
    hot->cpu = is_hybrid ? current_cpu() : HOT_ANY_CPU;
    hot->has_values = true;
    hot->mode = hot->running_mode;
}

static bool is_lent(const struct hot_set *hot)
{
    return hot->served->counters != &hot->served->own_counters;
}

/* Counters that are busy would fail PAPI too, but only at its first read. */
static int start_counters(struct hot_set *hot, struct rdpmc_error *error)
{
    const int status = parking_start_counters(hot, error);

    if (status == -EBUSY || (status && is_lent(hot)) || (!status && hot->reader.thread))
        return status;
    if (!status)
        rdpmc_error_set(error, -EOPNOTSUPP, "this CPU's counters are not 48 bits wide");
    plan_drop(hot);
    hot->mode = HOT_PASSED_ON;
    return 0;
}

/* It waits if the thread runs a set, in whose window all this would lie. */
void serving_prepare(int set)
{
    struct hot_set *hot = hot_set_at(set);
    const struct rdpmc_set *lent = behind_component_counters(set);
    struct rdpmc_error ignored;

    if (!hot || hot->mode != HOT_UNKNOWN || (lent && lent->is_bare) || multiplexes_by_timer ||
        behind_has_front() || parking_thread_runs(HOT_PERF_EVENT) ||
        parking_thread_runs(HOT_RDPMC) || behind()->num_events(set) < 1)
        return;
    hot->kind = plan_kind_of_component(behind()->get_eventset_component(set));
    plan_make(set, hot, &ignored);
    if (hot->mode == HOT_PASSED_ON) {
        hot->mode = HOT_UNKNOWN; /* the line is for a set that is started */
        return;
    }
    parking_release_own();
    parking_note_start(set, hot->kind);
    if (!parking_take_counters(hot))
        return;
    serving_choose_mode(hot);
    parking_park(hot);
}

static bool is_attached(int set, const struct hot_set *hot)
{
    int state;

    return hot->mode < HOT_STOPPED && behind()->state(set, &state) == PAPI_OK &&
           state & PAPI_ATTACHED;
}

/* Decides who has the set, tells the user, and starts it if that is the front. All of this comes
 * before the counting. A result above 0 leaves the start to PAPI. */
static __attribute__((noinline)) int try_to_start(int set, struct hot_set *hot)
{
    const bool tells = !is_excused;
    struct rdpmc_error error;

    is_excused = false;
    parking_release(hot);
    if (hot->mode == HOT_UNKNOWN) {
        const int component = behind()->get_eventset_component(set);

        if (component < 0)
            return 1;
        hot->kind = plan_kind_of_component(component);
    }

    /* PAPI books an attached set to the other task. */
    const enum hot_kind kind = is_attached(set, hot) ? HOT_OTHER_KIND : hot->kind;
    if (parking_thread_runs(kind))
        return PAPI_EISRUN;
    if (hot->mode == HOT_UNKNOWN && behind()->num_events(set) < 1)
        return 1;
    if (hot->kind != HOT_OTHER_KIND)
        parking_release_own();
    /* Its counters would follow the thread, where PAPI's do not. */
    if (hot->mode == HOT_STOPPED && !is_lent(hot) && hot->filled_by != papi_rdpmc_thread())
        plan_drop(hot);

    error.code = 0;
    if (hot->mode == HOT_UNKNOWN)
        plan_make(set, hot, &error);
    parking_note_start(set, kind);
    if (hot->mode == HOT_STOPPED && start_counters(hot, &error))
        return behind_report(error.code, &error);
    if (hot->mode == HOT_STOPPED) {
        serving_choose_mode(hot);
        return PAPI_OK;
    }
    if (error.code && tells && !behind_component_counters(set))
        drop_in_decline("an event set is", rdpmc_error_message(&error).text);
    hot->has_values = false;
    return 1;
}

int serving_start(int set)
{
    struct hot_set *hot = hot_set_claim(set);

    if (hot && hot->mode >= HOT_RUNNING)
        return PAPI_EISRUN;
    if (hot && multiplexes_by_timer) {
        hot->has_values = false;
        if (hot->served)
            plan_drop(hot);
    } else if (hot && behind_found && !behind_has_front()) {
        const int code = try_to_start(set, hot);

        /* Zeroing once more keeps the long way out of the counts. */
        if (code == PAPI_OK)
            rdpmc_reader_zero(&hot->reader);
        if (code <= PAPI_OK)
            return code;
    } else if (set >= HOT_SETS && behind()->num_events(set) > 0) {
        parking_forbid();
        drop_in_decline("an event set is", "the program has more than 4,096 sets");
    }
    return behind()->start(set);
}

/* Stock PAPI lets any thread read a set. The component does not. */
static bool is_remote(const struct hot_set *hot)
{
    return !is_lent(hot) && hot->served->counters->thread != papi_rdpmc_thread();
}

static SLOW_PATH int report_failure(const struct hot_set *hot)
{
    const struct rdpmc_set *counters = hot->served->counters;
    struct rdpmc_error error;

    return behind_report(is_lent(hot) ? rdpmc_set_explain(counters, &error)
                                      : rdpmc_set_explain_loss(counters, &error),
                         &error);
}

static bool read_counters(const struct hot_set *hot, long long *counts)
{
    struct rdpmc_set *counters = hot->served->counters;

    return is_remote(hot) ? rdpmc_set_read_remotely(counters, counts)
                          : rdpmc_set_read(counters, counts);
}

int serving_read(struct hot_set *hot, long long *counts)
{
    return read_counters(hot, counts) ? PAPI_OK : report_failure(hot);
}

/* If the counts were lost, the set starts again for the calling thread, or else stops. */
int serving_reset(struct hot_set *hot)
{
    struct rdpmc_set *counters = hot->served->counters;
    long long counts[RDPMC_GROUP_MAX];
    struct rdpmc_error error;

    if (read_counters(hot, counts)) {
        rdpmc_reader_advance(&hot->reader, counts);
        return PAPI_OK;
    }
    if (is_remote(hot) && counters->thread)
        return report_failure(hot);

    const int status = rdpmc_set_reset(counters, &error);
    if (counters->state == RDPMC_STOPPED) {
        for (uint32_t i = 0; i < hot->event_count; i++)
            hot->values[i] = 0;
        hot->mode = HOT_STOPPED;
    } else if (!status) {
        parking_release(hot);
        parking_note_start(hot_set_number(hot), hot->kind);
        serving_choose_mode(hot);
        if (hot->reader.thread)
            rdpmc_reader_zero(&hot->reader);
    }
    return behind_report(status, &error);
}
