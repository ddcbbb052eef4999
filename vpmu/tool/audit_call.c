/* The program's pointers are not trusted. */
#include "audit_call.h"

#include "audit_ring.h"
#include "bank.h"
#include "event.h"

#define PAPI_NAME_BYTES 128
#define OPTION_INTS 3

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

/* Gives its length, which is at most `most`. */
static uint64_t read_text(char *to, uint64_t address, uint64_t most)
{
    const uint64_t bytes = readable(address, most);
    const char *text = (const char *)address;
    uint64_t length = 0;

    for (; length < bytes && text[length]; length++)
        to[length] = text[length];
    to[length] = '\0';
    return length;
}

/* A long text goes ahead in parts, and the record that is claimed has the last. */
static struct audit_record *claim_with_text(enum audit_kind kind, uint64_t address)
{
    for (;; address += AUDIT_TEXT_BYTES - 1) {
        struct audit_record *record = audit_ring_claim(kind, "");

        if (read_text(record->text, address, AUDIT_TEXT_BYTES - 1) < AUDIT_TEXT_BYTES - 1)
            return record;
        record->kind = AUDIT_TEXT;
        audit_ring_publish();
    }
}

/* As PAPI takes it: cut to its limit, and without the padding. */
static void read_fortran_text(char *to, uint64_t address, uint32_t bytes)
{
    uint64_t length = read_text(to, address, bytes < PAPI_NAME_BYTES ? bytes : PAPI_NAME_BYTES - 1);

    while (length && to[length - 1] == ' ')
        to[--length] = '\0';
}

/* A positive result is the number of codes that were taken before one failed. */
static void read_codes(struct audit_call *told, const uint64_t *arguments, int32_t result)
{
    const int32_t count = result > 0 ? result : result < 0 ? 1 : (int32_t)arguments[2];

    told->failed = result < 0;
    for (; (int32_t)told->count < count && told->count < AUDIT_VALUES; told->count++)
        told->values[told->count] = read_int(arguments[1] + told->count * sizeof(int32_t));
}

static void add_reading(struct audit_call *told, const struct model *model, uint64_t value)
{
    if (!model || told->count == COUNTERS)
        return;
    told->models[told->count] = *model;
    told->values[told->count++] = (int64_t)value;
}

/* LIKWID keeps its readings to itself. It got them from the perf events that it opened for this
 * CPU, which all threads share; or else from the CPU's counters. Drop-in mode puts events of the
 * thread's own in the place of the former. */
static void collect_readings(struct audit_call *told, const struct task *task)
{
    const uint32_t cpu = host_cpu();
    const struct bank *bank = &machine.banks[cpu];

    for (const struct event *event = task->events; event; event = event->next) {
        if (told->linkage == LINKAGE_DROP_IN && event->had_rdpmc)
            add_reading(told, event->model, event->last_read);
    }
    if (told->count)
        return;
    FOR_EACH_SLOT (event) {
        if (event->task && event->was_read && event->owner_pid == task->pid &&
            event->cpu == (int32_t)cpu)
            add_reading(told, event->model, event->last_read);
    }
    if (told->count)
        return;
    for (uint32_t counter = 0; counter < COUNTERS; counter++)
        add_reading(told, bank_selected(bank, counter), bank->last_read[counter]);
}

void audit_call_begin(struct api_call *call)
{
    if (call->function->kind == AUDIT_ACCUM)
        read_values(call->values_before, call->arguments[1]);
}

static struct audit_record *claim(const struct api_call *call)
{
    const struct api_function *function = call->function;

    switch (function->signature) {
    case TAKES_NAME_THEN_CODE:
    case TAKES_REGION:
    case TAKES_MARKER:
        return claim_with_text(function->kind, call->arguments[0]);
    case TAKES_CODE_THEN_NAME:
    case TAKES_EVENT_NAME:
        return claim_with_text(function->kind, call->arguments[1]);
    default:
        return audit_ring_claim(function->kind,
                                function->signature == TAKES_OWN_SETS ? function->name : "");
    }
}

struct audit_call *audit_call_claim(const struct api_call *call, int32_t result,
                                    const struct task *task, enum audit_linkage linkage)
{
    const uint64_t *arguments = call->arguments;
    struct audit_record *record = claim(call);
    struct audit_call *told = &record->call;

    told->failed = result != 0 && record->kind != AUDIT_MARKER_GET; /* which returns nothing */
    told->set = (int32_t)arguments[0];
    told->count = 0;
    told->linkage = linkage;
    switch (call->function->signature) {
    case TAKES_VALUES:
        told->count = read_values(told->values, arguments[1]);
        for (uint32_t i = 0; record->kind == AUDIT_ACCUM && i < told->count; i++)
            told->values[i] -= call->values_before[i];
        break;
    case TAKES_CODE:
        told->values[told->count++] = (int32_t)arguments[1];
        break;
    case TAKES_CODES:
        read_codes(told, arguments, result);
        break;
    case TAKES_SET_POINTER:
        told->set = read_int(arguments[0]);
        break;
    case TAKES_OPTION:
        for (; told->count < OPTION_INTS; told->count++)
            told->values[told->count] = read_int(arguments[1] + told->count * sizeof(int32_t));
        break;
    case TAKES_NAME_THEN_CODE:
        told->values[0] = read_int(arguments[1]);
        break;
    case TAKES_CODE_THEN_NAME:
        told->values[0] = (int32_t)arguments[0];
        break;
    case TAKES_MARKER:
        collect_readings(told, task);
        break;
    case TAKES_FORTRAN_MARKER:
        read_fortran_text(record->text, arguments[0], (uint32_t)arguments[1]);
        told->failed = false;
        collect_readings(told, task);
        break;
    case TAKES_FORTRAN_REGION:
        read_fortran_text(record->text, arguments[0], (uint32_t)arguments[2]);
        told->failed = read_int(arguments[1]) != 0;
        break;
    default:
        break;
    }
    return told;
}

struct extent audit_call_block(const struct api_call *call, uint64_t result)
{
    const uint64_t *arguments = call->arguments;
    uint64_t start = 0;

    switch (call->function->signature) {
    case TAKES_TWO_FACTORS:
        return (struct extent){result, arguments[0] * arguments[1]};
    case TAKES_BYTES_SECOND:
        return (struct extent){result, arguments[1]};
    case TAKES_POINTER_AND_BYTES_THIRD:
        if (!(uint32_t)result)
            guest_read(&start, arguments[0], sizeof start);
        return (struct extent){start, arguments[2]};
    default:
        return (struct extent){result, arguments[0]};
    }
}
