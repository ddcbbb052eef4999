/* The rdpmc component's face towards PAPI: its vector of calls. */
#include "control.h"

#include "papi_libpfm4_events.h" /* needs papi_vector.h first */

#include "../events/names.h"
#include "../events/parse.h"
#include "native.h"
#include "status.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct {
    papi_rdpmc_fence_t fence;
    bool allow_syscall, uses_libpfm4;
} component;

static struct rdpmc_set *set_of(hwd_control_state_t *state)
{
    struct rdpmc_control *control = state;

    return &control->set;
}

/* ---- The component -------------------------------------------------------------------------- */

static int read_environment(void)
{
    const char *fence = getenv("PAPI_RDPMC_FENCE"), *fallback = getenv("PAPI_RDPMC_FALLBACK");

    component.allow_syscall = fallback && *fallback;
    if (component.allow_syscall && strcasecmp(fallback, "read") != 0)
        return rdpmc_fail(&rdpmc_last_error, -EINVAL,
                          "PAPI_RDPMC_FALLBACK is '%s'; its one value is read", fallback);
    for (size_t i = 0; rdpmc_fence_names[i]; i++) {
        component.fence = (papi_rdpmc_fence_t)i;
        if (!strcasecmp(fence && *fence ? fence : "lfence", rdpmc_fence_names[i]))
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

static int parse_event(struct rdpmc_event *event, const char *name, enum rdpmc_domain domain,
                       const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    const int status = rdpmc_event_parse(event, name, cpu->core, error);

    if (!status && event->domain == RDPMC_DOMAIN_UNSET)
        event->domain = domain;
    return status;
}

static int init_control_state(hwd_control_state_t *state)
{
    struct rdpmc_set *set = set_of(state);

    rdpmc_set_init(set, parse_event);
    set->reader->fence = (uint8_t)component.fence;
    set->allow_syscall = component.allow_syscall;
    return PAPI_OK;
}

/* PAPI calls this before it adds an event. No other call leads from a state to its event set. */
static int allocate_registers(EventSetInfo_t *info)
{
    struct rdpmc_control *control = info->ctl_state;

    control->info = info;
    info->domain.domain = (control->set.domain & RDPMC_DOMAIN_USER ? PAPI_DOM_USER : 0) |
                          (control->set.domain & RDPMC_DOMAIN_KERNEL ? PAPI_DOM_KERNEL : 0);
    return PAPI_OK;
}

static int update_control_state(hwd_control_state_t *state, NativeInfo_t *native, int count,
                                hwd_context_t *context)
{
    (void)context;
    if (native)
        return rdpmc_report(
            rdpmc_control_update(state, native, (uint32_t)count, &rdpmc_last_error));
    rdpmc_set_release(set_of(state)); /* PAPI is about to free the state */
    return PAPI_OK;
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

static int set_option(hwd_context_t *context, int code, _papi_int_option_t *option)
{
    (void)context;
    if (code == PAPI_DOMAIN)
        return choose_domain(option->domain.ESI->ctl_state, option->domain.domain);
    if (code == PAPI_GRANUL && option->granularity.granularity == PAPI_GRN_THR)
        return PAPI_OK;
    return rdpmc_report(rdpmc_set_refuse("this option", &rdpmc_last_error));
}

static int start_set(hwd_context_t *context, hwd_control_state_t *state)
{
    struct rdpmc_control *control = state;

    (void)context;
    /* PAPI would imitate it with a timer, whose signal would interrupt reads. */
    if (control->info->state & PAPI_OVERFLOWING)
        return rdpmc_report(rdpmc_set_refuse("overflow sampling", &rdpmc_last_error));
    return rdpmc_report(rdpmc_set_start(&control->set, &rdpmc_last_error));
}

static int stop_set(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    rdpmc_set_stop(set_of(state));
    return PAPI_OK;
}

static __attribute__((noinline)) int read_in_general(struct rdpmc_control *control)
{
    return control->is_giving_up || rdpmc_control_read(control)
               ? PAPI_OK
               : rdpmc_report(rdpmc_set_explain(&control->set, &rdpmc_last_error));
}

static int read_set(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                    int flags)
{
    struct rdpmc_control *control = state;
    const struct rdpmc_reader *reader = control->set.reader;

    (void)context;
    (void)flags;
    *values = control->values;
    return control->is_direct && reader->fence == PAPI_RDPMC_FENCE_LFENCE &&
                   rdpmc_reader_is_callers(reader) &&
                   rdpmc_reader_read(reader, control->values, PAPI_RDPMC_FENCE_LFENCE)
               ? PAPI_OK
               : read_in_general(control);
}

static int reset_set(hwd_context_t *context, hwd_control_state_t *state)
{
    struct rdpmc_control *control = state;
    const int status = rdpmc_set_reset(&control->set, &rdpmc_last_error);

    (void)context;
    if (!status || control->set.state != RDPMC_STOPPED)
        return rdpmc_report(status);

    /* A bug of PAPI's: PAPI_stop gives up when its read fails, so a set that cannot get its
     * counters back could never be stopped or cleaned up. */
    memset(control->values, 0, sizeof control->values);
    control->is_giving_up = true;
    PAPI_stop(control->info->EventSetIndex, NULL);
    control->is_giving_up = false;
    return rdpmc_report(status);
}

static int write_set(hwd_context_t *context, hwd_control_state_t *state, long long *values)
{
    (void)context;
    (void)state;
    (void)values;
    return rdpmc_report(rdpmc_set_refuse_write(&rdpmc_last_error));
}

/* PAPI finds the component by this name. */
papi_vector_t _rdpmc_vector = {
    .cmp_info =
        {
            .name = "rdpmc",
            .short_name = "rdpmc",
            .description = "CPU counters read by rdpmc, without disturbing the cache",
            .version = "1.1",
            .num_mpx_cntrs = RDPMC_GROUP_MAX,
            .default_domain = PAPI_DOM_USER,
            .available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL,
            .default_granularity = PAPI_GRN_THR,
            .available_granularities = PAPI_GRN_THR,
            .hardware_intr_sig = PAPI_INT_SIGNAL,
        },
    .size =
        {
            .context = 1,
            .control_state = sizeof(struct rdpmc_control),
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
