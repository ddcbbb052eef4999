/* PAPI's high-level regions. A begin does its bookkeeping before it reads the counters, and an end
 * after. PAPI still chooses the events, starts them and writes the output. */
#include "behind.h"
#include "high_level.h"
#include "notice.h"

#include <string.h>

/* With less room than this, the log grows when the outermost region ends, and not inside one. */
#define SPARE_BYTES (16 << 10)

/* PAPI's own end finds the same fault, or no such region, and shuts the high-level API down. */
static SLOW_PATH int give_up(const char *name, int code, const char *cause)
{
    struct thread_line *line = thread_line();

    if (high_level_is_active())
        notice("PAPI's high-level regions stop, and write no output: %s", cause);
    line->cursor = line->limit = NULL;
    line->innermost = NULL;
    line->leaves_regions_to_papi = true;

    const int papis_code = plain_PAPI_hl_region_end(name);
    return code == PAPI_OK ? papis_code : code;
}

static SLOW_PATH int give_up_reading(const char *name, int code)
{
    return give_up(name, code, code == PAPI_ECLOST ? RDPMC_LOST_COUNTER : "PAPI_read failed");
}

/* The name ends at a null byte or after `most` bytes. NULL if the block has no room for it. */
PAPI_RDPMC_INLINE struct region *append(struct thread_line *line, const char *name, size_t most)
{
    struct region *region = (struct region *)line->cursor;
    char *end = region_name(region, line->region_events);

    do {
        if (RARELY(end >= line->limit))
            return NULL;
    } while ((*end++ = (char)(most-- ? *name++ : 0)));
    region->bytes = (uint32_t)(end - line->cursor + LINE_BYTES - 1) & -LINE_BYTES;
    region->parent = line->innermost;
    line->cursor += region->bytes;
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
static SLOW_PATH int read_again(struct region *region, int code)
{
    const struct thread_line *line = thread_line();

    if (code == PAPI_ECLOST && !region->parent && PAPI_reset(line->region_set) == PAPI_OK)
        code = PAPI_read(line->region_set, region->values);
    return code == PAPI_OK ? code : give_up_reading(region_name(region, line->region_events), code);
}

PAPI_RDPMC_INLINE int open_region(struct thread_line *line, struct region *region)
{
    line->innermost = region;
    region->cycles = __builtin_ia32_rdtsc();
    __atomic_store_n(&region->kind, REGION_OPEN, __ATOMIC_RELEASE);

    const int code = PAPI_read(line->region_set, region->values);
    return USUALLY(code == PAPI_OK) ? code : read_again(region, code);
}

static SLOW_PATH int begin_slowly(const char *name)
{
    if (thread_line()->leaves_regions_to_papi)
        return plain_PAPI_hl_region_begin(name);

    const int code = high_level_start(name);
    struct thread_line *line = thread_line();
    if (code != PAPI_OK || line->leaves_regions_to_papi)
        return code;

    struct region *region = append_in_any_case(line, name);
    return region ? open_region(line, region) : give_up(name, PAPI_ENOMEM, "out of memory");
}

PAPI_RDPMC_INLINE struct region *append_if_hot(struct thread_line *line, const char *name,
                                               size_t most)
{
    return USUALLY(line->cursor && hot_set_running(line->region_set)) ? append(line, name, most)
                                                                      : NULL;
}

int PAPI_hl_region_begin(const char *region)
{
    struct thread_line *line = thread_line();
    struct region *record = append_if_hot(line, region, SIZE_MAX);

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
        return give_up_reading(name, code);
    if (RARELY(!is_innermost(line, name) || !high_level_is_active()))
        return give_up(name, PAPI_OK, "a region ended that is not the innermost open one");
    subtract(region, region, values, line->region_events);
    __atomic_store_n(&region->kind, REGION_CLOSED, __ATOMIC_RELEASE);
    line->innermost = region->parent;
    if (RARELY(line->limit - line->cursor < SPARE_BYTES) && !line->innermost)
        region_log_grow(high_level_log(), line, 0);
    return PAPI_OK;
}

int PAPI_hl_region_end(const char *region)
{
    const struct thread_line *line = thread_line();
    long long values[RDPMC_GROUP_MAX];

    return USUALLY(line->cursor) ? close_region(region, PAPI_read(line->region_set, values), values)
                                 : plain_PAPI_hl_region_end(region);
}

int PAPI_hl_read(const char *region)
{
    struct thread_line *line = thread_line();
    long long values[RDPMC_GROUP_MAX];

    if (RARELY(!line->cursor))
        return plain_PAPI_hl_read(region);

    const int code = PAPI_read(line->region_set, values);
    if (RARELY(code != PAPI_OK))
        return give_up_reading(region, code);
    line = thread_line();
    if (RARELY(!is_innermost(line, region)))
        return plain_PAPI_hl_read(region); /* it warns, and records nothing */

    struct region *record = append(line, "", 0);
    if (RARELY(!record) && !(record = append_in_any_case(line, "")))
        return give_up(region, PAPI_ENOMEM, "out of memory");
    subtract(record, record->parent, values, line->region_events);
    __atomic_store_n(&record->kind, REGION_READING, __ATOMIC_RELEASE);
    return PAPI_OK;
}

/* PAPI's Fortran bindings copy the name first, with libc's help. Rules.fastpath renames these two.
 */
typedef void fortran_call(const char *name, int *check, int length);
PAPI_RDPMC_API fortran_call papif_hl_region_begin_, papif_hl_region_end_;
fortran_call plain_papif_hl_region_begin_, plain_papif_hl_region_end_;

/* As they take it: cut to PAPI's limit, and without its padding. */
PAPI_RDPMC_INLINE size_t fortran_length(const char *name, int length)
{
    size_t kept = length < PAPI_MAX_STR_LEN ? (size_t)length : PAPI_MAX_STR_LEN;

    while (kept && name[kept - 1] == ' ')
        kept--;
    return kept - (kept == PAPI_MAX_STR_LEN);
}

void papif_hl_region_begin_(const char *name, int *check, int length)
{
    struct thread_line *line = thread_line();
    struct region *record = append_if_hot(line, name, fortran_length(name, length));

    if (USUALLY(record))
        *check = open_region(line, record);
    else
        plain_papif_hl_region_begin_(name, check, length);
}

void papif_hl_region_end_(const char *name, int *check, int length)
{
    const struct thread_line *line = thread_line();
    long long values[RDPMC_GROUP_MAX];
    char text[PAPI_MAX_STR_LEN];

    if (RARELY(!line->cursor)) {
        plain_papif_hl_region_end_(name, check, length);
        return;
    }

    const int code = PAPI_read(line->region_set, values);
    const size_t kept = fortran_length(name, length);
    for (size_t i = 0; i < kept; i++)
        text[i] = name[i];
    text[kept] = '\0';
    *check = close_region(text, code, values);
}
