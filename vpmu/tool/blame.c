/* Observations of the counter cut a window into segments. An API makes as many when it begins as
 * when it ends, so the middle segment is what it reports. */
#include "blame.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_oset.h"

#include "output.h"

#define NO_LINE 0
#define FIRST_LOG_ENTRIES 4096

/* With NO_LINE, one execution of the instruction; otherwise, a data line that it touched. */
struct entry {
    uint64_t instruction, line;
};

struct record {
    uint64_t segment;
    struct entry entry;
    uint64_t count;
};

/* Whether a stretch is counted is known only when it is settled: another process may have
 * enabled the event. Until then it waits here. */
static struct entry *pending;
static size_t pending_count, pending_capacity;

static OSet *records;
static const struct task *window_task; /* NULL outside a window */
static uint64_t observations;
static bool has_marked;

static void note(uint64_t instruction, uint64_t line)
{
    if (pending_count == pending_capacity) {
        pending_capacity = pending ? 2 * pending_capacity : FIRST_LOG_ENTRIES;
        pending = VG_(realloc)("vpmu.blame.log", pending, pending_capacity * sizeof *pending);
    }
    pending[pending_count++] = (struct entry){instruction, line};
}

void blame_instruction(uint64_t instruction)
{
    note(instruction, NO_LINE);
}

void blame_access(uint64_t instruction, uint64_t address, uint64_t bytes)
{
    for (uint64_t line = address - address % LINE_BYTES; line < address + bytes; line += LINE_BYTES)
        note(instruction, line);
}

static Word order(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

static Word compare_records(const void *key, const void *element)
{
    const struct record *one = key, *other = element;

    if (one->segment != other->segment)
        return order(one->segment, other->segment);
    if (one->entry.instruction != other->entry.instruction)
        return order(one->entry.instruction, other->entry.instruction);
    return order(one->entry.line, other->entry.line);
}

static void keep(struct entry entry)
{
    const struct record key = {observations, entry, 0};

    if (!records)
        records = VG_(OSetGen_Create)(0, compare_records, VG_(malloc), "vpmu.blame", VG_(free));

    struct record *record = VG_(OSetGen_Lookup)(records, &key);
    if (!record) {
        record = VG_(OSetGen_AllocNode)(records, sizeof *record);
        *record = key;
        VG_(OSetGen_Insert)(records, record);
    }
    record->count++;
}

void blame_settle(const struct task *task, bool counted)
{
    if (counted && (!has_marked || task == window_task)) {
        for (size_t i = 0; i < pending_count; i++)
            keep(pending[i]);
    }
    pending_count = 0;
}

void blame_observe(const struct task *task)
{
    observations += task == window_task;
}

static void clear(void)
{
    if (records)
        VG_(OSetGen_Destroy)(records);
    records = NULL;
    window_task = NULL;
    observations = 0;
}

/* A tab or newline in a name would break the record. */
static void put_name(XArray *text, const char *name)
{
    for (; *name; name++)
        VG_(addBytesToXA)(text, (uint8_t)*name < ' ' ? "?" : name, 1);
}

static void put_instruction(XArray *text, uint64_t address, uint64_t count)
{
    const DiEpoch epoch = VG_(current_DiEpoch)();
    const char *name, *folder;
    UInt line = 0;

    VG_(xaprintf)(text, "I %lx\t%lu\t", address, count);
    if (VG_(get_objname)(epoch, address, &name))
        put_name(text, name);
    VG_(xaprintf)(text, "\t");
    if (VG_(get_fnname)(epoch, address, &name))
        put_name(text, name);
    VG_(xaprintf)(text, "\t");
    if (VG_(get_filename_linenum)(epoch, address, &name, &folder, &line)) {
        if (folder[0] && name[0] != '/') {
            put_name(text, folder);
            put_name(text, "/");
        }
        put_name(text, name);
    }
    VG_(xaprintf)(text, "\t%u\n", line);
}

static const struct record *next_in(uint64_t segment)
{
    const struct record *record = NULL;

    while (records && (record = VG_(OSetGen_Next)(records)) && record->segment != segment)
        continue;
    return record;
}

static void restart_iteration(void)
{
    if (records)
        VG_(OSetGen_ResetIter)(records);
}

static void dump(uint64_t segment)
{
    XArray *text = output_begin();
    const struct record *record;
    uint64_t total = 0, instruction = 0;

    for (restart_iteration(); (record = next_in(segment));)
        total += record->entry.line == NO_LINE ? record->count : 0;
    VG_(xaprintf)(text, "W %lu\n", total);
    for (restart_iteration(); (record = next_in(segment));) {
        const bool is_line = record->entry.line != NO_LINE;

        /* A rep instruction may have touched lines without having finished. */
        if (record->entry.instruction != instruction)
            put_instruction(text, record->entry.instruction, is_line ? 0 : record->count);
        instruction = record->entry.instruction;
        if (is_line)
            VG_(xaprintf)(text, "L %lx\n", record->entry.line);
    }
    VG_(xaprintf)(text, "E\n");
    output_append(text, machine.settings.blame);
}

void blame_open_window(const struct task *task)
{
    clear();
    has_marked = true;
    window_task = task;
}

void blame_close_window(void)
{
    if (window_task && machine.settings.blame[0])
        dump((observations + 1) / 2);
    clear();
}

void blame_finish(void)
{
    if (has_marked || !records)
        return;
    dump(0);
    clear();
}

void blame_forget(void)
{
    clear();
    has_marked = false;
    pending_count = 0;
}
