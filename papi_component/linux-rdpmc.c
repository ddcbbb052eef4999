/* The rdpmc component's face towards PAPI: the vector of calls, and errors in PAPI's terms. */
#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "papi_libpfm4_events.h" /* needs papi_vector.h first */

#include "rdpmc_names.h"
#include "rdpmc_set.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* PAPI finds the component by this name. */
papi_vector_t _rdpmc_vector;

static struct {
    const struct rdpmc_core *core;
    papi_rdpmc_fence_t fence;
    bool allow_syscall;
} component;

static __thread struct rdpmc_error last_error;

const char *papi_rdpmc_last_error(void)
{
    return last_error.text;
}

static int papi_code(int status)
{
    static const struct {
        int status, code;
    } codes[] = {
        {0, PAPI_OK},           {-ENOENT, PAPI_ENOEVNT}, {-EINVAL, PAPI_EINVAL},
        {-EACCES, PAPI_EPERM},  {-ENOMEM, PAPI_ENOMEM},  {-EOPNOTSUPP, PAPI_ENOSUPP},
        {-EBUSY, PAPI_ECNFLCT}, {-ENOSPC, PAPI_ECNFLCT}, {-ESTALE, PAPI_ECLOST},
        {-E2BIG, PAPI_ECOUNT},
    };

    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++) {
        if (codes[i].status == status)
            return codes[i].code;
    }
    return PAPI_ESYS;
}

/* PAPIERROR prints only if the user asked, by PAPI_set_debug or PAPI_VERBOSE. */
static int report(int status)
{
    if (status == 0)
        return PAPI_OK;
    PAPIERROR("rdpmc: %s", last_error.text);
    return papi_code(status);
}

/* PAPI allocates the control state without alignment, so it is one line larger than a set. */
static struct rdpmc_set *set_of(hwd_control_state_t *state)
{
    return (struct rdpmc_set *)((char *)state + (-(uintptr_t)state & (RDPMC_LINE_BYTES - 1)));
}

static EventSetInfo_t **running_set(void)
{
    ThreadInfo_t *thread = _papi_hwi_lookup_thread(0);

    return thread ? &thread->running_eventset[_rdpmc_vector.cmp_info.CmpIdx] : NULL;
}

/* ---- The component -------------------------------------------------------------------------- */

static int read_environment(void)
{
    static const char *const fences[] = {"none", "lfence", "mfence", "cpuid"};
    const char *fence = getenv("PAPI_RDPMC_FENCE"), *fallback = getenv("PAPI_RDPMC_FALLBACK");

    component.allow_syscall = fallback && *fallback;
    if (component.allow_syscall && strcasecmp(fallback, "read") != 0)
        return rdpmc_fail(&last_error, -EINVAL,
                          "PAPI_RDPMC_FALLBACK is '%s'; its one value is read", fallback);
    for (size_t i = 0; i < sizeof fences / sizeof fences[0]; i++) {
        component.fence = (papi_rdpmc_fence_t)i;
        if (!strcasecmp(fence && *fence ? fence : "lfence", fences[i]))
            return 0;
    }
    return rdpmc_fail(&last_error, -EINVAL,
                      "PAPI_RDPMC_FENCE is '%s'; use none, lfence, mfence or cpuid", fence);
}

static int set_up(PAPI_component_info_t *info)
{
    struct rdpmc_cpu cpu;
    const int status = read_environment();

    if (status)
        return status;
    rdpmc_cpu_detect(&cpu);

    const enum rdpmc_access access = rdpmc_access_probe(&cpu, &last_error);
    if (access == RDPMC_ACCESS_DENIED)
        return -EACCES;
    if (access == RDPMC_ACCESS_NO_PMU ||
        (access == RDPMC_ACCESS_NO_RDPMC && !component.allow_syscall))
        return -EOPNOTSUPP;

    /* The aliases that this core has take the first codes; they are the events that PAPI lists. */
    component.core = cpu.core;
    info->num_native_events = 0;
    for (size_t i = 0; i < RDPMC_ALIAS_COUNT; i++) {
        struct rdpmc_event event;
        struct rdpmc_error ignored;

        if (rdpmc_event_parse(&event, rdpmc_aliases[i].name, cpu.core, &ignored) == 0 &&
            rdpmc_names_intern(rdpmc_aliases[i].name) >= 0)
            info->num_native_events++;
    }
    info->num_cntrs = (int)(cpu.general_counters + cpu.fixed_counters);
    if (info->num_cntrs == 0 || info->num_cntrs > RDPMC_GROUP_MAX)
        info->num_cntrs = RDPMC_GROUP_MAX;
    info->fast_counter_read = access == RDPMC_ACCESS_READY;
    if (_papi_libpfm4_init(&_rdpmc_vector) == PAPI_OK)
        return 0;
    rdpmc_names_clear();
    return rdpmc_fail(&last_error, -EIO, "libpfm4 does not start: %s", info->disabled_reason);
}

static int init_component(int index)
{
    PAPI_component_info_t *info = &_rdpmc_vector.cmp_info;

    info->CmpIdx = index;
    info->disabled = papi_code(set_up(info));
    snprintf(info->disabled_reason, sizeof info->disabled_reason, "%s",
             info->disabled ? last_error.text : "");
    return info->disabled;
}

static int shutdown_component(void)
{
    rdpmc_set_close_all();
    rdpmc_names_clear();
    return _papi_libpfm4_shutdown(&_rdpmc_vector);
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

static int update_control_state(hwd_control_state_t *state, NativeInfo_t *native, int count,
                                hwd_context_t *context)
{
    const char *names[RDPMC_GROUP_MAX];

    (void)context;
    for (int i = 0; i < count; i++) {
        names[i] = rdpmc_names_get((uint32_t)native[i].ni_event);
        if (!names[i])
            return PAPI_ENOEVNT;
        native[i].ni_position = i * (int)RDPMC_LANE_STRIDE;
    }
    return report(rdpmc_set_assign(set_of(state), names, (uint32_t)count, &last_error));
}

static int set_domain(hwd_control_state_t *state, int domain)
{
    const uint32_t modes = (domain & PAPI_DOM_USER ? RDPMC_DOMAIN_USER : 0) |
                           (domain & PAPI_DOM_KERNEL ? RDPMC_DOMAIN_KERNEL : 0);

    return report(rdpmc_set_choose_domain(set_of(state), (enum rdpmc_domain)modes, &last_error));
}

static int refuse(const char *feature)
{
    return report(rdpmc_fail(&last_error, -EOPNOTSUPP,
                             "%s is not possible with rdpmc; use the perf_event component",
                             feature));
}

static int control(hwd_context_t *context, int code, _papi_int_option_t *option)
{
    (void)context;
    if (code == PAPI_DOMAIN)
        return set_domain(option->domain.ESI->ctl_state, option->domain.domain);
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
    EventSetInfo_t **running = running_set();

    (void)context;
    /* PAPI_OVERFLOW_FORCE_SW does not ask the component; its signal would interrupt reads. */
    if (running && *running && (*running)->state & PAPI_OVERFLOWING)
        return refuse("overflow sampling");
    return report(rdpmc_set_start(set_of(state), &last_error));
}

static int stop_set(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    rdpmc_set_stop(set_of(state));
    return PAPI_OK;
}

static __attribute__((noinline)) int read_slowly(struct rdpmc_set *set)
{
    const int status = rdpmc_set_read(set, &last_error);

    return status ? report(status) : PAPI_OK;
}

static int read_set(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                    int flags)
{
    struct rdpmc_set *set = set_of(state);

    (void)context;
    (void)flags;
    *values = &set->lanes[0].value;
    return rdpmc_set_read_fast(set) ? PAPI_OK : read_slowly(set);
}

static int reset_set(hwd_context_t *context, hwd_control_state_t *state)
{
    const int status = rdpmc_set_reset(set_of(state), &last_error);

    (void)context;
    if (status && set_of(state)->state == RDPMC_STOPPED) {
        /* PAPI_stop gives up when its read fails, so a set that cannot get its counters back
         * could never be stopped or cleaned up. It stops here. */
        EventSetInfo_t **running = running_set();

        if (running && *running && (*running)->ctl_state == state) {
            (*running)->state ^= PAPI_RUNNING | PAPI_STOPPED;
            *running = NULL;
        }
    }
    return report(status);
}

static int find_set(int event_set, EventSetInfo_t **info)
{
    *info = PAPI_is_initialized() ? _papi_hwi_lookup_EventSet(event_set) : NULL;
    if (!*info)
        return rdpmc_fail(&last_error, PAPI_ENOEVST, "event set %d does not exist", event_set);
    if (_rdpmc_vector.cmp_info.disabled || (*info)->CmpIdx != _rdpmc_vector.cmp_info.CmpIdx)
        return rdpmc_fail(&last_error, PAPI_ECMP, "the set holds no rdpmc::: events");
    return PAPI_OK;
}

int papi_rdpmc_set_fence(int event_set, papi_rdpmc_fence_t fence)
{
    EventSetInfo_t *info;
    const int code = find_set(event_set, &info);

    if (code != PAPI_OK)
        return code;
    if ((uint32_t)fence > PAPI_RDPMC_FENCE_CPUID)
        return rdpmc_fail(&last_error, PAPI_EINVAL, "%d is not a fence", (int)fence);
    rdpmc_set_choose_fence(set_of(info->ctl_state), fence);
    return PAPI_OK;
}

int papi_rdpmc_bind(int event_set, papi_rdpmc_reader_t *reader)
{
    papi_rdpmc_reader_t native;
    EventSetInfo_t *info;
    struct rdpmc_cpu cpu;
    int code = find_set(event_set, &info);

    if (!reader)
        return rdpmc_fail(&last_error, PAPI_EINVAL, "the reader is NULL");
    *reader = (papi_rdpmc_reader_t){.events = 0};
    if (code != PAPI_OK)
        return code;
    if (!(info->state & PAPI_RUNNING))
        return rdpmc_fail(&last_error, PAPI_ENOTRUN, "call PAPI_start before papi_rdpmc_bind");
    if (info->NumberOfEvents > PAPI_RDPMC_EVENTS_MAX)
        return rdpmc_fail(&last_error, PAPI_ECOUNT, "the inline reader takes at most %d events",
                          PAPI_RDPMC_EVENTS_MAX);
    rdpmc_cpu_detect(&cpu);

    struct rdpmc_set *set = set_of(info->ctl_state);
    int status = rdpmc_cpu_check_one_kind(&cpu, &last_error);
    if (!status)
        status = rdpmc_set_read(set, &last_error);
    if (!status)
        status = rdpmc_group_bind(&set->group, &native, &last_error);
    if (status)
        return report(status);

    /* After PAPI_remove_event the user's order is no longer the order of the counters. */
    *reader = native;
    reader->events = (uint32_t)info->NumberOfEvents;
    for (uint32_t i = 0; i < reader->events; i++) {
        const size_t lane = (size_t)info->EventInfoArray[i].pos[0] / RDPMC_LANE_STRIDE;

        reader->page[i] = native.page[lane];
        reader->time_lost[i] = native.time_lost[lane];
    }
    return PAPI_OK;
}

/* ---- Event names ---------------------------------------------------------------------------- */

static int enumerate(unsigned int *code, int modifier)
{
    const uint32_t next = modifier == PAPI_ENUM_FIRST ? 0 : *code + 1;

    if ((modifier != PAPI_ENUM_FIRST && modifier != PAPI_ENUM_EVENTS) ||
        next >= (uint32_t)_rdpmc_vector.cmp_info.num_native_events)
        return PAPI_ENOEVNT;
    *code = next;
    /* Without the name, PAPI would give the event a new code each time that it is listed. */
    _papi_hwi_set_papi_event_string(rdpmc_names_get(next));
    return PAPI_OK;
}

static int name_to_code(const char *name, unsigned int *code)
{
    struct rdpmc_event event;
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);

    const int status = rdpmc_event_parse(&event, name, cpu.core, &last_error);
    if (status)
        return report(status);

    const int32_t interned = rdpmc_names_intern(name);
    if (interned < 0)
        return PAPI_ENOMEM;
    *code = (unsigned int)interned;
    return PAPI_OK;
}

static int code_to_name(unsigned int code, char *text, int size)
{
    const char *name = rdpmc_names_get(code);

    if (!name)
        return PAPI_ENOEVNT;
    return snprintf(text, (size_t)size, "%s", name) < size ? PAPI_OK : PAPI_EBUF;
}

static int code_to_description(unsigned int code, char *text, int size)
{
    const char *name = rdpmc_names_get(code);

    if (!name)
        return PAPI_ENOEVNT;

    const enum rdpmc_alias alias = rdpmc_alias_named(name);
    if (alias == RDPMC_ALIAS_COUNT) {
        snprintf(text, (size_t)size, "%s, read by rdpmc", name);
        return PAPI_OK;
    }

    const struct rdpmc_encoding *encoding = &component.core->aliases[alias];
    if (encoding->stand_in)
        snprintf(text, (size_t)size, "%s. Approximate: on %s this counts %s",
                 rdpmc_aliases[alias].meaning, component.core->name, encoding->stand_in);
    else
        snprintf(text, (size_t)size, "%s", rdpmc_aliases[alias].meaning);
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
            .control_state = sizeof(struct rdpmc_set) + RDPMC_LINE_BYTES,
            .reg_value = 1,
            .reg_alloc = 1,
        },
    .init_component = init_component,
    .shutdown_component = shutdown_component,
    .init_thread = no_thread_state,
    .shutdown_thread = no_thread_state,
    .init_control_state = init_control_state,
    .update_control_state = update_control_state,
    .set_domain = set_domain,
    .ctl = control,
    .set_overflow = set_overflow,
    .start = start_set,
    .stop = stop_set,
    .read = read_set,
    .reset = reset_set,
    .ntv_enum_events = enumerate,
    .ntv_name_to_code = name_to_code,
    .ntv_code_to_name = code_to_name,
    .ntv_code_to_descr = code_to_description,
};
