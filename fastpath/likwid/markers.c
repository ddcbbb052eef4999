/* LIKWID's calls on a region. A start only notes the name and the counters, and a stop reads them
 * before it does anything else. */
#include "fortran_text.h"
#include "library.h"
#include "open_regions.h"

#include <errno.h>
#include <math.h>

#define OUT_OF_LINE __attribute__((noinline))

/* The name ends at a null byte or after `most` bytes. False if it must be done the long way. */
PAPI_RDPMC_INLINE bool note_start(const char *name, size_t most)
{
    const struct marker_turn turn = marker_turn();

    if (RARELY(!turn.number))
        return false;

    struct marker_thread *thread = marker_this_thread();
    struct marker_start *start = (struct marker_start *)&thread->log[thread->log_used];
    size_t end = thread->log_used + sizeof *start + turn.values * sizeof start->values[0];
    do {
        if (RARELY(end >= MARKER_LOG_BYTES))
            return false;
    } while ((thread->log[end++] = (char)(most-- ? *name++ : 0)));
    if (RARELY(marker_read(turn, true, &start->reading, start->values) != MARKER_READ))
        return false;
    thread->log_used = (uint32_t)(end + -end % _Alignof(struct marker_start));
    return true;
}

static struct marker_name name_of(const char *text, size_t most)
{
    return (struct marker_name){text, most == SIZE_MAX ? strlen(text) : strnlen(text, most)};
}

static OUT_OF_LINE int pass_on(int (*call)(const char *), const char *name, size_t most)
{
    int code = -ENOMEM;

    if (most == SIZE_MAX)
        return call(name);
    WITH_C_STRING(name, (int)most, code = call(copy));
    return code;
}

/* The log is full, the name is too long for it, or the thread has no counters yet. */
static OUT_OF_LINE int start_slowly(const char *name, size_t most)
{
    const struct marker_turn turn = marker_turn();

    if (!turn.number)
        return pass_on(likwid()->StartRegion, name, most);
    open_regions_make_ready(turn);
    return note_start(name, most) ? 0 : open_regions_start(turn, name_of(name, most));
}

int likwid_markerStartRegion(const char *name)
{
    return USUALLY(note_start(name, SIZE_MAX)) ? 0 : start_slowly(name, SIZE_MAX);
}

/* A length that is not negative is Fortran's. */
PAPI_RDPMC_INLINE int stop(const char *name, int length)
{
    const struct marker_turn turn = marker_turn();
    struct marker_values end;
    const enum marker_outcome outcome = USUALLY(turn.number)
                                            ? marker_read(turn, false, &end.reading, end.values)
                                            : MARKER_NO_COUNTERS;
    const size_t most = length < 0 ? SIZE_MAX : fortran_trimmed(name, length);

    return turn.number ? open_regions_stop(name_of(name, most), &end, outcome)
                       : pass_on(likwid()->StopRegion, name, most);
}

int likwid_markerStopRegion(const char *name)
{
    return stop(name, -1);
}

int likwid_markerRegisterRegion(const char *name)
{
    const struct marker_turn turn = marker_turn();

    if (!turn.number)
        return likwid()->RegisterRegion(name);
    open_regions_make_ready(turn);
    open_regions_sums(turn, name_of(name, SIZE_MAX));
    return 0;
}

int likwid_markerResetRegion(const char *name)
{
    const struct marker_turn turn = marker_turn();

    return turn.number ? open_regions_reset(turn, name_of(name, SIZE_MAX))
                       : likwid()->ResetRegion(name);
}

/* The sums are as of the region's last stop. */
static struct marker_sums copy_of_sums(struct marker_turn turn, const char *name)
{
    const struct marker_sums *sums = open_regions_sums(turn, name_of(name, SIZE_MAX));
    struct marker_sums copy = {.group = turn.group};

    if (sums) {
        sums_lock(sums->cpu);
        copy = *sums;
        sums_unlock(sums->cpu);
    }
    return copy;
}

void likwid_markerGetRegion(const char *name, int *event_count, double *counts, double *seconds,
                            int *calls)
{
    const struct marker_turn turn = marker_turn();

    if (!turn.number) {
        likwid()->GetRegion(name, event_count, counts, seconds, calls);
        return;
    }

    const struct marker_sums sums = copy_of_sums(turn, name);
    if (calls)
        *calls = (int)sums.totals.calls;
    if (seconds)
        *seconds = (double)sums.totals.ticks / marker_plan.ticks_per_second;
    if (!event_count || !counts)
        return;
    if (*event_count > marker_plan.groups[turn.group].events)
        *event_count = marker_plan.groups[turn.group].events;
    for (int event = 0; event < *event_count; event++) {
        uint64_t count;

        counts[event] = sums_count(&sums, (uint32_t)event, &count) ? (double)count : NAN;
    }
}

/* LIKWID's own Fortran bindings allocate a copy of the name, within the region at a stop. */
typedef void fortran_call(const char *name, int length);
PAPI_RDPMC_API fortran_call likwid_markerstartregion_, likwid_markerstopregion_,
    likwid_markerregisterregion_, likwid_markerresetregion_;
PAPI_RDPMC_API void likwid_markergetregion_(const char *name, int *event_count, double *counts,
                                            double *seconds, int *calls, int length);

void likwid_markerstartregion_(const char *name, int length)
{
    const size_t most = fortran_trimmed(name, length);

    if (RARELY(!note_start(name, most)))
        start_slowly(name, most);
}

void likwid_markerstopregion_(const char *name, int length)
{
    stop(name, length);
}

void likwid_markerregisterregion_(const char *name, int length)
{
    WITH_C_STRING(name, length, likwid_markerRegisterRegion(copy));
}

void likwid_markerresetregion_(const char *name, int length)
{
    WITH_C_STRING(name, length, likwid_markerResetRegion(copy));
}

void likwid_markergetregion_(const char *name, int *event_count, double *counts, double *seconds,
                             int *calls, int length)
{
    WITH_C_STRING(name, length, likwid_markerGetRegion(copy, event_count, counts, seconds, calls));
}
