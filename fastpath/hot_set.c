/* Fills and empties the hot sets. Nothing here takes a lock or allocates for a set that is not hot,
 * because PAPI's software multiplexing starts and stops sets in a signal handler. */
#include "hot_set.h"

#include "drop_in.h"
#include "rdpmc_derived.h"
#include "thread_line.h"

#include <string.h>
#include <sys/mman.h>

_Static_assert(offsetof(struct hot_set, counters[1]) == LINE_BYTES, "one counter, one line");
_Static_assert(sizeof(struct hot_counter) == 2 * sizeof(long long), "HOT_SET_EACH_TOTAL's stride");
_Static_assert(sizeof(struct hot_entry) == 8 * LINE_BYTES, "entries stay out of set 0");
_Static_assert(PAPI_EVENTS_IN_DERIVED_EVENT <= RDPMC_OPERANDS_MAX, "PAPI has more operands");

_Alignas(RDPMC_PAGE_BYTES) struct hot_entry hot_sets[HOT_SETS];

/* A thread has at most two hot sets: one of the rdpmc component, and one in drop-in mode. */
static __thread int own_sets[2] = {PAPI_NULL, PAPI_NULL};

bool hot_set_is_of_component(const EventSetInfo_t *info)
{
    return info && info->CmpIdx >= 0 && _papi_hwd[info->CmpIdx] == &_rdpmc_vector;
}

static bool find_component_source(const EventSetInfo_t *info, struct hot_source *source)
{
    struct rdpmc_control *control = info->ctl_state;
    struct rdpmc_set *set = &control->set;

    /* An inline reader must see a stopped set as stopped. */
    *source = (struct hot_source){.tallies = set->tallies,
                                  .count = set->count,
                                  .terms = control->terms,
                                  .term_count = control->term_count,
                                  .fence = set->fence,
                                  .parks = !set->bound,
                                  .is_hybrid = set->group.cpu.hybrid};
    return rdpmc_set_is_usual(set);
}

static bool add_term(struct hot_set *hot, uint32_t event, uint8_t counter, int32_t weight)
{
    if (hot->term_count == RDPMC_TERMS_MAX || weight != (int16_t)weight)
        return false;
    hot->terms[hot->term_count++] = (struct rdpmc_term){(uint8_t)event, counter, (int16_t)weight};
    return true;
}

/* An event is a sum of native events, and each of those a sum of counters. */
static bool add_event(struct hot_set *hot, uint32_t event, const struct hot_source *source)
{
    const EventInfo_t *info = &hot->info->EventInfoArray[event];
    int32_t weights[RDPMC_OPERANDS_MAX];

    if (!rdpmc_derived_weights(info->derived, info->ops, weights))
        return false;
    for (uint32_t i = 0; i < PAPI_EVENTS_IN_DERIVED_EVENT && info->pos[i] >= 0; i++) {
        for (uint32_t j = 0; weights[i] && j < source->term_count; j++) {
            const struct rdpmc_term *term = &source->terms[j];

            if (term->value == info->pos[i] &&
                !add_term(hot, event, term->counter, weights[i] * term->weight))
                return false;
        }
    }
    return true;
}

static bool fill(struct hot_set *hot, EventSetInfo_t *info, const struct hot_source *source)
{
    *hot = (struct hot_set){
        .time_lost = source->tallies[0].time_lost,
        .info = info,
        .running_slot = &info->master->running_eventset[info->CmpIdx],
        .has_thread_register = rdpmc_has_thread_register(),
        .fence = (uint8_t)source->fence,
        .parks = source->parks,
        .count_bytes = (uint8_t)(source->count * sizeof(long long)),
        .event_count = (uint8_t)info->NumberOfEvents,
        .cpu = source->is_hybrid ? current_cpu() : HOT_ANY_CPU,
        .tallies = source->tallies,
    };
    for (uint32_t i = 0; i < source->count; i++)
        hot->counters[i] = (struct hot_counter){source->tallies[i].page, source->tallies[i].base};
    for (uint32_t i = 0; i < hot->event_count; i++) {
        if (!add_event(hot, i, source))
            return false;
    }

    const bool is_direct = hot->event_count == source->count &&
                           rdpmc_terms_are_direct(hot->terms, hot->term_count, source->count);
    if (is_direct)
        hot->term_count = 0;
    hot->is_plain = is_direct && hot->has_thread_register && hot->fence == PAPI_RDPMC_FENCE_LFENCE;
    return true;
}

static struct hot_set *in_use(int event_set)
{
    struct hot_set *hot = hot_set_at(event_set);

    return hot && (hot->running_in || hot->parked_in) ? hot : NULL;
}

static void drop_if_own(int event_set)
{
    if (hot_set_running(event_set) || hot_set_parked(event_set))
        hot_set_drop(event_set);
}

struct hot_set *hot_set_prime(int event_set)
{
    EventSetInfo_t *info = _papi_hwi_lookup_EventSet(event_set);
    struct hot_set *hot = hot_set_at(event_set);
    struct hot_source source;

    if (!info || !hot || in_use(event_set) || info->state != PAPI_RUNNING ||
        info->NumberOfEvents > RDPMC_GROUP_MAX ||
        !(hot_set_is_of_component(info) ? find_component_source(info, &source)
                                        : drop_in_find_source(info, &source)) ||
        !fill(hot, info, &source) || !thread_line_claim())
        return NULL;

    int *own = &own_sets[hot_set_is_of_component(info)];
    drop_if_own(*own);
    *own = event_set;
    hot->running_in = papi_rdpmc_thread();
    return hot;
}

void hot_set_write_back(int event_set)
{
    const struct hot_set *hot = in_use(event_set);

    for (uint32_t i = 0; hot && i < hot_set_counters(hot); i++)
        hot->tallies[i].base = hot->counters[i].base;
}

void hot_set_drop(int event_set)
{
    struct hot_set *hot = in_use(event_set);

    if (!hot)
        return;
    hot_set_write_back(event_set);
    if (hot->parked_in) {
        const EventSetInfo_t *info = hot->info;

        _papi_hwd[info->CmpIdx]->stop(info->master->context[info->CmpIdx], info->ctl_state);
    }
    hot->running_in = hot->parked_in = 0;
}

void hot_set_drop_parked(void)
{
    for (size_t i = 0; i < sizeof own_sets / sizeof own_sets[0]; i++) {
        if (hot_set_parked(own_sets[i]))
            hot_set_drop(own_sets[i]);
    }
}

void hot_set_drop_all(const ThreadInfo_t *master)
{
    for (int set = 0; set < _papi_hwi_system_info.global_eventset_map.totalSlots; set++) {
        const struct hot_set *hot = in_use(set);

        if (hot && (!master || hot->info->master == master))
            hot_set_drop(set);
    }
}

void hot_set_leave_thread(void)
{
    for (size_t i = 0; i < sizeof own_sets / sizeof own_sets[0]; i++)
        drop_if_own(own_sets[i]);
}

void hot_set_forget_all(void)
{
    if (madvise(hot_sets, sizeof hot_sets, MADV_DONTNEED))
        memset(hot_sets, 0, sizeof hot_sets);
}
