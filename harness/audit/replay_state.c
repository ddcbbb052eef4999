/* Finds, makes and frees the parts of the state. */
#include "replay_state.h"

#define NOTED_MAX 100

static void free_set(gpointer item)
{
    struct audited_set *set = item;

    list_free(set->members);
    miss_table_free(&set->to_latest);
    miss_table_free(&set->from_latest);
    g_free(set);
}

struct audited_process *replay_process(struct replay *replay, uint64_t number)
{
    struct audited_process *process =
        g_hash_table_lookup(replay->processes, GSIZE_TO_POINTER(number));

    if (!process) {
        process = g_new0(struct audited_process, 1);
        process->sets = g_hash_table_new_full(NULL, NULL, NULL, free_set);
        process->names = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(replay->processes, GSIZE_TO_POINTER(number), process);
    }
    return process;
}

struct audited_set *process_set(struct audited_process *process, int32_t number)
{
    struct audited_set *set = g_hash_table_lookup(process->sets, GINT_TO_POINTER(number));

    if (!set) {
        set = g_new0(struct audited_set, 1);
        g_hash_table_insert(process->sets, GINT_TO_POINTER(number), set);
    }
    return set;
}

void process_stop_set(struct audited_process *process, struct audited_set *set)
{
    set->runs = false;
    for (size_t i = list_count(process->running); i-- > 0;) {
        if (list_items(process->running)[i] == set)
            g_array_remove_index_fast(process->running.array, (guint)i);
    }
}

void reading_take(struct counter_reading *reading, const struct replayed_thread *thread,
                  const struct audit_record *record)
{
    reading->kind = record->kind;
    reading->thread = record->thread;
    reading->call = record->call;
    reading->uncounted = thread->process->uncounted;
}

struct open_region *thread_region(const struct replayed_thread *thread, const char *name,
                                  bool is_marker)
{
    for (size_t i = list_count(thread->open); i-- > 0;) {
        struct open_region *region = &list_items(thread->open)[i];

        if (region->is_marker == is_marker && !strcmp(region->name, name))
            return region;
    }
    return NULL;
}

void thread_close_region(struct replayed_thread *thread, struct open_region *region)
{
    g_free(region->name);
    list_free(region->readings);
    miss_table_free(&region->misses);
    g_array_remove_index(thread->open.array, (guint)(region - list_items(thread->open)));
}

void replay_add_call(struct replay *replay, struct replayed_thread *thread,
                     struct region_call *call)
{
    const char *name = call->name ? call->name : audit_api_names[call->api];

    call->who = thread->who;
    call->set_up = thread->set_up;
    thread->set_up_misses = 0;
    if (!call->event_count)
        replay_skip(replay, name, "its events are not known");
    else if (call->begin->thread != call->end->thread)
        replay_skip(replay, name, "one thread began the window, and another ended it");
    else if (call->end->call.layered &&
             call->begin->call.before.readings == call->end->call.before.readings)
        replay_skip(replay, name, "both readings are inside one call of the layer");
    else if (!region_table_add(&replay->table, call))
        replay_skip(replay, "further regions",
                    "an audit holds " G_STRINGIFY(AUDIT_REGIONS_MAX) " regions");
}

void replay_skip(struct replay *replay, const char *name, const char *reason)
{
    const bool is_full = list_count(replay->unjudged) >= NOTED_MAX;

    name = is_full ? "further regions" : name;
    LIST_FOR_EACH (row, replay->unjudged) {
        if (text_equal(row->name, name) && text_equal(row->reason, reason)) {
            row->calls++;
            return;
        }
    }
    list_add(replay->unjudged, {text_intern(name), reason, 1});
}

void replay_note(text_list *list, const char *text)
{
    if (list_count(*list) < NOTED_MAX && !text_list_has(*list, text))
        list_add(*list, text_intern(text));
}
