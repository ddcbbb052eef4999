/* It keeps of each event set and open region what the API itself must keep. */
#include "replay.h"

#define NOTED_MAX 100

struct set_member {
    const char *name;
    int32_t code; /* 0 if it was added by name */
    const struct modelled_event *event;
};

struct audited_set {
    LIST(struct set_member) members;
    bool runs;                        /* and the program itself started it, not a high-level call */
    struct audit_record zero, latest; /* when it last counted 0; that, or a later read */
};

struct audited_process {
    GHashTable *sets, *names; /* by PAPI's handles and event codes */
};

typedef LIST(struct audit_record) audit_records;

struct open_region {
    char *name;
    bool is_marker;
    uint64_t syscalls_before;
    audit_records readings; /* one for each event set */
};

struct audited_thread {
    LIST(struct open_region) open; /* the innermost last */
    audit_records inner_reads;     /* of the high-level call under way */
};

static void free_set(gpointer item)
{
    struct audited_set *set = item;

    list_free(set->members);
    g_free(set);
}

static void free_process(gpointer item)
{
    struct audited_process *process = item;

    g_hash_table_unref(process->sets);
    g_hash_table_unref(process->names);
    g_free(process);
}

static void close_region(struct audited_thread *thread, struct open_region *region)
{
    g_free(region->name);
    list_free(region->readings);
    g_array_remove_index(thread->open.array, (guint)(region - list_items(thread->open)));
}

static void free_thread(gpointer item)
{
    struct audited_thread *thread = item;

    while (list_count(thread->open))
        close_region(thread, &list_items(thread->open)[list_count(thread->open) - 1]);
    list_free(thread->open);
    list_free(thread->inner_reads);
    g_free(thread);
}

void replay_open(struct replay *replay, const struct event_list *chosen)
{
    *replay = (struct replay){.processes = g_hash_table_new_full(NULL, NULL, NULL, free_process),
                              .threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread)};
    event_catalogue_open(&replay->catalogue, chosen);
    region_table_open(&replay->table);
}

static struct audited_process *process_numbered(struct replay *replay, uint64_t number)
{
    struct audited_process *process =
        g_hash_table_lookup(replay->processes, GSIZE_TO_POINTER(number));

    if (!process) {
        process = g_new(struct audited_process, 1);
        *process = (struct audited_process){g_hash_table_new_full(NULL, NULL, NULL, free_set),
                                            g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(replay->processes, GSIZE_TO_POINTER(number), process);
    }
    return process;
}

static struct audited_set *set_numbered(struct audited_process *process, int32_t number)
{
    struct audited_set *set = g_hash_table_lookup(process->sets, GINT_TO_POINTER(number));

    if (!set) {
        set = g_new0(struct audited_set, 1);
        g_hash_table_insert(process->sets, GINT_TO_POINTER(number), set);
    }
    return set;
}

static struct audited_thread *thread_of(struct replay *replay, const struct audit_record *record)
{
    struct audited_thread *thread =
        g_hash_table_lookup(replay->threads, GSIZE_TO_POINTER(record->thread));

    if (!thread) {
        thread = g_new0(struct audited_thread, 1);
        g_hash_table_insert(replay->threads, GSIZE_TO_POINTER(record->thread), thread);
    }
    return thread;
}

static void note(text_list *list, const char *text)
{
    if (list_count(*list) < NOTED_MAX && !text_list_has(*list, text))
        list_add(*list, text_intern(text));
}

static void inherit(struct audited_process *child, const struct audited_process *parent)
{
    GHashTableIter each;
    gpointer key, value;

    g_hash_table_iter_init(&each, parent->names);
    while (g_hash_table_iter_next(&each, &key, &value))
        g_hash_table_insert(child->names, key, value);
    g_hash_table_iter_init(&each, parent->sets);
    while (g_hash_table_iter_next(&each, &key, &value)) {
        const struct audited_set *set = value;

        LIST_FOR_EACH (member, set->members)
            list_add(set_numbered(child, GPOINTER_TO_INT(key))->members, *member);
    }
}

static struct set_member member_of(struct replay *replay, const struct audit_record *record,
                                   uint32_t index)
{
    const int32_t code = record->count ? (int32_t)record->values[index] : 0;
    const char *name = code ? papi_preset_name(code) : text_intern(record->text);

    if (!name)
        name = g_hash_table_lookup(process_numbered(replay, record->process)->names,
                                   GINT_TO_POINTER(code));
    if (!name)
        name = text_printf("event_code_%x", (uint32_t)code);

    const char *label = record->inner ? label_of_papi_name(replay->catalogue.chosen, name) : name;
    return (struct set_member){name, code, event_named_by_papi(&replay->catalogue, label)};
}

static void remove_member(struct audited_set *set, struct set_member removed)
{
    LIST_FOR_EACH (member, set->members) {
        if (!g_ascii_strcasecmp(member->name, removed.name) ||
            (member->code && member->code == removed.code)) {
            g_array_remove_index(set->members.array, (guint)(member - list_items(set->members)));
            return;
        }
    }
}

static void change_members(struct replay *replay, struct audited_set *set,
                           const struct audit_record *record)
{
    for (uint32_t i = 0; i < (record->text[0] ? 1 : record->count); i++) {
        const struct set_member member = member_of(replay, record, i);

        replay->has_cycles |= member.event->is_cycles;
        if (record->kind == AUDIT_REMOVE && !record->failed)
            remove_member(set, member);
        else if (record->kind == AUDIT_ADD && record->failed)
            note(&replay->refused, text_printf("%s (%s)", member.event->label,
                                               member.event->unavailable
                                                   ? member.event->unavailable
                                                   : "the virtual PMU has four general counters"));
        else if (record->kind == AUDIT_ADD)
            list_add(set->members, member);
    }
}

/* Only a read gives values to start from; after the other calls a set counts from 0. */
static void add_papi_call(struct replay *replay, const struct audited_set *set,
                          struct region_call *call)
{
    const struct audit_record *begin = call->begin, *end = call->end;

    call->event_count = MIN((uint32_t)list_count(set->members), end->count);
    for (uint32_t i = 0; i < call->event_count; i++) {
        call->events[i] = list_items(set->members)[i].event;
        call->reported[i] = (int64_t)((uint64_t)end->values[i] -
                                      (begin->kind == AUDIT_READ ? (uint64_t)begin->values[i] : 0));
    }
    if (call->event_count && begin->thread == end->thread)
        region_table_add(&replay->table, call);
}

static void take_reading(struct replay *replay, struct audited_set *set,
                         const struct audit_record *record)
{
    const bool is_read = record->kind == AUDIT_READ;
    const struct audit_record *begin = is_read ? &set->latest : &set->zero;
    struct region_call call = {is_read                       ? API_PAPI_READ
                               : record->kind == AUDIT_ACCUM ? API_PAPI_ACCUM
                                                             : API_PAPI_START_STOP,
                               .begin = begin, .end = record,
                               .syscalls = record->after.syscalls - begin->before.syscalls};

    if (!set->runs || (is_read && !record->count))
        return;
    add_papi_call(replay, set, &call);
    set->latest = *record;
    if (!is_read)
        set->zero = *record;
    set->runs = record->kind != AUDIT_STOP;
}

static void take_low_level(struct replay *replay, const struct audit_record *record)
{
    struct audited_process *process = process_numbered(replay, record->process);

    if (record->kind == AUDIT_ADD || record->kind == AUDIT_REMOVE) {
        change_members(replay, set_numbered(process, record->set), record);
    } else if (record->failed) {
        return;
    } else if (record->kind == AUDIT_NAME) {
        g_hash_table_insert(process->names, GINT_TO_POINTER((int32_t)record->values[0]),
                            (char *)text_intern(record->text));
    } else if (record->kind == AUDIT_CREATE || record->kind == AUDIT_CLEANUP) {
        g_hash_table_remove(process->sets, GINT_TO_POINTER(record->set));
    } else if (record->kind == AUDIT_READ && record->inner) {
        list_add(thread_of(replay, record)->inner_reads, *record);
    } else if (record->kind >= AUDIT_READ) {
        take_reading(replay, set_numbered(process, record->set), record);
    } else {
        struct audited_set *set = set_numbered(process, record->set);

        if (record->kind != AUDIT_RESET)
            set->runs = record->kind == AUDIT_START && !record->inner;
        set->zero = set->latest = *record;
    }
}

static struct open_region *innermost_named(const struct audited_thread *thread, const char *name,
                                           bool is_marker)
{
    for (size_t i = list_count(thread->open); i-- > 0;) {
        struct open_region *region = &list_items(thread->open)[i];

        if (region->is_marker == is_marker && !strcmp(region->name, name))
            return region;
    }
    return NULL;
}

static const struct audit_record *reading_of_set(audit_records readings, int32_t set, bool last)
{
    const struct audit_record *found = NULL;

    LIST_FOR_EACH (reading, readings) {
        if (reading->set == set && (last || !found))
            found = reading;
    }
    return found;
}

/* A region lies between the last read of its begin and the first of its end. */
static void take_high_level(struct replay *replay, const struct audit_record *record)
{
    struct audited_thread *thread = thread_of(replay, record);
    audit_records reads LIST_AUTO = {g_steal_pointer(&thread->inner_reads.array)};

    if (record->kind == AUDIT_REGION_BEGIN && !record->failed)
        list_add(thread->open, {g_strdup(record->text),
                                false,
                                record->before.syscalls,
                                {g_steal_pointer(&reads.array)}});

    struct open_region *region =
        record->kind == AUDIT_REGION_END ? innermost_named(thread, record->text, false) : NULL;
    if (!region || record->failed)
        return;
    LIST_FOR_EACH (end, reads) {
        struct region_call call = {API_PAPI_HL, region->name,
                                   reading_of_set(region->readings, end->set, true), end,
                                   .syscalls = record->after.syscalls - region->syscalls_before};

        if (call.begin && end == reading_of_set(reads, end->set, false))
            add_papi_call(replay, set_numbered(process_numbered(replay, end->process), end->set),
                          &call);
    }
    close_region(thread, region);
}

static void add_marker_call(struct replay *replay, const struct audit_record *begin,
                            const struct audit_record *end)
{
    struct region_call call = {API_LIKWID,
                               end->text,
                               begin,
                               end,
                               .syscalls = end->after.syscalls - begin->before.syscalls,
                               .event_count = MIN(begin->count, end->count)};

    for (uint32_t i = 0; i < call.event_count; i++) {
        if (begin->models[i].config == end->models[i].config)
            call.events[i] = event_read_by_likwid(&replay->catalogue, &end->models[i]);
        call.reported[i] = (int64_t)((uint64_t)(end->values[i] - begin->values[i]) & COUNTER_MASK);
    }
    region_table_add(&replay->table, &call);
}

/* A second start of a region replaces the first. */
static void take_marker(struct replay *replay, const struct audit_record *record)
{
    struct audited_thread *thread = thread_of(replay, record);
    struct open_region *region = innermost_named(thread, record->text, true);

    replay->has_likwid = true;
    if (record->failed)
        return;
    if (region && record->kind == AUDIT_MARKER_STOP)
        add_marker_call(replay, list_items(region->readings), record);
    if (region)
        close_region(thread, region);
    if (record->kind == AUDIT_MARKER_START) {
        region = list_add(thread->open, {g_strdup(record->text), .is_marker = true});
        list_add(region->readings, *record);
    }
}

static void note_unended(struct replay *replay, const struct audited_thread *thread)
{
    LIST_FOR_EACH (region, thread->open)
        note(&replay->unended, region->name);
}

void replay_take(struct replay *replay, const struct audit_record *record)
{
    replay->calls += record->kind < AUDIT_OBJECT && !record->inner;
    if (record->kind < AUDIT_MARKER_START) {
        take_low_level(replay, record);
    } else if (record->kind < AUDIT_REGION_BEGIN) {
        take_marker(replay, record);
    } else if (record->kind < AUDIT_OBJECT) {
        take_high_level(replay, record);
    } else if (record->kind == AUDIT_OBJECT) {
        if (!object_path(replay->objects, record->library))
            list_add(replay->objects, {record->library, text_intern(record->text)});
    } else if (record->kind == AUDIT_FORK) {
        inherit(process_numbered(replay, record->process),
                process_numbered(replay, (uint64_t)record->values[0]));
    } else if (record->kind == AUDIT_THREAD_EXIT) {
        note_unended(replay, thread_of(replay, record));
        g_hash_table_remove(replay->threads, GSIZE_TO_POINTER(record->thread));
    } else {
        g_hash_table_remove(replay->processes, GSIZE_TO_POINTER(record->process));
    }
}

void replay_finish(struct replay *replay)
{
    GHashTableIter threads;

    g_hash_table_iter_init(&threads, replay->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        note_unended(replay, thread);
}

void replay_close(struct replay *replay)
{
    g_hash_table_unref(replay->processes);
    g_hash_table_unref(replay->threads);
    list_free(replay->objects);
    list_free(replay->refused);
    list_free(replay->unended);
    region_table_close(&replay->table);
    event_catalogue_close(&replay->catalogue);
}
