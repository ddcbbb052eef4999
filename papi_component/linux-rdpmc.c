/* The rdpmc component's face towards PAPI: its vector of calls, and papi_rdpmc.h's. */
#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "papi_libpfm4_events.h" /* needs papi_vector.h first */

#include "rdpmc_names.h"
#include "rdpmc_native.h"
#include "rdpmc_set.h"
#include "rdpmc_status.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* PAPI finds the component by this name. */
papi_vector_t _rdpmc_vector;

static struct {
    papi_rdpmc_fence_t fence;
    bool allow_syscall, uses_libpfm4;
} component;

struct control {
    struct rdpmc_set set;
    EventSetInfo_t *info;
    int papi_codes[RDPMC_GROUP_MAX]; /* of each slot's event */
};

/* The set starts on a page, so that its first line falls into the L1 set that the kernel's pages
 * disturb anyway: against a full cache the cost is by the set, not by the line. PAPI allocates the
 * control state without alignment, so it is one page larger than needed. */
static struct control *control_of(hwd_control_state_t *state)
{
    return (struct control *)((char *)state + (-(uintptr_t)state & (RDPMC_PAGE_BYTES - 1)));
}

static struct rdpmc_set *set_of(hwd_control_state_t *state)
{
    return &control_of(state)->set;
}

/* ---- The component -------------------------------------------------------------------------- */

static int read_environment(void)
{
    static const char *const fences[] = {"none", "lfence", "mfence", "cpuid"};
    const char *fence = getenv("PAPI_RDPMC_FENCE"), *fallback = getenv("PAPI_RDPMC_FALLBACK");

    component.allow_syscall = fallback && *fallback;
    if (component.allow_syscall && strcasecmp(fallback, "read") != 0)
        return rdpmc_fail(&rdpmc_last_error, -EINVAL,
                          "PAPI_RDPMC_FALLBACK is '%s'; its one value is read", fallback);
    for (size_t i = 0; i < sizeof fences / sizeof fences[0]; i++) {
        component.fence = (papi_rdpmc_fence_t)i;
        if (!strcasecmp(fence && *fence ? fence : "lfence", fences[i]))
            return 0;
    }
    return rdpmc_advise(
        rdpmc_error_set(&rdpmc_last_error, -EINVAL, "PAPI_RDPMC_FENCE is '%s'", fence),
        "use none, lfence, mfence or cpuid");
}

static int set_up(PAPI_component_info_t *info)
{
    struct rdpmc_cpu cpu;
    const int status = read_environment();

    if (status)
        return status;
    rdpmc_cpu_detect(&cpu);

    const enum rdpmc_access access = rdpmc_access_probe(&cpu, &rdpmc_last_error);
    if (access == RDPMC_ACCESS_DENIED)
        return -EACCES;
    if (access == RDPMC_ACCESS_NO_PMU ||
        (access == RDPMC_ACCESS_NO_RDPMC && !component.allow_syscall))
        return -EOPNOTSUPP;

    info->num_native_events = rdpmc_native_list(cpu.core);
    info->num_cntrs = (int)(cpu.general_counters + cpu.fixed_counters);
    if (info->num_cntrs == 0 || info->num_cntrs > RDPMC_GROUP_MAX)
        info->num_cntrs = RDPMC_GROUP_MAX;
    info->fast_counter_read = access == RDPMC_ACCESS_READY;
    /* If it fails, aliases and raw codes still work. */
    component.uses_libpfm4 = _papi_libpfm4_init(&_rdpmc_vector) == PAPI_OK;
    return 0;
}

static int init_component(int index)
{
    PAPI_component_info_t *info = &_rdpmc_vector.cmp_info;

    info->CmpIdx = index;
    info->disabled = rdpmc_papi_code(set_up(info));
    snprintf(info->disabled_reason, sizeof info->disabled_reason, "%s",
             info->disabled ? papi_rdpmc_last_error() : "");
    return info->disabled;
}

static int shutdown_component(void)
{
    rdpmc_set_release_all();
    rdpmc_names_clear();
    return component.uses_libpfm4 ? _papi_libpfm4_shutdown(&_rdpmc_vector) : PAPI_OK;
}

static int no_thread_state(hwd_context_t *context)
{
    (void)context;
    return PAPI_OK;
}

/* ---- Event sets ----------------------------------------------------------------------------- */

static int init_control_state(hwd_control_state_t *state)
{
    struct rdpmc_set *set = set_of(state);

    set->fence = component.fence;
    set->allow_syscall = component.allow_syscall;
    return PAPI_OK;
}

/* PAPI calls this before it adds an event. No other call leads from a state to its event set. */
static int allocate_registers(EventSetInfo_t *info)
{
    struct control *control = control_of(info->ctl_state);

    control->info = info;
    info->domain.domain = (control->set.domain & RDPMC_DOMAIN_USER ? PAPI_DOM_USER : 0) |
                          (control->set.domain & RDPMC_DOMAIN_KERNEL ? PAPI_DOM_KERNEL : 0);
    return PAPI_OK;
}

/* PAPI_remove_event fills the gap with the last native event, but leaves that event's PAPI code
 * behind, and does not tell the set's events of their new positions. This fixes both. */
static void renumber(struct control *control, NativeInfo_t *native, int count)
{
    int moved_to[RDPMC_GROUP_MAX];

    /* Back into the old order. A new event's position is -1, which sorts last. */
    for (int i = 1; i < count; i++) {
        for (int j = i; j && (uint32_t)native[j].ni_position < (uint32_t)native[j - 1].ni_position;
             j--) {
            const NativeInfo_t earlier = native[j];

            native[j] = native[j - 1];
            native[j - 1] = earlier;
        }
    }
    memset(moved_to, -1, sizeof moved_to);
    for (int i = 0; i < count; i++) {
        const int position = i * (int)RDPMC_SLOT_STRIDE;

        if (native[i].ni_position >= 0) {
            const size_t slot = (size_t)native[i].ni_position / RDPMC_SLOT_STRIDE;

            native[i].ni_papi_code = control->papi_codes[slot];
            moved_to[slot] = position;
        }
        native[i].ni_position = position;
        control->papi_codes[i] = native[i].ni_papi_code;
    }
    for (int i = 0; i < control->info->NumberOfEvents; i++) {
        int *positions = control->info->EventInfoArray[i].pos;

        for (int j = 0; j < PAPI_EVENTS_IN_DERIVED_EVENT && positions[j] >= 0; j++)
            positions[j] = moved_to[(size_t)positions[j] / RDPMC_SLOT_STRIDE];
    }
}

static int update_control_state(hwd_control_state_t *state, NativeInfo_t *native, int count,
                                hwd_context_t *context)
{
    const char *names[RDPMC_GROUP_MAX] = {NULL};

    (void)context;
    if (!native) { /* PAPI is about to free the state */
        rdpmc_set_release(set_of(state));
        return PAPI_OK;
    }
    renumber(control_of(state), native, count);
    for (int i = 0; i < count; i++) {
        names[i] = rdpmc_names_get((uint32_t)native[i].ni_event);
        if (!names[i])
            return PAPI_ENOEVNT;
    }
    return rdpmc_report(rdpmc_set_assign(set_of(state), names, (uint32_t)count, &rdpmc_last_error));
}

static int choose_domain(hwd_control_state_t *state, int domain)
{
    const uint32_t modes = (domain & PAPI_DOM_USER ? RDPMC_DOMAIN_USER : 0) |
                           (domain & PAPI_DOM_KERNEL ? RDPMC_DOMAIN_KERNEL : 0);

    return rdpmc_report(
        rdpmc_set_choose_domain(set_of(state), (enum rdpmc_domain)modes, &rdpmc_last_error));
}

/* PAPI_set_domain changes the default of component 0 alone, so a new set follows that one unless
 * PAPI_set_cmp_domain has changed ours. */
static int set_default_domain(hwd_control_state_t *state, int domain)
{
    const int shared = _papi_hwd[0]->cmp_info.default_domain;

    return choose_domain(state,
                         domain == PAPI_DOM_USER && shared & PAPI_DOM_KERNEL ? shared : domain);
}

static int refuse(const char *feature)
{
    return rdpmc_report(rdpmc_advise(
        rdpmc_error_set(&rdpmc_last_error, -EOPNOTSUPP, "%s is not possible with rdpmc", feature),
        "use the perf_event component"));
}

static int set_option(hwd_context_t *context, int code, _papi_int_option_t *option)
{
    (void)context;
    if (code == PAPI_DOMAIN)
        return choose_domain(option->domain.ESI->ctl_state, option->domain.domain);
    if (code == PAPI_GRANUL && option->granularity.granularity == PAPI_GRN_THR)
        return PAPI_OK;
    return refuse(code == PAPI_MULTIPLEX ? "multiplexing" : "this option");
}

static int set_overflow(EventSetInfo_t *set, int event, int threshold)
{
    (void)event;
    if (threshold > 0) /* PAPI has already entered the event, and does not take it out on failure */
        set->overflow.event_counter = 0;
    return refuse("overflow sampling");
}

static int start_set(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    /* PAPI_OVERFLOW_FORCE_SW does not ask the component; its signal would interrupt reads. */
    if (control_of(state)->info->state & PAPI_OVERFLOWING)
        return refuse("overflow sampling");
    return rdpmc_report(rdpmc_set_start(set_of(state), &rdpmc_last_error));
}

static int stop_set(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    rdpmc_set_stop(set_of(state));
    return PAPI_OK;
}

static __attribute__((noinline)) int read_slowly(struct rdpmc_set *set)
{
    const int status = rdpmc_set_read(set, &rdpmc_last_error);

    return status ? rdpmc_report(status) : PAPI_OK;
}

static int read_set(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                    int flags)
{
    struct rdpmc_set *set = set_of(state);

    (void)context;
    (void)flags;
    *values = &set->slots[0].value;
    return rdpmc_set_read_fast(set) ? PAPI_OK : read_slowly(set);
}

/* PAPI_stop gives up when its read fails, so a set that cannot get its counters back could never
 * be stopped or cleaned up. It stops here. */
static __attribute__((noinline)) int fail_reset(struct control *control, int status)
{
    EventSetInfo_t *info = control->info;

    if (control->set.state != RDPMC_STOPPED)
        return rdpmc_report(status);
    info->state = (info->state & ~PAPI_RUNNING) | PAPI_STOPPED;
    info->master->running_eventset[info->CmpIdx] = NULL;
    memset(info->sw_stop, 0, (size_t)info->NumberOfEvents * sizeof *info->sw_stop);
    return rdpmc_report(
        rdpmc_wrap(&rdpmc_last_error, status, "the set has stopped: %s", rdpmc_last_error.cause));
}

static int reset_set(hwd_context_t *context, hwd_control_state_t *state)
{
    const int status = rdpmc_set_reset(set_of(state), &rdpmc_last_error);

    (void)context;
    return status ? fail_reset(control_of(state), status) : PAPI_OK;
}

static int write_set(hwd_context_t *context, hwd_control_state_t *state, long long *values)
{
    (void)context;
    (void)state;
    (void)values;
    return rdpmc_report(
        rdpmc_advise(rdpmc_error_set(&rdpmc_last_error, -EOPNOTSUPP, "counters cannot be written"),
                     "PAPI_reset zeroes them"));
}

/* ---- papi_rdpmc.h --------------------------------------------------------------------------- */

static int find_set(int event_set, EventSetInfo_t **info)
{
    *info = PAPI_is_initialized() ? _papi_hwi_lookup_EventSet(event_set) : NULL;
    if (!*info)
        return rdpmc_fail(&rdpmc_last_error, PAPI_ENOEVST, "event set %d does not exist",
                          event_set);
    if (_rdpmc_vector.cmp_info.disabled || (*info)->CmpIdx != _rdpmc_vector.cmp_info.CmpIdx)
        return rdpmc_fail(&rdpmc_last_error, PAPI_ECMP, "the set holds no rdpmc::: events");
    return PAPI_OK;
}

int papi_rdpmc_set_fence(int event_set, papi_rdpmc_fence_t fence)
{
    EventSetInfo_t *info;
    const int code = find_set(event_set, &info);

    if (code != PAPI_OK)
        return code;
    if ((uint32_t)fence > PAPI_RDPMC_FENCE_CPUID)
        return rdpmc_fail(&rdpmc_last_error, PAPI_EINVAL, "%d is not a fence", (int)fence);
    rdpmc_set_choose_fence(set_of(info->ctl_state), fence);
    return PAPI_OK;
}

int papi_rdpmc_bind(int event_set, papi_rdpmc_reader_t *reader)
{
    papi_rdpmc_reader_t native;
    EventSetInfo_t *info;
    const int code = find_set(event_set, &info);

    if (!reader)
        return rdpmc_fail(&rdpmc_last_error, PAPI_EINVAL, "the reader is NULL");
    *reader = (papi_rdpmc_reader_t){.events = 0};
    if (code != PAPI_OK)
        return code;
    if (!(info->state & PAPI_RUNNING))
        return rdpmc_fail(&rdpmc_last_error, PAPI_ENOTRUN,
                          "call PAPI_start before papi_rdpmc_bind");
    if (info->NumberOfEvents > PAPI_RDPMC_EVENTS_MAX)
        return rdpmc_fail(&rdpmc_last_error, PAPI_ECOUNT,
                          "the inline reader takes at most %d events", PAPI_RDPMC_EVENTS_MAX);
    for (int i = 0; i < info->NumberOfEvents; i++) {
        if (info->EventInfoArray[i].derived != NOT_DERIVED)
            return rdpmc_advise(rdpmc_error_set(&rdpmc_last_error, PAPI_ENOSUPP,
                                                "the inline reader takes no derived events"),
                                "add their parts");
    }

    const int status = rdpmc_set_bind(set_of(info->ctl_state), &native, &rdpmc_last_error);
    if (status)
        return rdpmc_report(status);

    /* User-defined events can share a slot. */
    *reader = native;
    reader->events = (uint32_t)info->NumberOfEvents;
    for (uint32_t i = 0; i < reader->events; i++) {
        const size_t slot = (size_t)info->EventInfoArray[i].pos[0] / RDPMC_SLOT_STRIDE;

        reader->page[i] = native.page[slot];
        reader->time_lost[i] = native.time_lost[slot];
    }
    return PAPI_OK;
}

papi_vector_t _rdpmc_vector = {
    .cmp_info =
        {
            .name = "rdpmc",
            .short_name = "rdpmc",
            .description = "CPU counters read by rdpmc, without disturbing the cache",
            .version = "1.0",
            .num_mpx_cntrs = RDPMC_GROUP_MAX,
            .default_domain = PAPI_DOM_USER,
            .available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL,
            .default_granularity = PAPI_GRN_THR,
            .available_granularities = PAPI_GRN_THR,
            .hardware_intr_sig = PAPI_INT_SIGNAL,
            /* Claimed so that PAPI asks, and is refused. Otherwise it would imitate both with a
             * timer, and hand out estimates as counts. */
            .hardware_intr = 1,
            .kernel_multiplex = 1,
        },
    .size =
        {
            .context = 1,
            .control_state = sizeof(struct control) + RDPMC_PAGE_BYTES,
            .reg_value = 1,
            .reg_alloc = 1,
        },
    .init_component = init_component,
    .shutdown_component = shutdown_component,
    .init_thread = no_thread_state,
    .shutdown_thread = no_thread_state,
    .init_control_state = init_control_state,
    .update_control_state = update_control_state,
    .allocate_registers = allocate_registers,
    .set_domain = set_default_domain,
    .ctl = set_option,
    .set_overflow = set_overflow,
    .start = start_set,
    .stop = stop_set,
    .read = read_set,
    .reset = reset_set,
    .write = write_set,
    .ntv_enum_events = rdpmc_native_enumerate,
    .ntv_name_to_code = rdpmc_native_name_to_code,
    .ntv_code_to_name = rdpmc_native_code_to_name,
    .ntv_code_to_descr = rdpmc_native_code_to_description,
};
