/* A window for which the program got a count is judged, or listed as not judged. */
#include "replay_windows.h"

#define REASON_FAILED "the call failed, so the program got no count"

/* A read or a write gives values to start from; after the other calls a set counts from 0. */
static void add_papi_call(struct replay *replay, struct replayed_thread *thread,
                          const struct audited_set *set, struct region_call *call,
                          const struct audit_call *told)
{
    const struct counter_reading *begin = call->begin;
    const bool has_base = begin->kind == AUDIT_READ || begin->kind == AUDIT_WRITE;
    uint32_t counters = 0;

    call->traits = set->traits;
    call->event_count = MIN((uint32_t)list_count(set->members), told->count);
    for (uint32_t i = 0; i < call->event_count; i++) {
        const struct modelled_event *event = list_items(set->members)[i].event;

        call->counts[i].event = event;
        call->counts[i].reported =
            (int64_t)((uint64_t)told->values[i] - (has_base ? (uint64_t)begin->call.values[i] : 0));
        call->traits |= event->is_software ? SET_WITH_SOFTWARE : 0;
        counters += event->general_counters;
    }
    call->traits |= 2 * counters > GENERAL_COUNTERS ? SET_LARGE : 0;
    if (call->event_count < list_count(set->members))
        replay_skip(replay, "a large event set",
                    "an audit holds the first " G_STRINGIFY(AUDIT_VALUES) " events of a set");
    replay_add_call(replay, thread, call);
}

/* It ends at the set's latest reading. `told` has the values, and may be a later call. */
static void add_window(struct replay *replay, struct replayed_thread *thread,
                       const struct audited_set *set, enum audit_api api,
                       const struct counter_reading *begin, const struct audit_call *told)
{
    const struct counter_reading *end = &set->latest;
    struct region_call call = {api, .begin = begin, .end = end,
                               .syscalls = end->call.after.syscalls - begin->call.before.syscalls,
                               .misses =
                                   api == API_PAPI_READ ? &set->from_latest : &set->to_latest};

    add_papi_call(replay, thread, set, &call, told);
}

static void pass_misses_on(struct audited_set *set)
{
    miss_table_merge(&set->to_latest, &set->from_latest);
    miss_table_free(&set->from_latest);
}

static void set_to_zero(struct audited_set *set)
{
    set->zero = set->latest;
    miss_table_free(&set->to_latest);
    miss_table_free(&set->from_latest);
}

static void read_running(struct replay *replay, struct replayed_thread *thread,
                         struct audited_set *set, const struct audit_record *record)
{
    const struct counter_reading previous = set->latest;

    reading_take(&set->latest, thread, record);
    if (record->kind == AUDIT_READ)
        add_window(replay, thread, set, API_PAPI_READ, &previous, &record->call);
    set->traits |= record->kind == AUDIT_STOP ? 0 : SET_WAS_READ;
    pass_misses_on(set);
    if (record->kind == AUDIT_ACCUM) {
        add_window(replay, thread, set, API_PAPI_ACCUM, &set->zero, &record->call);
        set_to_zero(set);
    } else if (record->kind == AUDIT_STOP) {
        process_stop_set(thread->process, set);
        set->is_unread = true;
    }
}

static void take_failure(struct replay *replay, const struct audited_set *set, enum audit_kind kind)
{
    static const char *const names[] = {[AUDIT_START] = "PAPI_start",
                                        [AUDIT_READ] = "PAPI_read",
                                        [AUDIT_ACCUM] = "PAPI_accum",
                                        [AUDIT_STOP] = "PAPI_stop"};

    /* Programs start or stop a set just to be sure. */
    if (names[kind] && !(kind == AUDIT_START && set->runs) && !(kind == AUDIT_STOP && !set->runs))
        replay_skip(replay, names[kind], REASON_FAILED);
}

void windows_take_low_level(struct replay *replay, struct replayed_thread *thread,
                            const struct audit_record *record)
{
    const struct audit_call *call = &record->call;
    struct audited_set *set = process_set(thread->process, call->set);

    if (call->inner) {
        if (record->kind == AUDIT_READ && !call->failed)
            reading_take(list_add(thread->inner_reads, {0}), thread, record);
    } else if (call->failed) {
        take_failure(replay, set, record->kind);
    } else if (record->kind < AUDIT_READ) {
        if (record->kind == AUDIT_START && !set->runs)
            list_add(thread->process->running, set);
        set->runs |= record->kind == AUDIT_START;
        set->traits &= record->kind == AUDIT_START ? ~(uint32_t)SET_WAS_READ : UINT32_MAX;
        set->is_unread = false;
        reading_take(&set->latest, thread, record);
        set_to_zero(set);
    } else {
        if (set->runs)
            read_running(replay, thread, set, record);
        /* PAPI_stop may be given no array, and leave the count to a later read. */
        if (set->is_unread && call->count)
            add_window(replay, thread, set, API_PAPI_START_STOP, &set->zero, call);
        set->is_unread &= !call->count;
    }
}

static const struct counter_reading *reading_of_set(counter_readings readings, int32_t set,
                                                    bool last)
{
    const struct counter_reading *found = NULL;

    LIST_FOR_EACH (reading, readings) {
        if (reading->call.set == set && (last || !found))
            found = reading;
    }
    return found;
}

/* It lies between the last read of its begin and the first of its end. */
static void add_region(struct replay *replay, struct replayed_thread *thread,
                       const struct open_region *region, const struct audit_record *record)
{
    g_autofree char *part = record->kind == AUDIT_REGION_READ
                                ? g_strconcat(region->name, " until PAPI_hl_read", NULL)
                                : NULL;
    bool has_readings = false;

    LIST_FOR_EACH (end, thread->inner_reads) {
        const int32_t number = end->call.set;
        const struct counter_reading *begin = reading_of_set(region->readings, number, true);

        if (!begin || end != reading_of_set(thread->inner_reads, number, false))
            continue;

        struct region_call call = {API_PAPI_HL,
                                   part ? part : region->name,
                                   begin,
                                   end,
                                   .syscalls =
                                       record->call.after.syscalls - begin->call.before.syscalls,
                                   .misses = &region->misses};
        add_papi_call(replay, thread, process_set(thread->process, number), &call, &end->call);
        has_readings = true;
    }
    if (!has_readings)
        replay_skip(replay, region->name, "PAPI read no counter for it");
}

void windows_take_high_level(struct replay *replay, struct replayed_thread *thread,
                             const struct audit_record *record, const char *name)
{
    struct open_region *region = thread_region(thread, name, false);

    if (record->kind == AUDIT_REGION_OTHER) {
        /* Its reads are of no region. */
    } else if (record->call.failed) {
        replay_skip(replay, name, REASON_FAILED);
    } else if (record->kind == AUDIT_REGION_BEGIN) {
        list_add(thread->open,
                 {g_strdup(name), .readings = {g_steal_pointer(&thread->inner_reads.array)}});
    } else if (!region) {
        replay_skip(replay, name, "this thread did not begin it");
    } else {
        add_region(replay, thread, region, record);
        if (record->kind == AUDIT_REGION_END)
            thread_close_region(thread, region);
    }
    list_free(thread->inner_reads);
}

/* Processes have sums of their own, and so has each of LIKWID's groups of events. */
static uint64_t group_of(const struct audit_record *record)
{
    uint64_t group = record->process;

    for (uint32_t i = 0; i < record->call.count; i++)
        group = group * 65599 + record->call.models[i].config;
    return group;
}

static void add_marker_call(struct replay *replay, struct replayed_thread *thread,
                            const struct open_region *region, const struct audit_record *record)
{
    const struct audit_call *begin = &list_items(region->readings)->call, *told = &record->call;
    struct counter_reading end;
    struct region_call call = {API_LIKWID,
                               region->name,
                               list_items(region->readings),
                               &end,
                               .group = group_of(record),
                               .syscalls = told->after.syscalls - begin->before.syscalls,
                               .misses = &region->misses,
                               .event_count = MIN(begin->count, told->count)};

    reading_take(&end, thread, record);
    for (uint32_t i = 0; i < call.event_count; i++) {
        if (begin->models[i].config == told->models[i].config)
            call.counts[i].event = event_read_by_likwid(&replay->catalogue, &told->models[i]);
        call.counts[i].reported =
            (int64_t)((uint64_t)(told->values[i] - begin->values[i]) & COUNTER_MASK);
    }
    replay_add_call(replay, thread, &call);
}

/* A second start of a region replaces the first. */
void windows_take_marker(struct replay *replay, struct replayed_thread *thread,
                         const struct audit_record *record, const char *name)
{
    struct open_region *region = thread_region(thread, name, true);

    replay->has_likwid = true;
    if (record->call.failed) {
        if (record->kind < AUDIT_MARKER_GET)
            replay_skip(replay, name, REASON_FAILED);
        return;
    }
    if (record->kind >= AUDIT_MARKER_GET) {
        region_table_settle(
            &replay->table,
            &(struct region_call){API_LIKWID, name, .who = thread->who, group_of(record)},
            record->kind == AUDIT_MARKER_GET);
        return;
    }
    if (record->kind == AUDIT_MARKER_STOP && region)
        add_marker_call(replay, thread, region, record);
    else if (record->kind == AUDIT_MARKER_STOP)
        replay_skip(replay, name, "this thread did not begin it");
    if (region)
        thread_close_region(thread, region);
    if (record->kind == AUDIT_MARKER_START) {
        region = list_add(thread->open, {g_strdup(name), .is_marker = true});
        reading_take(list_add(region->readings, {0}), thread, record);
    }
}
