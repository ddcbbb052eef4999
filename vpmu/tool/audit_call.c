/* Fortran's other calls, PAPI 5's counter calls and the rate calls are built on those here. */
#include "audit_call.h"

#include "bank.h"
#include "event.h"

#define PAPI_NAME_BYTES 128

static const char *const prefixes[] = {"PAPI_", "PAPIF_", "papif_", "papi_rdpmc_", "likwid_marker"};

static const struct api_function functions[] = {
    {"PAPI_event_name_to_code", AUDIT_NAME, TAKES_NAME_THEN_CODE, false},
    {"PAPI_event_code_to_name", AUDIT_NAME, TAKES_CODE_THEN_NAME, false},
    {"PAPI_create_eventset", AUDIT_CREATE, TAKES_SET_POINTER, false},
    {"PAPI_cleanup_eventset", AUDIT_CLEANUP, TAKES_SET, false},
    {"PAPI_add_event", AUDIT_ADD, TAKES_CODE, false},
    {"PAPI_add_events", AUDIT_ADD, TAKES_CODES, false},
    {"PAPI_add_named_event", AUDIT_ADD, TAKES_EVENT_NAME, false},
    {"PAPI_remove_event", AUDIT_REMOVE, TAKES_CODE, false},
    {"PAPI_remove_events", AUDIT_REMOVE, TAKES_CODES, false},
    {"PAPI_remove_named_event", AUDIT_REMOVE, TAKES_EVENT_NAME, false},
    {"PAPI_start", AUDIT_START, TAKES_SET, false},
    {"PAPI_reset", AUDIT_RESET, TAKES_SET, false},
    {"PAPI_write", AUDIT_WRITE, TAKES_SET, false},
    {"PAPI_read", AUDIT_READ, TAKES_VALUES, false},
    {"PAPI_read_ts", AUDIT_READ, TAKES_VALUES, false},
    {"PAPI_accum", AUDIT_ACCUM, TAKES_VALUES, false},
    {"PAPI_stop", AUDIT_STOP, TAKES_VALUES, false},
    {"PAPI_hl_region_begin", AUDIT_REGION_BEGIN, TAKES_REGION, false},
    {"PAPI_hl_region_end", AUDIT_REGION_END, TAKES_REGION, false},
    {"PAPI_hl_read", AUDIT_REGION_OTHER, TAKES_REGION, false},
    {"PAPI_hl_stop", AUDIT_REGION_OTHER, TAKES_SET, false},
    /* In our libpapi these two do not call the C ones. */
    {"papif_hl_region_begin_", AUDIT_REGION_BEGIN, TAKES_FORTRAN_REGION, false},
    {"papif_hl_region_end_", AUDIT_REGION_END, TAKES_FORTRAN_REGION, false},
    /* Its sets are its own affair. */
    {"papi_rdpmc_measure", AUDIT_NONE, TAKES_SET, false},
    {"likwid_markerRegisterRegion", AUDIT_NONE, TAKES_REGION, true},
    {"likwid_markerStartRegion", AUDIT_MARKER_START, TAKES_REGION, true},
    {"likwid_markerStopRegion", AUDIT_MARKER_STOP, TAKES_REGION, true},
};

const struct api_function *audit_function_named(const char *name)
{
    static const struct api_function other = {0};

    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        if (*name != *prefixes[i] || VG_(strncmp)(name, prefixes[i], VG_(strlen)(prefixes[i])))
            continue;
        for (size_t j = 0; j < LENGTH(functions); j++) {
            if (!VG_(strcmp)(name, functions[j].name))
                return &functions[j];
        }
        return &other;
    }
    return NULL;
}

/* How many bytes can be read there, up to `most`, which is less than a page. */
static uint64_t readable(uint64_t address, uint64_t most)
{
    const uint64_t in_page = PAGE_BYTES - address % PAGE_BYTES;

    if (VG_(am_is_valid_for_client)(address, most, VKI_PROT_READ))
        return most;
    return in_page < most && VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ) ? in_page : 0;
}

/* Only the reader knows how many events the set has. */
static uint32_t read_values(int64_t values[AUDIT_VALUES], uint64_t address)
{
    const uint32_t count = readable(address, AUDIT_VALUES * sizeof *values) / sizeof *values;

    for (uint32_t i = 0; i < count; i++)
        values[i] = ((const int64_t *)address)[i];
    return count;
}

static int32_t read_int(uint64_t address)
{
    int32_t value = -1;

    guest_read(&value, address, sizeof value);
    return value;
}

static uint64_t read_text(struct audit_record *record, uint64_t address, uint64_t most)
{
    const uint64_t bytes = readable(address, most);
    const char *text = (const char *)address;
    uint64_t length = 0;

    for (; length < bytes && text[length]; length++)
        record->text[length] = text[length];
    record->text[length] = '\0';
    return length;
}

/* As PAPI takes it: cut to its limit, and without the padding. */
static void read_fortran_text(struct audit_record *record, uint64_t address, uint32_t bytes)
{
    uint64_t length =
        read_text(record, address, bytes < PAPI_NAME_BYTES ? bytes : PAPI_NAME_BYTES - 1);

    while (length && record->text[length - 1] == ' ')
        record->text[--length] = '\0';
}

/* A positive result is the number of codes that were taken before one failed. */
static void read_codes(struct audit_record *record, const uint64_t *arguments, int32_t result)
{
    const int32_t count = result > 0 ? result : result < 0 ? 1 : (int32_t)arguments[2];

    record->failed = result < 0;
    for (; (int32_t)record->count < count && record->count < AUDIT_VALUES; record->count++)
        record->values[record->count] = read_int(arguments[1] + record->count * sizeof(int32_t));
}

static void add_reading(struct audit_record *record, const struct model *model, uint64_t value)
{
    if (!model || record->count == COUNTERS)
        return;
    record->models[record->count] = *model;
    record->values[record->count++] = (int64_t)value;
}

/* LIKWID keeps its readings to itself. It got them from the perf events that it opened for this
 * CPU, which all threads share; or else from the msr device. */
static void collect_readings(struct audit_record *record, const struct task *task)
{
    const uint32_t cpu = host_cpu();
    const struct bank *bank = &machine.banks[cpu];

    FOR_EACH_SLOT (event) {
        if (event->task && event->was_read && event->owner_pid == task->pid &&
            event->cpu == (int32_t)cpu)
            add_reading(record, event->model, event->last_read);
    }
    if (record->count)
        return;
    for (uint32_t counter = 0; counter < COUNTERS; counter++)
        add_reading(record, bank_selected(bank, counter), bank->last_read[counter]);
}

void audit_call_begin(struct api_call *call)
{
    if (call->function->kind == AUDIT_ACCUM)
        read_values(call->values_before, call->arguments[1]);
}

void audit_call_describe(struct audit_record *record, const struct api_call *call, int32_t result,
                         const struct task *task)
{
    const uint64_t *arguments = call->arguments;

    record->failed = result != 0;
    record->set = (int32_t)arguments[0];
    record->count = 0;
    record->text[0] = '\0';
    switch (call->function->signature) {
    case TAKES_SET:
        break;
    case TAKES_VALUES:
        record->count = read_values(record->values, arguments[1]);
        for (uint32_t i = 0; record->kind == AUDIT_ACCUM && i < record->count; i++)
            record->values[i] -= call->values_before[i];
        break;
    case TAKES_CODE:
        record->values[record->count++] = (int32_t)arguments[1];
        break;
    case TAKES_CODES:
        read_codes(record, arguments, result);
        break;
    case TAKES_EVENT_NAME:
        read_text(record, arguments[1], AUDIT_TEXT_BYTES - 1);
        break;
    case TAKES_SET_POINTER:
        record->set = read_int(arguments[0]);
        break;
    case TAKES_NAME_THEN_CODE:
        read_text(record, arguments[0], AUDIT_TEXT_BYTES - 1);
        record->values[0] = read_int(arguments[1]);
        break;
    case TAKES_CODE_THEN_NAME:
        read_text(record, arguments[1], AUDIT_TEXT_BYTES - 1);
        record->values[0] = (int32_t)arguments[0];
        break;
    case TAKES_REGION:
        read_text(record, arguments[0], AUDIT_TEXT_BYTES - 1);
        if (call->function->needs_own_cpu)
            collect_readings(record, task);
        break;
    case TAKES_FORTRAN_REGION:
        read_fortran_text(record, arguments[0], (uint32_t)arguments[2]);
        record->failed = read_int(arguments[1]) != 0;
        break;
    }
}
