/* PAPI's high-level API, unedited, behind the fast regions. At exit their logs become its own
 * records, so the output is written by its own code. */
#include "high_level.h"

#include "behind.h"
#include "drop_in.h"
#include "dropped_events.h"
#include "notice.h"

#include <stdlib.h>

EACH_HIGH_LEVEL_CALL(MAKE_WEAK)

/* A bug of PAPI's: if a thread's events cannot be added, it frees a pointer that it never set. */
#define malloc(bytes) calloc(1, bytes)
#include <high-level/papi_hl.c> /* NOLINT(bugprone-suspicious-include) */
#undef malloc

EACH_HIGH_LEVEL_CALL(DEFINE_PLAIN)

/* In a record of PAPI's, these come before the events. */
enum {
    VALUE_CYCLES,
    VALUE_NANOSECONDS,
    VALUE_FIRST_EVENT
};

struct recording {
    struct region_log log;
    threads_t *node;
    struct recording *next;
};

struct instant {
    uint64_t cycles;
    int64_t nanoseconds;
};

struct region_visitor {
    threads_t *node;
    double nanoseconds_per_cycle;
    uint32_t next_id;
    bool has_failed;
    struct ancestor {
        const struct region *region;
        regions_t *record;
        struct ancestor *outer;
    } * innermost;
};

static struct recording *recordings;
static __thread struct recording *own_recording;
static struct instant first_instant;

/* The best of a few, since a switch may fall between the two clocks. */
static struct instant now(void)
{
    struct instant best = {0, 0};
    uint64_t least = UINT64_MAX;

    for (uint32_t attempt = 0; attempt < 4; attempt++) {
        struct timespec time;
        const uint64_t before = __builtin_ia32_rdtsc();

        clock_gettime(CLOCK_MONOTONIC, &time);

        const uint64_t width = __builtin_ia32_rdtsc() - before;
        if (width < least) {
            least = width;
            best = (struct instant){before + width / 2, time.tv_sec * 1000000000 + time.tv_nsec};
        }
    }
    return best;
}

/* PAPI writes a name into its JSON as it is. */
static regions_t *add_record(threads_t *node, const char *name)
{
    char *escaped = malloc(strlen(name) * strlen("\\u0000") + 1), *end = escaped;

    if (!escaped)
        return NULL;
    for (*end = '\0'; *name; name++) {
        const bool is_special = *name == '"' || *name == '\\' || (uint8_t)*name < ' ';

        end += sprintf(end, is_special ? "\\u%04x" : "%c", *name);
    }

    regions_t *record = _internal_hl_insert_region_node(&node->value, escaped);
    free(escaped);
    return record;
}

static void leave_ancestors(struct region_visitor *visitor, const struct region *parent)
{
    while (visitor->innermost && visitor->innermost->region != parent) {
        struct ancestor *left = visitor->innermost;

        visitor->innermost = left->outer;
        free(left);
    }
}

static long long value_of(const struct region_visitor *visitor, const struct region *region, int i)
{
    if (i == VALUE_NANOSECONDS)
        return (long long)((double)(int64_t)region->cycles * visitor->nanoseconds_per_cycle + 0.5);
    return i == VALUE_CYCLES ? (long long)region->cycles : region->values[i - VALUE_FIRST_EVENT];
}

static bool convert_reading(struct region_visitor *visitor, const struct region *region)
{
    for (int i = 0; i < VALUE_FIRST_EVENT + total_num_events; i++) {
        reads_t *reading =
            _internal_hl_insert_read_node(&visitor->innermost->record->values[i].read_values);

        if (!reading)
            return false;
        reading->value = value_of(visitor, region, i);
    }
    return true;
}

static bool convert_region(struct region_visitor *visitor, struct region *region)
{
    regions_t *record = add_record(visitor->node, region_name(region, (uint32_t)total_num_events));
    struct ancestor *ancestor = record ? malloc(sizeof *ancestor) : NULL;

    if (!ancestor)
        return false;
    record->region_id = visitor->next_id++;
    record->parent_region_id = visitor->innermost ? (int)visitor->innermost->record->region_id : -1;
    for (int i = 0; i < VALUE_FIRST_EVENT + total_num_events; i++)
        record->values[i].region_value = value_of(visitor, region, i);
    *ancestor = (struct ancestor){region, record, visitor->innermost};
    visitor->innermost = ancestor;
    region_begin_cnt += region->kind == REGION_OPEN;
    return true;
}

static void convert(struct region_visitor *visitor, struct region *region)
{
    leave_ancestors(visitor, region->parent);
    visitor->has_failed =
        visitor->has_failed ||
        !(region->kind == REGION_READING && visitor->innermost ? convert_reading(visitor, region)
                                                               : convert_region(visitor, region));
}

/* It runs just before PAPI's own handler. Times come from the time-stamp counter, at the rate that
 * it had over the whole run. */
static void hand_over(void)
{
    const struct instant last = now();
    struct region_visitor visitor = {.nanoseconds_per_cycle =
                                         (double)(last.nanoseconds - first_instant.nanoseconds) /
                                         (double)(last.cycles - first_instant.cycles)};

    if (state != PAPIHL_ACTIVE || output_generated)
        return;
    _papi_hwi_lock(HIGHLEVEL_LOCK);
    for (const struct recording *recording = recordings; recording; recording = recording->next) {
        regions_t *const placeholders = recording->node->value;

        visitor.node = recording->node;
        visitor.node->value = NULL;
        visitor.next_id = 0;
        region_log_visit(&recording->log, &visitor, convert);
        leave_ancestors(&visitor, NULL);
        if (!visitor.node->value)
            visitor.node->value = placeholders;
    }
    _papi_hwi_unlock(HIGHLEVEL_LOCK);
    output_generated = visitor.has_failed;
    if (visitor.has_failed || region_begin_cnt != region_end_cnt)
        notice("PAPI's high-level regions write no output: %s",
               visitor.has_failed ? "out of memory" : "one has not ended");
}

static bool is_counted(const char *name)
{
    for (int i = 0; state == PAPIHL_ACTIVE && i < num_of_components; i++) {
        for (int j = 0; j < components[i].num_of_events; j++) {
            if (!strcmp(components[i].event_names[j], name))
                return true;
        }
    }
    return false;
}

static bool has_only_differences(void)
{
    for (int i = 0; i < components[0].num_of_events; i++) {
        if (components[0].event_types[i])
            return false;
    }
    return num_of_components == 1;
}

static void after_first_begin(void)
{
    dropped_events_report(is_counted);
    if (state != PAPIHL_ACTIVE)
        return;
    if (drop_in_is_on() && !has_only_differences())
        notice("the high-level regions are left to stock PAPI: they have events of several "
               "components, or instant ones");
    first_instant = now();
    atexit(hand_over);
}

static bool is_served(void)
{
    const EventSetInfo_t *info = _papi_hwi_lookup_EventSet(_local_components[0].EventSet);

    return has_only_differences() && (hot_set_is_of_component(info) || drop_in_serves(info));
}

static bool start_recording(struct thread_line *line)
{
    struct recording *recording = calloc(1, sizeof *recording);

    if (!recording || !region_log_grow(&recording->log, line, 0)) {
        free(recording);
        return false;
    }
    line->region_set = _local_components[0].EventSet;
    line->region_events = (uint8_t)total_num_events;
    _papi_hwi_lock(HIGHLEVEL_LOCK);
    recording->node = _internal_hl_find_thread_node(PAPI_thread_id());
    recording->next = recordings;
    recordings = own_recording = recording;
    _papi_hwi_unlock(HIGHLEVEL_LOCK);
    return true;
}

/* An empty region of PAPI's own does all the set-up. The log takes its place at exit. */
int high_level_start(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (own_recording && _papi_hl_events_running && state == PAPIHL_ACTIVE)
        return PAPI_OK;

    const int code = plain_PAPI_hl_region_begin(name);
    pthread_once(&once, after_first_begin);
    if (code != PAPI_OK)
        return code;
    if (own_recording || (is_served() && thread_line_claim() && start_recording(thread_line())))
        return plain_PAPI_hl_region_end(name);
    thread_line()->leaves_regions_to_papi = true;
    return PAPI_OK;
}

struct region_log *high_level_log(void)
{
    return &own_recording->log;
}

bool high_level_is_active(void)
{
    return state == PAPIHL_ACTIVE;
}
