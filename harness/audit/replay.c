/* Keeps the threads and processes, and hands each record to whoever knows its kind. */
#include "replay.h"

#include "replay_sets.h"
#include "replay_windows.h"

#define INSTANT "=instant"

static void free_process(gpointer item)
{
    struct audited_process *process = item;

    g_hash_table_unref(process->sets);
    g_hash_table_unref(process->names);
    list_free(process->running);
    g_free(process);
}

static void free_thread(gpointer item)
{
    struct replayed_thread *thread = item;

    while (list_count(thread->open))
        thread_close_region(thread, &list_items(thread->open)[list_count(thread->open) - 1]);
    list_free(thread->open);
    list_free(thread->inner_reads);
    miss_table_free(&thread->misses);
    g_string_free(thread->long_text, true);
    g_free(thread);
}

void replay_open(struct replay *replay, const struct event_list *chosen, const char *papi_events)
{
    g_auto(GStrv) names = g_strsplit_set(papi_events, ", ", 0);

    *replay = (struct replay){.processes = g_hash_table_new_full(NULL, NULL, NULL, free_process),
                              .threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread)};
    event_catalogue_open(&replay->catalogue, chosen);
    for (char **name = names; *name; name++) {
        if (g_str_has_suffix(*name, INSTANT))
            list_add(replay->instant,
                     text_printf("%.*s", (int)(strlen(*name) - strlen(INSTANT)), *name));
    }
}

static struct replayed_thread *thread_of(struct replay *replay, const struct audit_record *record)
{
    struct replayed_thread *thread =
        g_hash_table_lookup(replay->threads, GSIZE_TO_POINTER(record->thread));

    if (!thread) {
        thread = g_new0(struct replayed_thread, 1);
        thread->who = (struct thread_identity){-1, 0, record->process, record->thread};
        thread->long_text = g_string_new("");
        g_hash_table_insert(replay->threads, GSIZE_TO_POINTER(record->thread), thread);
    }
    thread->process = replay_process(replay, record->process);
    return thread;
}

static void take_call(struct replay *replay, struct replayed_thread *thread,
                      const struct audit_record *record)
{
    const char *text = thread->long_text->len
                           ? g_string_append(thread->long_text, record->text)->str
                           : record->text;

    replay->calls += !record->call.inner;
    if (record->kind < AUDIT_START)
        sets_take_change(replay, thread->process, record, text);
    else if (record->kind < AUDIT_MARKER_START)
        windows_take_low_level(replay, thread, record);
    else if (record->kind < AUDIT_UNFOLLOWED)
        windows_take_marker(replay, thread, record, text);
    else if (record->kind == AUDIT_UNFOLLOWED)
        replay_skip(replay, text, "an audit does not follow the windows of this call");
    else
        windows_take_high_level(replay, thread, record, text);
    g_string_truncate(thread->long_text, 0);
}

static void take_miss(const struct replay *replay, struct replayed_thread *thread,
                      const struct audit_miss *miss)
{
    LIST_FOR_EACH (region, thread->open)
        miss_table_add(&region->misses, miss);
    LIST_FOR_EACH (set, thread->process->running) {
        if ((*set)->latest.thread == thread->who.number)
            miss_table_add(&(*set)->from_latest, miss);
    }
    if (!list_count(replay->table.regions))
        miss_table_add(&thread->misses, miss);
}

/* Outside a window, the program is warming its data again. */
static void take_set_up(struct replayed_thread *thread, const struct audit_record *record)
{
    bool is_counting = list_count(thread->open) > 0;

    LIST_FOR_EACH (set, thread->process->running)
        is_counting |= (*set)->latest.thread == thread->who.number;
    if (is_counting && record->number > thread->set_up_misses) {
        thread->set_up = text_intern(record->text);
        thread->set_up_misses = record->number;
    }
}

/* As a call of its program's region, with the events that were chosen, which nothing reports. */
static void add_whole_thread(struct replay *replay, const struct replayed_thread *thread,
                             const struct tallies *work)
{
    const struct counter_reading begin = {.call = {.program = thread->start, thread->start}};
    const struct counter_reading end = {.call = {.program = *work, *work}};
    struct region_call call = {API_NONE, thread->program, &begin,
                               &end,     thread->who,     .misses = &thread->misses};

    LIST_FOR_EACH (event, replay->catalogue.chosen->events) {
        if (call.event_count < AUDIT_VALUES)
            call.counts[call.event_count++].event =
                event_named_by_papi(&replay->catalogue, text_intern(event->label));
    }
    region_table_add(&replay->programs, &call);
}

static void skip_unended(struct replay *replay, const struct replayed_thread *thread)
{
    LIST_FOR_EACH (region, thread->open)
        replay_skip(replay, region->name, "the call never ended");
}

static void take_of_thread(struct replay *replay, struct replayed_thread *thread,
                           const struct audit_record *record)
{
    switch (record->kind) {
    case AUDIT_TEXT:
        g_string_append(thread->long_text, record->text);
        break;
    case AUDIT_MISSED:
        for (uint32_t i = 0; i < record->misses.count; i++)
            take_miss(replay, thread, &record->misses.of[i]);
        break;
    case AUDIT_SET_UP:
        take_set_up(thread, record);
        break;
    case AUDIT_UNCOUNTED:
        for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
            thread->process->uncounted.of[tally] += record->work.of[tally];
        break;
    case AUDIT_FORK:
        sets_inherit(thread->process, replay_process(replay, record->number));
        break;
    case AUDIT_THREAD_START:
        thread->who.rank = record->start.rank;
        thread->who.ordinal = record->start.ordinal;
        thread->program = text_intern(basename(record->text));
        thread->start = record->start.work;
        miss_table_free(&thread->misses);
        break;
    case AUDIT_THREAD_EXIT:
        skip_unended(replay, thread);
        if (!list_count(replay->table.regions) && thread->program)
            add_whole_thread(replay, thread, &record->work);
        g_hash_table_remove(replay->threads, GSIZE_TO_POINTER(record->thread));
        break;
    default:
        take_call(replay, thread, record);
    }
}

void replay_take(struct replay *replay, const struct audit_record *record)
{
    switch (record->kind) {
    case AUDIT_OBJECT:
        if (!locator_path(&replay->locator, record->number))
            list_add(replay->locator.objects, {record->number, text_intern(record->text)});
        break;
    case AUDIT_LAYER:
        replay_note(&replay->layers, record->text);
        break;
    case AUDIT_DATUM:
        data_names_add(&replay->data, &record->datum, record->text);
        break;
    case AUDIT_PROCESS_EXIT:
        g_hash_table_remove(replay->processes, GSIZE_TO_POINTER(record->process));
        break;
    default:
        take_of_thread(replay, thread_of(replay, record), record);
    }
}

/* A script runs several, and each is then a region. */
static void take_whole_programs(struct replay *replay)
{
    const bool has_several = list_count(replay->programs.regions) > 1;

    replay->table = replay->programs;
    replay->programs = (struct region_table){0};
    LIST_FOR_EACH (region, replay->table.regions)
        (*region)->name = text_join(WHOLE_PROGRAM, " ", has_several ? (*region)->name : "");
}

void replay_finish(struct replay *replay)
{
    GHashTableIter threads;

    g_hash_table_iter_init(&threads, replay->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        skip_unended(replay, thread);
    if (!list_count(replay->table.regions))
        take_whole_programs(replay);
    region_table_ask(&replay->table, &replay->locator);
    data_names_ask(&replay->data, &replay->locator);
    locator_look_up(&replay->locator);
    region_table_finish(&replay->table, &replay->locator);
    data_names_give(&replay->data, &replay->locator);
}

void replay_close(struct replay *replay)
{
    g_hash_table_unref(replay->processes);
    g_hash_table_unref(replay->threads);
    list_free(replay->instant);
    list_free(replay->refused);
    list_free(replay->layers);
    list_free(replay->unjudged);
    locator_free(&replay->locator);
    data_names_free(&replay->data);
    region_table_free(&replay->table);
    region_table_free(&replay->programs);
    event_catalogue_close(&replay->catalogue);
}
