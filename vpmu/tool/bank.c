/* Intel's architectural performance monitoring, version 3. */
#include "bank.h"

#define MSR_PMC0 0xc1
#define MSR_EVTSEL0 0x186
#define MSR_FIXED_COUNTER0 0x309
#define MSR_FIXED_CONTROL 0x38d
#define MSR_GLOBAL_STATUS 0x38e
#define MSR_GLOBAL_CONTROL 0x38f
#define MSR_GLOBAL_STATUS_RESET 0x390
#define MSR_FULL_WIDTH_PMC0 0x4c1

/* Each fixed counter has four bits in the control register. */
#define FIXED_OS 1U
#define FIXED_USR 2U
#define FIXED_ANY_THREAD 4U
#define FIXED_INT 8U
#define FIXED_FIELD_BITS 4

#define GLOBAL_FIXED_SHIFT 32
#define GLOBAL_COUNTERS UINT64_C(0x70000000f)
#define GLOBAL_OTHER_STATUS (UINT64_C(7) << 61)

/* Registers that tools read as they start. A write may only repeat the value. */
static const struct constant {
    uint32_t msr;
    uint64_t value;
} constants[] = {
    {0x0ce, 20 << 8},    /* PLATFORM_INFO: a nominal ratio, since nothing is timed */
    {0x1a0, 0x1881},     /* MISC_ENABLE: fast strings and counters, but no BTS or PEBS */
    {0x1a4, 0xf},        /* MISC_FEATURE_CONTROL: all four prefetchers are off */
    {0x1a6, 0},          /* OFFCORE_RSP_0 */
    {0x1a7, 0},          /* OFFCORE_RSP_1 */
    {0x1ad, 0x14141414}, /* TURBO_RATIO_LIMIT: the same ratio */
    {0x345, 1 << 13},    /* PERF_CAPABILITIES: full-width writes */
    {0x3f1, 0},          /* PEBS_ENABLE */
    {0x606, 0xa0e03},    /* RAPL_POWER_UNIT; the energy counters themselves are refused */
};

static uint64_t global_bit(uint32_t counter)
{
    return UINT64_C(1) << (counter < GENERAL_COUNTERS
                               ? counter
                               : counter - GENERAL_COUNTERS + GLOBAL_FIXED_SHIFT);
}

static uint32_t fixed_shift(uint32_t counter)
{
    return (counter - GENERAL_COUNTERS) * FIXED_FIELD_BITS;
}

const struct model *bank_selected(const struct bank *bank, uint32_t counter)
{
    if (counter >= GENERAL_COUNTERS)
        return bank->fixed_control >> fixed_shift(counter) & FIXED_USR
                   ? model_of_fixed_counter(counter - GENERAL_COUNTERS)
                   : NULL;

    const uint64_t evtsel = bank->evtsel[counter];
    return evtsel & EVTSEL_EN && evtsel & EVTSEL_USR ? model_of_evtsel(evtsel) : NULL;
}

static bool counts(const struct model *model)
{
    return model && (!model_is_cycles(model) || machine.settings.nominal_cycles);
}

/* LIKWID always enables the fixed counters of cycles, so those are not refused, but stand still. */
static void refresh(struct bank *bank)
{
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        const struct model *model = bank_selected(bank, counter);

        bank->counting[counter] =
            bank->global_control & global_bit(counter) && counts(model) ? model : NULL;
    }
}

/* Linux's own copy of the control register, without the events of tasks. */
static uint64_t linux_fixed_control(void)
{
    return machine_has_fault(FAULT_WATCHDOG)
               ? (FIXED_OS | FIXED_USR | FIXED_INT) << fixed_shift(WATCHDOG_COUNTER)
               : 0;
}

static bool is_preset(uint32_t counter)
{
    return machine.settings.presets >> counter & 1;
}

/* A counter from --counter follows its thread, which need not be pinned: as if it had a CPU to
 * itself. */
static uint64_t *value_of(struct task *task, uint32_t cpu, uint32_t counter)
{
    return is_preset(counter) ? &task->preset_value[counter] : &machine.banks[cpu].value[counter];
}

void bank_init_all(void)
{
    for (struct bank *bank = machine.banks; bank < machine.banks + machine.settings.cpus; bank++) {
        bank->global_control = GLOBAL_COUNTERS;
        bank->fixed_control = linux_fixed_control();
        if (machine_has_fault(FAULT_WATCHDOG))
            bank->value[WATCHDOG_COUNTER] = COUNTER_MASK / 2 + 2;
        for (uint32_t counter = 0; counter < COUNTERS; counter++) {
            if (is_preset(counter) && counter < GENERAL_COUNTERS)
                bank->evtsel[counter] = machine.settings.preset_evtsel[counter];
            else if (is_preset(counter))
                bank->fixed_control |= FIXED_USR << fixed_shift(counter);
        }
        refresh(bank);
    }
}

bool bank_advance(struct task *task, const struct tallies *work)
{
    struct bank *bank = &machine.banks[task->cpu];
    bool counted_instructions = false;

    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        const struct model *model = bank->counting[counter];

        if (!model || task->on_counter[counter])
            continue;

        uint64_t *value = value_of(task, task->cpu, counter);
        *value += model_count(model, work);
        if (*value > COUNTER_MASK)
            bank->global_status |= global_bit(counter);
        *value &= COUNTER_MASK;
        counted_instructions |= model_is_instructions(model);
    }
    return counted_instructions;
}

static uint64_t evtsel_of(const struct event *event)
{
    return event->model->config | EVTSEL_USR | EVTSEL_INT |
           (event->flags & ATTR_EXCLUDE_KERNEL ? 0 : EVTSEL_OS);
}

void bank_overwrite(const struct event *event)
{
    struct bank *bank = &machine.banks[event->task->cpu];

    if (event->counter < GENERAL_COUNTERS)
        bank->evtsel[event->counter] = evtsel_of(event);
    else
        bank->fixed_control = linux_fixed_control();
    bank->value[event->counter] = 0; /* as Linux leaves it for the next task that may read it */
    bank->global_control = GLOBAL_COUNTERS;
    refresh(bank);
}

static struct event *holder(const struct task *task, uint32_t cpu, uint32_t counter)
{
    return task->cpu == cpu ? task->on_counter[counter] : NULL;
}

static uint64_t read_counter(struct task *task, uint32_t cpu, uint32_t counter,
                             const struct model **counted)
{
    const struct event *event = holder(task, cpu, counter);
    struct bank *bank = &machine.banks[cpu];

    *counted = event ? event->model : bank_selected(bank, counter);
    machine.settings.read_zero_cycles |= !event && *counted && !counts(*counted);
    return bank->last_read[counter] = event ? event->raw : *value_of(task, cpu, counter);
}

uint64_t bank_rdpmc(struct task *task, uint32_t counter, const struct model **counted)
{
    struct event *event = task->on_counter[counter];

    if (event) {
        event->had_rdpmc = true;
        event->last_read =
            event->own.count + ((event->raw - (uint64_t)event->previous) & COUNTER_MASK);
    }
    return read_counter(task, task->cpu, counter, counted);
}

static int32_t counter_at(uint32_t msr)
{
    if (msr - MSR_PMC0 < GENERAL_COUNTERS)
        return (int32_t)msr - MSR_PMC0;
    if (msr - MSR_FULL_WIDTH_PMC0 < GENERAL_COUNTERS)
        return (int32_t)msr - MSR_FULL_WIDTH_PMC0;
    if (msr - MSR_FIXED_COUNTER0 < FIXED_COUNTERS)
        return (int32_t)msr - MSR_FIXED_COUNTER0 + GENERAL_COUNTERS;
    return NO_COUNTER;
}

static uint64_t read_fixed_control(const struct task *task, uint32_t cpu)
{
    uint64_t control = machine.banks[cpu].fixed_control;

    for (uint32_t counter = GENERAL_COUNTERS; counter < COUNTERS; counter++) {
        const struct event *event = holder(task, cpu, counter);

        if (event)
            control |= (FIXED_USR | FIXED_INT | (event->flags & ATTR_EXCLUDE_KERNEL ? 0 : FIXED_OS))
                       << fixed_shift(counter);
    }
    return control;
}

static const struct constant *constant_at(uint32_t msr)
{
    for (size_t i = 0; i < LENGTH(constants); i++) {
        if (constants[i].msr == msr)
            return &constants[i];
    }
    return NULL;
}

bool bank_read(struct task *task, uint32_t cpu, uint32_t msr, uint64_t *value,
               const struct model **counted)
{
    struct bank *bank = &machine.banks[cpu];
    const int32_t counter = counter_at(msr);

    *counted = NULL;
    if (counter != NO_COUNTER) {
        *value = read_counter(task, cpu, counter, counted);
    } else if (msr - MSR_EVTSEL0 < GENERAL_COUNTERS) {
        const struct event *event = holder(task, cpu, msr - MSR_EVTSEL0);

        *value = event ? evtsel_of(event) | EVTSEL_EN : bank->evtsel[msr - MSR_EVTSEL0];
    } else if (msr == MSR_FIXED_CONTROL) {
        *value = read_fixed_control(task, cpu);
    } else if (msr == MSR_GLOBAL_STATUS) {
        *value = bank->global_status;
    } else if (msr == MSR_GLOBAL_CONTROL) {
        *value = bank->global_control;
    } else if (msr == MSR_GLOBAL_STATUS_RESET) {
        *value = 0;
    } else if (constant_at(msr)) {
        *value = constant_at(msr)->value;
    } else {
        return false;
    }
    return true;
}

static bool is_valid_evtsel(uint64_t evtsel)
{
    const struct model *model = model_of_evtsel(evtsel);

    if (evtsel > UINT32_MAX)
        return false;
    if (!(evtsel & EVTSEL_EN) || !(evtsel & (EVTSEL_USR | EVTSEL_OS)))
        return true;
    if (!counts(model))
        machine.settings.asked_for |= 1U << model_omission(PERF_TYPE_RAW, evtsel);
    return evtsel & EVTSEL_USR && counts(model) && model->counters & GENERAL_MASK;
}

static bool is_valid_fixed_control(uint64_t control)
{
    for (uint32_t i = 0; i < FIXED_COUNTERS; i++, control >>= FIXED_FIELD_BITS) {
        if (control & FIXED_ANY_THREAD || (control & (FIXED_OS | FIXED_USR)) == FIXED_OS)
            return false;
    }
    return !control;
}

static bool write_counter(struct task *task, uint32_t cpu, uint32_t counter, uint64_t value)
{
    struct event *event = holder(task, cpu, counter);

    if (value > COUNTER_MASK)
        return false;
    *(event ? &event->raw : value_of(task, cpu, counter)) = value;
    return true;
}

bool bank_write(struct task *task, uint32_t cpu, uint32_t msr, uint64_t value)
{
    struct bank *bank = &machine.banks[cpu];
    const int32_t counter = counter_at(msr);

    /* A general counter's original address takes 32 bits, and extends their sign. */
    if (msr - MSR_PMC0 < GENERAL_COUNTERS)
        value = (uint64_t)(int32_t)value & COUNTER_MASK;
    if (counter != NO_COUNTER)
        return write_counter(task, cpu, counter, value);
    if (msr - MSR_EVTSEL0 < GENERAL_COUNTERS && is_valid_evtsel(value))
        bank->evtsel[msr - MSR_EVTSEL0] = value;
    else if (msr == MSR_FIXED_CONTROL && is_valid_fixed_control(value))
        bank->fixed_control = value;
    else if (msr == MSR_GLOBAL_CONTROL && !(value & ~GLOBAL_COUNTERS))
        bank->global_control = value;
    else if (msr == MSR_GLOBAL_STATUS_RESET && !(value & ~(GLOBAL_COUNTERS | GLOBAL_OTHER_STATUS)))
        bank->global_status &= ~value;
    else
        return constant_at(msr) && constant_at(msr)->value == value;
    refresh(bank);
    return true;
}
