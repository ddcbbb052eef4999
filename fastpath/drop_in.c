/* Drop-in mode. The fast path never resets the kernel's counts, so the perf_event component's own
 * read and reset are replaced, for a served set, by ones that know the bases. */
#include "drop_in.h"

#include PEINCLUDE

#include "components/perf_event/perf_event_lib.h"

#include "behind.h"
#include "notice.h"
#include "rdpmc_derived.h"
#include "rdpmc_status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INDEX_OF_TOP_DOWN_SHARES (UINT32_C(1) << 29)
#define VARIABLE "PAPI_RDPMC_DROP_IN"

/* PAPI allocates this in place of the component's own state. */
struct control {
    pe_control_t stock;
    EventSetInfo_t *served; /* NULL while the set is left to the component */
    pid_t process, thread;  /* that the events were opened in; 0 if they count another */
    struct rdpmc_tally tallies[RDPMC_GROUP_MAX];
    int papi_codes[PERF_EVENT_MAX_MPX_COUNTERS]; /* by ni_position */
};

enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_COMPONENT,
    OBSTACLE_MULTIPLEXED,
    OBSTACLE_TIMER,
    OBSTACLE_SAMPLING,
    OBSTACLE_ATTACHED,
    OBSTACLE_INHERITED,
    OBSTACLE_OTHER_THREAD,
    OBSTACLE_TOO_MANY,
    OBSTACLE_FORMULA,
    OBSTACLE_NO_RDPMC,
    OBSTACLE_SOFTWARE,
    OBSTACLE_WIDTH,
    OBSTACLE_HYBRID,
    OBSTACLE_COUNT
};

static const char *const obstacles[OBSTACLE_COUNT] = {
    [OBSTACLE_COMPONENT] = "it belongs to another component than perf_event",
    [OBSTACLE_MULTIPLEXED] = "it is multiplexed",
    [OBSTACLE_TIMER] = "the program uses PAPI's software multiplexing",
    [OBSTACLE_SAMPLING] = "it samples",
    [OBSTACLE_ATTACHED] = "it is attached to another task or to a CPU",
    [OBSTACLE_INHERITED] = "it is inherited by children",
    [OBSTACLE_OTHER_THREAD] = "it counts the thread that added its events, and another started it",
    [OBSTACLE_TOO_MANY] = "it has more than 16 events, or the program more than 4,096 sets",
    [OBSTACLE_FORMULA] = "one of its derived events is not a sum",
    [OBSTACLE_NO_RDPMC] = "rdpmc is turned off, or PAPI could not map an event's page",
    [OBSTACLE_SOFTWARE] = "rdpmc cannot read one of its events",
    [OBSTACLE_WIDTH] = "this CPU's counters are not 48 bits wide",
    [OBSTACLE_HYBRID] =
        "its thread may move between two kinds of core; keep it on one with taskset",
};

extern papi_vector_t _perf_event_vector;

static papi_vector_t stock;
static bool is_on, is_hybrid, multiplexes_by_timer;
static struct rdpmc_term identity[RDPMC_GROUP_MAX];

static pid_t thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static struct control *control_of(const EventSetInfo_t *info)
{
    return is_on && info && info->CmpIdx >= 0 && _papi_hwd[info->CmpIdx] == &_perf_event_vector
               ? info->ctl_state
               : NULL;
}

/* A child shares its parent's events, and does not have their pages. */
static bool is_parents(const struct control *control)
{
    return control->process && control->process != getpid();
}

static uint64_t time_lost(const struct control *control)
{
    const papi_rdpmc_page_t *page = control->tallies[0].page;
    uint64_t lost;
    uint32_t lock;

    do {
        lock = page->lock;
        lost = page->time_enabled - page->time_running;
    } while (page->lock != lock);
    return lost;
}

/* PAPI's start has just zeroed the kernel's counts. */
static void start_tallies(struct control *control)
{
    for (int i = 0; i < control->stock.num_events; i++)
        control->tallies[i] = (struct rdpmc_tally){.page = control->stock.events[i].mmap_buf};
    control->tallies[0].time_lost = time_lost(control);
}

/* By system call, which works from any thread. */
static bool sample(struct control *control)
{
    const size_t count = (size_t)control->stock.num_events;
    struct {
        uint64_t count, totals[RDPMC_GROUP_MAX];
    } group;

    if (is_parents(control) ||
        read(control->stock.events[0].event_fd, &group, sizeof group) !=
            (ssize_t)((1 + count) * sizeof(uint64_t)) ||
        time_lost(control) != control->tallies[0].time_lost)
        return false;
    for (size_t i = 0; i < count; i++)
        control->tallies[i].total = group.totals[i];
    return true;
}

static int update_set(hwd_control_state_t *state, NativeInfo_t *native, int count,
                      hwd_context_t *context)
{
    struct control *control = state;

    for (int i = 0; is_parents(control) && i < control->stock.num_events; i++)
        control->stock.events[i].mmap_buf = NULL; /* or it would unmap whatever is there now */
    /* A bug of PAPI's: it moves the last event into a removed one's entry without its code, and so
     * goes on counting the removed one. */
    for (int i = 0; i < count; i++) {
        if (native[i].ni_position >= 0)
            native[i].ni_papi_code = control->papi_codes[native[i].ni_position];
    }
    for (int i = 0; i < count; i++)
        control->papi_codes[i] = native[i].ni_papi_code;
    control->served = NULL;
    control->process = getpid();
    control->thread = control->stock.attached ? 0 : thread_id();

    const int code = stock.update_control_state(state, native, count, context);
    /* A parked set would otherwise keep its counters from the program that replaces this one. */
    for (int i = 0; code == PAPI_OK && i < control->stock.num_events; i++)
        fcntl(control->stock.events[i].event_fd, F_SETFD, FD_CLOEXEC);
    return code;
}

static int read_set(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                    int flags)
{
    struct control *control = state;

    if (!control->served)
        return stock.read(context, state, values, flags);
    if (!sample(control))
        return rdpmc_report(rdpmc_advise(
            rdpmc_error_set(&rdpmc_last_error, -ESTALE, "%s",
                            is_parents(control) ? RDPMC_LOST_AT_FORK : RDPMC_LOST_COUNTER),
            RDPMC_LOST_REMEDY));
    for (int i = 0; i < control->stock.num_events; i++)
        control->stock.counts[i] =
            (long long)(control->tallies[i].total - control->tallies[i].base);
    *values = control->stock.counts;
    return PAPI_OK;
}

static int restart(hwd_context_t *context, struct control *control)
{
    EventSetInfo_t *info = control->served;
    int code = is_parents(control)
                   ? update_set(control, info->NativeInfoArray, info->NativeCount, context)
                   : stock.stop(context, control);

    if (code == PAPI_OK)
        code = stock.start(context, control);
    if (code != PAPI_OK)
        return code;
    for (int i = 0; i < control->stock.num_events; i++) {
        if (!control->stock.events[i].mmap_buf)
            return PAPI_OK; /* it is the component's from here on */
    }
    control->served = info;
    start_tallies(control);
    return sample(control) ? PAPI_OK : PAPI_ECNFLCT;
}

static int reset_set(hwd_context_t *context, hwd_control_state_t *state)
{
    struct control *control = state;

    if (!control->served)
        return stock.reset(context, state);
    if (!sample(control))
        return restart(context, control);
    for (int i = 0; i < control->stock.num_events; i++)
        control->tallies[i].base = control->tallies[i].total;
    return PAPI_OK;
}

void drop_in_set_up(void)
{
    const char *value = getenv(VARIABLE);
    struct rdpmc_cpu cpu;

    is_on = value && !strcmp(value, "1");
    if (!is_on && value && *value && strcmp(value, "0") != 0)
        notice("drop-in mode is off: " VARIABLE " is '%s', and its values are 1 and 0", value);
    if (!is_on)
        return;
    rdpmc_cpu_detect(&cpu);
    is_hybrid = cpu.hybrid;
    for (uint8_t i = 0; i < RDPMC_GROUP_MAX; i++)
        identity[i] = (struct rdpmc_term){i, i, 1};
    stock = _perf_event_vector;
    _perf_event_vector.size.control_state = sizeof(struct control);
    _perf_event_vector.update_control_state = update_set;
    _perf_event_vector.read = read_set;
    _perf_event_vector.reset = reset_set;
}

bool drop_in_is_on(void)
{
    return is_on;
}

void drop_in_before_option(EventSetInfo_t *info, int option, const PAPI_option_t *value)
{
    struct control *control = control_of(info);

    if (!control || !(info->state & PAPI_STOPPED))
        return;
    /* The events stay with the other task even after a detach, until they are opened again. */
    if (option == PAPI_ATTACH)
        control->thread = 0;
    /* Its timer starts sets of its own, which cannot be told from the program's. */
    if (option == PAPI_MULTIPLEX &&
        (value->multiplex.flags & PAPI_MULTIPLEX_FORCE_SW || !stock.cmp_info.kernel_multiplex))
        multiplexes_by_timer = true;
}

/* PAPI does not look the remaining events' positions up again; see update_set. */
void drop_in_after_removal(EventSetInfo_t *info)
{
    if (control_of(info) && !_papi_hwi_is_sw_multiplex(info))
        _papi_hwi_map_events_to_native(info);
}

void drop_in_before_start(EventSetInfo_t *info)
{
    struct control *control = control_of(info);

    if (!control)
        return;
    control->served = NULL;
    if (is_parents(control) && control->stock.events[0].mmap_buf)
        info->master->from_esi = NULL; /* PAPI then opens the events again */
}

static enum obstacle check_events(const EventSetInfo_t *info, const pe_control_t *control)
{
    int32_t weights[RDPMC_OPERANDS_MAX];

    for (int i = 0; i < info->NumberOfEvents; i++) {
        const EventInfo_t *event = &info->EventInfoArray[i];

        if (!rdpmc_derived_weights(event->derived, event->ops, weights))
            return OBSTACLE_FORMULA;
    }
    for (int i = 0; i < control->num_events; i++) {
        const pe_event_info_t *event = &control->events[i];
        const papi_rdpmc_page_t *page = event->mmap_buf;

        if (event->cpu >= 0)
            return OBSTACLE_ATTACHED;
        if (event->attr.sample_period)
            return OBSTACLE_SAMPLING;
        if (!page)
            return OBSTACLE_NO_RDPMC;
        if (!(page->capabilities & RDPMC_PAGE_ALLOWS_RDPMC) ||
            page->index & INDEX_OF_TOP_DOWN_SHARES)
            return OBSTACLE_SOFTWARE;
        if (page->pmc_width != PAPI_RDPMC_USUAL_WIDTH)
            return OBSTACLE_WIDTH;
    }
    return OBSTACLE_NONE;
}

static bool spans_two_kinds(void)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    return cpu.pmu.spans_two_kinds;
}

static enum obstacle find_obstacle(const EventSetInfo_t *info, const struct control *control)
{
    if (!control)
        return OBSTACLE_COMPONENT;
    if (multiplexes_by_timer)
        return OBSTACLE_TIMER;
    if (info->state & PAPI_MULTIPLEXING)
        return OBSTACLE_MULTIPLEXED;
    if (info->state & (PAPI_OVERFLOWING | PAPI_PROFILING))
        return OBSTACLE_SAMPLING;
    if (info->state != PAPI_RUNNING || !control->thread)
        return OBSTACLE_ATTACHED;
    if (control->stock.inherit || control->stock.events[0].attr.inherit)
        return OBSTACLE_INHERITED;
    if (control->thread != thread_id())
        return OBSTACLE_OTHER_THREAD;
    if (info->NumberOfEvents > RDPMC_GROUP_MAX || info->NativeCount > RDPMC_GROUP_MAX ||
        info->EventSetIndex >= HOT_SETS)
        return OBSTACLE_TOO_MANY;
    if (is_hybrid && spans_two_kinds())
        return OBSTACLE_HYBRID;
    return check_events(info, &control->stock);
}

void drop_in_after_start(EventSetInfo_t *info)
{
    static bool told[OBSTACLE_COUNT];
    struct control *control = control_of(info);

    if (!is_on || hot_set_is_of_component(info))
        return;

    const enum obstacle obstacle = find_obstacle(info, control);
    if (obstacle == OBSTACLE_NONE) {
        control->served = info;
        start_tallies(control);
    } else if (!__atomic_exchange_n(&told[obstacle], true, __ATOMIC_RELAXED)) {
        notice("an event set is left to stock PAPI: %s", obstacles[obstacle]);
    }
}

bool drop_in_serves(const EventSetInfo_t *info)
{
    const struct control *control = control_of(info);

    return control && control->served;
}

bool drop_in_find_source(const EventSetInfo_t *info, struct hot_source *source)
{
    struct control *control = control_of(info);

    if (!control || !control->served || control->thread != thread_id())
        return false;

    const uint32_t count = (uint32_t)control->stock.num_events;
    *source = (struct hot_source){.tallies = control->tallies,
                                  .count = count,
                                  .terms = identity,
                                  .term_count = count,
                                  .fence = PAPI_RDPMC_FENCE_LFENCE,
                                  .parks = true,
                                  .is_hybrid = is_hybrid};
    return true;
}

/* The program's own libpapi may have had components that ours lacks. */
int PAPI_event_name_to_code(const char *in, int *out)
{
    static bool told;
    const int code = plain_PAPI_event_name_to_code(in, out);
    const char *end = is_on && code != PAPI_OK && in ? strstr(in, ":::") : NULL;
    char component[PAPI_MIN_STR_LEN];

    if (!end || !PAPI_is_initialized())
        return code;
    snprintf(component, sizeof component, "%.*s", (int)(end - in), in);
    if (PAPI_get_component_index(component) < 0 &&
        !__atomic_exchange_n(&told, true, __ATOMIC_RELAXED))
        notice("our libpapi lacks the component %s; configure it with --with-papi-components=%s",
               component, component);
    return code;
}
