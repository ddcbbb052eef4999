/* Puts a line at a known level of the cache, and measures one load of it. */
#include "timing/latency.h"

#include <errno.h>

#include "timing/pages.h"
#include "timing/prng.h"
#include "timing/tsc.h"

#define USUAL_L1_BYTES 32768
#define L1_BYTES_MAX (128 * 1024)
#define PILOT_TRIALS 512
#define PILOT_BIN_WIDTH 32
/* The flushed-line study times one known hit and one known miss for this many trials. */
#define TRIALS_PER_CALIBRATION 8
#define CALIBRATIONS_MIN 2000
#define CONFUSION_MAX 0.05
#define DISTURBANCES_MAX 1000

/* The first page holds the lines to time. The others push them out of L1. */
struct stage {
    char *start;
    size_t pages;
    struct prng prng;
};

/* In assembly, because Valgrind and compilers alike must keep a load whose value is unused. */
static inline __attribute__((always_inline)) void load(const char *line)
{
    __asm__ __volatile__("movzbl (%0), %%eax" : : "r"(line) : "rax", "memory");
}

static size_t l1_pages(const struct caches *caches)
{
    const uint64_t bytes = caches->l1d.bytes;

    return (bytes >= 2 * PAGE_BYTES && bytes <= L1_BYTES_MAX ? bytes : USUAL_L1_BYTES) / PAGE_BYTES;
}

static int stage_open(struct stage *stage, const struct caches *caches)
{
    /* Twice the L1 defeats pseudo-LRU, and still fits the L2 and the first-level TLB. */
    stage->pages = 1 + 2 * l1_pages(caches);
    stage->start = pages_map_written(stage->pages);
    stage->prng.state = tsc_read();
    return stage->start ? 0 : -ENOMEM;
}

static uint32_t time_load_from(struct stage *stage, enum load_level level)
{
    const size_t offset = (size_t)prng_below(&stage->prng, PAGE_LINES) * LINE_BYTES;
    const char *line = stage->start + offset;
    /* Every level makes the same loads, but only for LOAD_L2 do they fall into the line's set. */
    const char *rivals = stage->start + (level == LOAD_L2 ? offset : offset ^ (PAGE_BYTES / 2));

    load(line);
    __asm__ __volatile__("lfence" : : : "memory");
    for (int pass = 0; pass < 2; pass++)
        for (size_t page = 1; page < stage->pages; page++)
            load(rivals + page * PAGE_BYTES);
    if (level == LOAD_MEMORY)
        __asm__ __volatile__("lfence; clflush (%0)" : : "r"(line) : "memory");
    __asm__ __volatile__("mfence" : : : "memory");
    return tsc_time_load(line);
}

/* The narrowest bins that reach half as far again as the median load from memory. */
static uint32_t choose_bin_width(struct stage *stage)
{
    struct histogram pilot = {.bin_width = PILOT_BIN_WIDTH};

    for (uint32_t i = 0; i < PILOT_TRIALS; i++)
        histogram_add(&pilot, time_load_from(stage, LOAD_MEMORY));
    return (histogram_median_bin(&pilot) + 1) * PILOT_BIN_WIDTH * 3 / 2 / HISTOGRAM_BINS + 1;
}

int latency_single_loads(const struct caches *caches, uint32_t trials,
                         struct histogram by_level[LOAD_LEVELS])
{
    struct stage stage;

    if (trials == 0)
        return -EINVAL;
    if (stage_open(&stage, caches) < 0)
        return -ENOMEM;

    const uint32_t bin_width = choose_bin_width(&stage);
    for (uint32_t level = 0; level < LOAD_LEVELS; level++)
        by_level[level] = (struct histogram){.bin_width = bin_width};
    for (uint32_t trial = 0; trial < trials; trial++) {
        uint32_t order[LOAD_LEVELS];

        prng_shuffle(&stage.prng, order, LOAD_LEVELS);
        for (uint32_t i = 0; i < LOAD_LEVELS; i++)
            histogram_add(&by_level[order[i]], time_load_from(&stage, order[i]));
    }
    pages_unmap(stage.start, stage.pages);
    return 0;
}

/* ---- The flushed line ------------------------------------------------------------------------ */

/* Two arrays of the L1's size. A trial takes a line of the first page and of the last. */
struct arrays {
    char *unwritten, *written;
    size_t pages;
};

struct line_pair {
    const char *first, *second;
};

static struct line_pair pick_lines(const struct arrays *arrays, bool written, struct prng *prng)
{
    const char *first = (written ? arrays->written : arrays->unwritten) +
                        (size_t)prng_below(prng, PAGE_LINES) * LINE_BYTES;

    return (struct line_pair){first, first + (arrays->pages - 1) * PAGE_BYTES};
}

/* Both lines start in the cache, so that a load which overtakes its flush can hit. */
static inline __attribute__((always_inline)) void flush_both_load_first(struct line_pair lines,
                                                                        bool mfence)
{
    load(lines.first);
    load(lines.second);
    if (mfence)
        __asm__ __volatile__(
            "mfence; clflush (%0); clflush (%1); mfence; lfence; movzbl (%0), %%eax"
            :
            : "r"(lines.first), "r"(lines.second)
            : "rax", "memory");
    else
        __asm__ __volatile__("mfence; clflush (%0); clflush (%1); lfence; movzbl (%0), %%eax"
                             :
                             : "r"(lines.first), "r"(lines.second)
                             : "rax", "memory");
}

static int flushed_by_clock(const struct caches *caches, const struct arrays *arrays,
                            uint32_t trials, struct flushed_case *cases)
{
    struct stage stage;

    if (stage_open(&stage, caches) < 0)
        return -ENOMEM;

    /* A hit may come from L2: AMD's L1 holds a line under one virtual address at a time. */
    struct histogram hits = {.bin_width = choose_bin_width(&stage)}, misses = hits;
    for (uint32_t i = 0; i < FLUSHED_CASES; i++)
        cases[i].histogram.bin_width = hits.bin_width;
    for (uint32_t trial = 0; trial < trials || trial < CALIBRATIONS_MIN; trial++) {
        if (trial < CALIBRATIONS_MIN || trial % TRIALS_PER_CALIBRATION == 0) {
            histogram_add(&hits, time_load_from(&stage, LOAD_L2));
            histogram_add(&misses, time_load_from(&stage, LOAD_MEMORY));
        }
        for (uint32_t i = 0; i < FLUSHED_CASES && trial < trials; i++) {
            const struct line_pair lines = pick_lines(arrays, cases[i].written, &stage.prng);

            flush_both_load_first(lines, cases[i].mfence);
            histogram_add(&cases[i].histogram, tsc_time_load(lines.second));
        }
    }
    pages_unmap(stage.start, stage.pages);

    /* Half way, not the threshold that suits these samples best: that one hugs the fastest miss,
     * and memory answers sooner for some pages than for others. */
    const uint32_t threshold =
        (histogram_median_bin(&hits) + histogram_median_bin(&misses) + 1) / 2;
    const uint64_t each = histogram_count_from(&hits, 0);
    const uint64_t mistaken =
        histogram_count_from(&hits, threshold) + each - histogram_count_from(&misses, threshold);
    if ((double)mistaken > CONFUSION_MAX * 2 * (double)each)
        return -EAGAIN;
    for (uint32_t i = 0; i < FLUSHED_CASES; i++)
        cases[i].misses = histogram_count_from(&cases[i].histogram, threshold);
    return 0;
}

static int count_second_load(papi_rdpmc_reader_t *reader, struct line_pair lines, bool mfence,
                             struct histogram *histogram)
{
    for (uint32_t attempt = 0; attempt < DISTURBANCES_MAX; attempt++) {
        papi_rdpmc_window_t window;
        long long count;

        const int status = papi_rdpmc_arm(reader, &window);
        if (status != PAPI_OK)
            return status == PAPI_EINVAL ? -EINVAL : -EBUSY;
        flush_both_load_first(lines, mfence);
        papi_rdpmc_begin(&window);
        load(lines.second);
        papi_rdpmc_end(&window);
        if (papi_rdpmc_check(reader, &window, &count) == PAPI_OK) {
            histogram_add(histogram, (uint64_t)count);
            return 0;
        }
    }
    return -EBUSY;
}

static int flushed_by_counter(papi_rdpmc_reader_t *reader, const struct arrays *arrays,
                              uint32_t trials, struct flushed_case *cases)
{
    struct prng prng = {tsc_read()};

    for (uint32_t trial = 0; trial < trials; trial++) {
        for (uint32_t i = 0; i < FLUSHED_CASES; i++) {
            const struct line_pair lines = pick_lines(arrays, cases[i].written, &prng);
            const int error =
                count_second_load(reader, lines, cases[i].mfence, &cases[i].histogram);

            if (error)
                return error;
        }
    }
    for (uint32_t i = 0; i < FLUSHED_CASES; i++)
        cases[i].misses = histogram_count_from(&cases[i].histogram, 1);
    return 0;
}

int latency_flushed_line(const struct caches *caches, papi_rdpmc_reader_t *reader, uint32_t trials,
                         struct flushed_case cases[FLUSHED_CASES])
{
    struct arrays arrays = {.pages = l1_pages(caches)};
    int error = -ENOMEM;

    if (trials == 0)
        return -EINVAL;
    for (uint32_t i = 0; i < FLUSHED_CASES; i++)
        cases[i] = (struct flushed_case){
            .written = i / 2, .mfence = i % 2, .histogram.bin_width = 1, .trials = trials};
    arrays.unwritten = pages_map_unwritten(arrays.pages);
    arrays.written = pages_map_written(arrays.pages);
    if (arrays.unwritten && arrays.written)
        error = reader ? flushed_by_counter(reader, &arrays, trials, cases)
                       : flushed_by_clock(caches, &arrays, trials, cases);
    pages_unmap(arrays.unwritten, arrays.pages);
    pages_unmap(arrays.written, arrays.pages);
    return error;
}
