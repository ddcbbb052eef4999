/* PAPI's high-level regions. A begin does its bookkeeping before it reads the counters, and an end
 * after. */
#include "fortran_name.h"
#include "high_level.h"

#include <string.h>

/* With less room than this, the log grows when the outermost region ends, and not inside one. */
#define SPARE_BYTES (16 << 10)

static SLOW_PATH int give_up_reading(int code)
{
    return high_level_fail(code, code == PAPI_ECLOST ? RDPMC_LOST_COUNTER : "PAPI_read failed");
}

/* The name ends at a null byte or after `most` bytes. NULL if the block has no room for it. */
PAPI_RDPMC_INLINE struct region *append(struct thread_line *line, const char *name, size_t most)
{
    struct region *region = (struct region *)line->cursor;
    char *end = region_name(region, line->region_events), *const limit = line->limit;

    do {
        if (RARELY(end >= limit))
            return NULL;
    } while ((*end++ = (char)(most-- ? *name++ : 0)));
    region->parent = line->innermost;
    line->cursor = end + -(uintptr_t)end % LINE_BYTES;
    return region;
}

static SLOW_PATH struct region *append_in_any_case(struct thread_line *line, const char *name)
{
    struct region *region = append(line, name, SIZE_MAX);

    if (region || !region_log_grow(high_level_log(), line, SPARE_BYTES + strlen(name)))
        return region;
    return append(line, name, SIZE_MAX);
}

/* With no region open, nothing was missed: as after fork, or after Linux took a counter away. */
static SLOW_PATH int read_again(int code)
{
    const struct thread_line *line = thread_line();
    struct region *region = line->innermost;

    if (code == PAPI_ECLOST && !region->parent && PAPI_reset(line->region_set) == PAPI_OK)
        code = PAPI_read(line->region_set, region->values);
    return code == PAPI_OK ? code : give_up_reading(code);
}

PAPI_RDPMC_INLINE int open_region(struct thread_line *line, struct region *region)
{
    line->innermost = region;
    region->cycles = __builtin_ia32_rdtsc();
    __atomic_store_n(&region->kind, REGION_OPEN, __ATOMIC_RELEASE);

    const int code = PAPI_read(line->region_set, region->values);
    return USUALLY(code == PAPI_OK) ? code : read_again(code);
}

static SLOW_PATH int begin_slowly(const char *name)
{
    const int code = thread_line()->leaves_regions_to_papi ? PAPI_OK : high_level_start();
    struct thread_line *line = thread_line();

    if (code != PAPI_OK)
        return code;
    if (line->leaves_regions_to_papi)
        return behind()->hl_region_begin(name);

    struct region *region = append_in_any_case(line, name);
    return region ? open_region(line, region) : high_level_fail(PAPI_ENOMEM, "out of memory");
}

/* Whether the front runs the thread's set. A later set with its number has no regions. */
PAPI_RDPMC_INLINE bool is_hot(const struct thread_line *line)
{
    const struct hot_set *hot = hot_set_running(line->region_set);

    return hot && hot->has_regions;
}

int PAPI_hl_region_begin(const char *region)
{
    struct thread_line *line = thread_line();
    struct region *record = USUALLY(is_hot(line)) ? append(line, region, SIZE_MAX) : NULL;

    return USUALLY(record) ? open_region(line, record) : begin_slowly(region);
}

PAPI_RDPMC_INLINE bool is_innermost(const struct thread_line *line, const char *name)
{
    if (!line->innermost)
        return false;
    for (const char *own = region_name(line->innermost, line->region_events); *own == *name;
         own++, name++) {
        if (!*own)
            return true;
    }
    return false;
}

/* Leaves in `result` what has been counted since `begin`; they may be the same. */
PAPI_RDPMC_INLINE void subtract(struct region *result, const struct region *begin,
                                const long long *values, uint32_t events)
{
    result->cycles = __builtin_ia32_rdtsc() - begin->cycles;
    for (uint32_t i = 0; i < events; i++)
        result->values[i] = values[i] - begin->values[i];
}

/* With the result of reading the counters. */
PAPI_RDPMC_INLINE int close_region(const char *name, int code, const long long *values)
{
    struct thread_line *line = thread_line();
    struct region *region = line->innermost;

    if (RARELY(code != PAPI_OK))
        return give_up_reading(code);
    if (RARELY(high_level_state != HIGH_LEVEL_RECORDING))
        return high_level_fail(PAPI_EMISC, "");
    if (RARELY(!is_innermost(line, name)))
        return high_level_fail(
            PAPI_EINVAL,
            "a region was ended while a region inside it was still open, or was never begun");
    subtract(region, region, values, line->region_events);
    __atomic_store_n(&region->kind, REGION_CLOSED, __ATOMIC_RELEASE);
    line->innermost = region->parent;
    if (RARELY(line->limit - line->cursor < SPARE_BYTES) && !line->innermost)
        region_log_grow(high_level_log(), line, 0);
    return PAPI_OK;
}

/* For a thread whose set the front does not run: it has stopped, or PAPI has it. */
static SLOW_PATH int check_set(void)
{
    if (!thread_line()->cursor)
        return PAPI_EMISC;
    return high_level_has_set() ? PAPI_OK : PAPI_ENOEVST;
}

static SLOW_PATH int end_slowly(const char *name)
{
    long long values[RDPMC_GROUP_MAX];
    const int code = check_set();

    return code == PAPI_OK
               ? close_region(name, PAPI_read(thread_line()->region_set, values), values)
               : code;
}

static __attribute__((noinline)) int end_otherwise(const char *name)
{
    return high_level_state == HIGH_LEVEL_PAPIS ? behind()->hl_region_end(name) : end_slowly(name);
}

int PAPI_hl_region_end(const char *region)
{
    const struct thread_line *line = thread_line();
    long long values[RDPMC_GROUP_MAX];

    return USUALLY(is_hot(line)) ? close_region(region, PAPI_read(line->region_set, values), values)
                                 : end_otherwise(region);
}

int PAPI_hl_read(const char *region)
{
    struct thread_line *line = thread_line();
    long long values[RDPMC_GROUP_MAX];

    if (RARELY(!is_hot(line))) {
        if (high_level_state == HIGH_LEVEL_PAPIS)
            return behind()->hl_read(region);
        if (check_set() != PAPI_OK)
            return check_set();
    }

    const int code = PAPI_read(line->region_set, values);
    if (RARELY(code != PAPI_OK))
        return give_up_reading(code);
    line = thread_line();
    if (RARELY(!is_innermost(line, region)))
        return PAPI_OK; /* as PAPI, it records nothing */

    struct region *record = append(line, "", 0);
    if (RARELY(!record) && !(record = append_in_any_case(line, "")))
        return high_level_fail(PAPI_ENOMEM, "out of memory");
    subtract(record, record->parent, values, line->region_events);
    record->parent->has_readings = true;
    __atomic_store_n(&record->kind, REGION_READING, __ATOMIC_RELEASE);
    return PAPI_OK;
}

int PAPI_hl_stop(void)
{
    return high_level_state == HIGH_LEVEL_PAPIS ? behind()->hl_stop() : high_level_stop();
}

/* PAPI's own Fortran bindings copy the name first, with libc's help. */
static SLOW_PATH int call_with_copy(int (*call)(const char *), const char *name, int length)
{
    return call(fortran_name(name, length).text);
}

void papif_hl_region_begin_(const char *name, int *check, int length)
{
    struct thread_line *line = thread_line();
    struct region *record =
        USUALLY(is_hot(line)) ? append(line, name, fortran_length(name, length)) : NULL;

    *check =
        USUALLY(record) ? open_region(line, record) : call_with_copy(begin_slowly, name, length);
}

void papif_hl_region_end_(const char *name, int *check, int length)
{
    const struct thread_line *line = thread_line();
    long long values[RDPMC_GROUP_MAX];

    if (RARELY(!is_hot(line))) {
        *check = call_with_copy(end_otherwise, name, length);
        return;
    }

    const int code = PAPI_read(line->region_set, values);
    *check = close_region(fortran_name(name, length).text, code, values);
}
