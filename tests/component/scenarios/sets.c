/* The life of event sets: counting, changing, sharing a thread, and giving everything back. */
#include "scenario.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void start_read_reset_accum_stop(void)
{
    const int set = SET_OF(FOUR_EVENTS);
    long long read[4], after_reset[4], sums[4] = {0}, stopped[4], later[4];

    work(ROUNDS);
    OK(PAPI_start(set));
    work(ROUNDS);
    OK(PAPI_read(set, read));
    OK(PAPI_reset(set));
    work(2 * ROUNDS);
    OK(PAPI_read(set, after_reset));
    OK(PAPI_accum(set, sums));
    work(ROUNDS);
    OK(PAPI_accum(set, sums));
    work(4 * ROUNDS);
    OK(PAPI_stop(set, stopped));
    work(ROUNDS);
    OK(PAPI_read(set, later));
    for (int i = 0; i < 4; i++) {
        ABOUT(read[i], ROUNDS * four_per_round[i]);
        ABOUT(after_reset[i], 2 * ROUNDS * four_per_round[i]);
        ABOUT(sums[i], 3 * ROUNDS * four_per_round[i]);
        ABOUT(stopped[i], 4 * ROUNDS * four_per_round[i]);
        EQUAL(later[i], stopped[i]);
    }
    expect_counts(set, four_per_round);
}

static void spellings(void)
{
    static const char *const names[] = {
        "loads",
        "MEM_UOPS_RETIRED:ALL_LOADS",
        "MEM_UOPS_RETIRED.ALL_LOADS",
        "bdw::MEM_UOPS_RETIRED:ALL_LOADS:u",
        "r81d0:u",
        "cpu/event=0xd0,umask=0x81/u",
        "L1-dcache-loads",
        "D0.81",
        "0x4181D0",
    };

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        const int set = SET_OF(names[i]);
        char name[PAPI_MAX_STR_LEN];
        int code, one = 1;

        COUNTS(set, WORK_LOADS);
        OK(PAPI_list_events(set, &code, &one));
        OK(PAPI_event_code_to_name(code, name));
        HOLDS(!strncmp(name, "rdpmc:::", 8) && !strcasecmp(name + 8, names[i]));
        OK(PAPI_remove_named_event(set, strcmp(names[i], "loads") ? name : "rdpmc:::loads"));
        destroy(set);
    }
}

static void codes_alone(void)
{
    const int set = SET_OF("r81d0", "D0.82", "INSTRUCTIONS");

    FAILS(add(set, "BR_INST_RETIRED:ALL_BRANCHES"), PAPI_ENOEVNT, "no such event");
    COUNTS(set, WORK_LOADS, WORK_STORES, WORK_INSTRUCTIONS);
}

/* Takes out two events, in every order, and puts the first of them back. */
static void remove_and_add(void)
{
    static const char *const names[] = {FOUR_EVENTS};

    for (int pick = 0; pick < 4 * 3; pick++) {
        const int set = SET_OF(FOUR_EVENTS);
        const int first = pick / 3, second = (first + 1 + pick % 3) % 4;
        long long per_round[4];
        int codes[4], count = 4, kept = 0;

        OK(PAPI_list_events(set, codes, &count));
        OK(PAPI_remove_event(set, codes[first]));
        for (int i = 0; i < 4; i++) {
            if (i != first)
                per_round[kept++] = four_per_round[i];
        }
        expect_counts(set, per_round);

        OK(PAPI_remove_event(set, codes[second]));
        OK(add(set, names[first]));
        kept = 0;
        for (int i = 0; i < 4; i++) {
            if (i != first && i != second)
                per_round[kept++] = four_per_round[i];
        }
        per_round[kept] = four_per_round[first];
        expect_counts(set, per_round);
        destroy(set);
    }
}

static void failed_add(void)
{
    const int set = SET_OF("LOADS", "STORES", "BRANCHES");

    FAILS(add(set, "L1D_LAOD_MISS"), PAPI_ENOEVNT, "did you mean L1D_LOAD_MISS?");
    FAILS(add(set, "cpu/event=0x1d1/"), PAPI_EINVAL, "only 8 bits");
    OK(add(set, "r81d0"));
    FAILS(add(set, "L1D_LOAD_HIT"), PAPI_ECNFLCT, "do not fit");
    COUNTS(set, WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_LOADS);
}

static void several_sets(void)
{
    const int full = SET_OF("LOADS", "STORES", "BRANCHES", "r81d0");
    long long counts[4];

    OK(PAPI_start(full));

    const int other = SET_OF("STORES", "BRANCHES");
    EQUAL(PAPI_start(other), PAPI_EISRUN);
    OK(PAPI_reset(full));
    work(ROUNDS);
    OK(PAPI_stop(full, counts));
    ABOUT(counts[1], ROUNDS * WORK_STORES);
    for (int turn = 0; turn < 2; turn++) {
        COUNTS(other, WORK_STORES, WORK_BRANCHES);
        COUNTS(full, WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_LOADS);
    }
}

static void expect_inline_count(papi_rdpmc_reader_t *reader, long long per_round)
{
    papi_rdpmc_window_t window;
    long long count = 0;
    int status = PAPI_RDPMC_DISTURBED;

    for (int tries = 0; tries < 100 && status == PAPI_RDPMC_DISTURBED; tries++) {
        OK(papi_rdpmc_arm(reader, &window));
        papi_rdpmc_begin(&window);
        work(ROUNDS);
        papi_rdpmc_end(&window);
        status = papi_rdpmc_check(reader, &window, &count);
    }
    OK(status);
    EQUAL(count, ROUNDS * per_round);
}

static void closed_twice(void)
{
    const int set = SET_OF("LOADS", "STORES", "BRANCHES");
    papi_rdpmc_reader_t reader;
    papi_rdpmc_group_t group;
    long long counts[2];

    OK(PAPI_start(set));
    OK(papi_rdpmc_bind(set, &reader));
    OK(papi_rdpmc_group_arm(&reader, &group, 2));
    papi_rdpmc_group_begin(&group, 2, PAPI_RDPMC_FENCE_LFENCE);
    for (long long lap = 1; lap <= 2; lap++) {
        work(ROUNDS);
        papi_rdpmc_group_end(&group, 2, PAPI_RDPMC_FENCE_LFENCE);
        OK(papi_rdpmc_group_check(&reader, &group, 2, counts));
        ABOUT(counts[0], lap * ROUNDS * WORK_LOADS);
        ABOUT(counts[1], lap * ROUNDS * WORK_STORES);
    }
}

static void reader_follows_its_set(void)
{
    const int set = SET_OF("LOADS", "STORES"), other = SET_OF("BRANCHES");
    papi_rdpmc_reader_t reader;
    papi_rdpmc_window_t window;
    long long totals[2];

    FAILS(papi_rdpmc_bind(set, &reader), PAPI_ENOTRUN, "PAPI_start");
    EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_EINVAL);
    OK(PAPI_start(set));
    OK(papi_rdpmc_bind(set, &reader));
    expect_inline_count(&reader, WORK_LOADS);

    OK(PAPI_stop(set, NULL));
    EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_ECLOST);
    COUNTS(other, WORK_BRANCHES);
    OK(PAPI_start(set));
    expect_inline_count(&reader, WORK_LOADS);

    OK(PAPI_stop(set, NULL));
    OK(PAPI_remove_named_event(set, "rdpmc:::LOADS"));
    OK(PAPI_start(set));
    EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_ECLOST);
    EQUAL(papi_rdpmc_read(&reader, totals), PAPI_ECLOST);
    OK(papi_rdpmc_bind(set, &reader));
    expect_inline_count(&reader, WORK_STORES);
}

static void bind_refusals(void)
{
    const int five = SET_OF(FOUR_EVENTS, "L1D_LOAD_MISS");
    papi_rdpmc_reader_t reader;
    int foreign = PAPI_NULL;

    FAILS(papi_rdpmc_bind(1234, &reader), PAPI_ENOEVST, "does not exist");
    FAILS(papi_rdpmc_bind(five, NULL), PAPI_EINVAL, "NULL");
    OK(PAPI_create_eventset(&foreign));
    FAILS(papi_rdpmc_bind(foreign, &reader), PAPI_ECMP, "no rdpmc::: events");
    OK(PAPI_start(five));
    FAILS(papi_rdpmc_bind(five, &reader), PAPI_ECOUNT, "at most 4");
}

static int open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    HOLDS(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static bool is_mapped(const papi_rdpmc_page_t *page)
{
    return msync((void *)page, 1, MS_ASYNC) == 0;
}

/* perf's pages are shared mappings, and nothing else here is. */
static int shared_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[1024];
    int count = 0;

    HOLDS(maps);
    while (fgets(line, sizeof line, maps))
        count += strstr(line, " r--s ") != NULL;
    fclose(maps);
    return count;
}

static void nothing_leaks(void)
{
    const int descriptors = open_descriptors(), mappings = shared_mappings();
    papi_rdpmc_reader_t before, after;

    for (int life = 0; life < 4; life++) {
        const int set = SET_OF("LOADS", "STORES", "BRANCHES", "L1D_LOAD_HIT");

        EQUAL(open_descriptors(), descriptors + 4);
        EQUAL(shared_mappings(), mappings + 4);
        OK(PAPI_start(set));
        OK(papi_rdpmc_bind(set, &before));
        OK(PAPI_stop(set, NULL));
        EQUAL(add(set, "L1D_LOAD_MISS"), PAPI_ECNFLCT);
        OK(PAPI_start(set));
        OK(papi_rdpmc_bind(set, &after));
        HOLDS(is_mapped(before.page[0]));
        if (life % 2) {
            PAPI_shutdown();
        } else {
            OK(PAPI_stop(set, NULL));
            destroy(set);
        }
        for (int i = 0; i < 4; i++)
            HOLDS(!is_mapped(before.page[i]) && !is_mapped(after.page[i]));
        init_papi();
        EQUAL(open_descriptors(), descriptors);
        EQUAL(shared_mappings(), mappings);
    }
}

static long long mapped_pages(void)
{
    FILE *file = fopen("/proc/self/maps", "re");
    char line[1024], *end;
    long long pages = 0;

    HOLDS(file);
    while (fgets(line, sizeof line, file)) {
        const long long start = strtoll(line, &end, 16);

        /* Not what Valgrind maps for itself, which can be written. */
        if (strstr(line, " r--"))
            pages += (strtoll(end + 1, NULL, 16) - start) / 4096;
    }
    fclose(file);
    return pages;
}

/* A reader that is never bound again stays right or stale, however often its set changes. */
static void rebinding(void)
{
    const int set = SET_OF("LOADS");
    papi_rdpmc_reader_t first, latest;
    papi_rdpmc_window_t window;
    long long pages = 0;

    for (int round = 0; round < 40; round++) {
        const bool loads = round % 2 == 0;

        OK(PAPI_start(set));
        OK(papi_rdpmc_bind(set, round ? &latest : &first));
        if (loads)
            expect_inline_count(&first, WORK_LOADS);
        else
            EQUAL(papi_rdpmc_arm(&first, &window), PAPI_ECLOST);
        OK(PAPI_stop(set, NULL));
        OK(PAPI_remove_named_event(set, loads ? "rdpmc:::LOADS" : "rdpmc:::STORES"));
        OK(add(set, loads ? "STORES" : "LOADS"));
        pages = round == 1 ? mapped_pages() : pages;
    }
    EQUAL(mapped_pages(), pages);
}

static void init_after_shutdown(void)
{
    COUNTS(SET_OF("r82d0"), WORK_STORES);
    OK(PAPI_start(SET_OF("LOADS")));
    PAPI_shutdown();
    init_papi();
    COUNTS(SET_OF("BR_INST_RETIRED:ALL_BRANCHES", "LOADS"), WORK_BRANCHES, WORK_LOADS);
}

/* On a real CPU speculation may add to both. */
static void updates(void)
{
    const int set = SET_OF("LOADS", "STORES");
    long long counts[2], rounds = ROUNDS;

    OK(PAPI_start(set));
    __asm__ __volatile__("1: add %%eax, %1; dec %0; jnz 1b"
                         : "+r"(rounds), "+m"(work_cell)
                         :
                         : "cc");
    OK(PAPI_stop(set, counts));
    BETWEEN(counts[0], ROUNDS, ROUNDS * 5 / 4);
    BETWEEN(counts[1], ROUNDS, ROUNDS * 5 / 4);
}

const struct scenario set_scenarios[] = {
    {"updates", updates},
    {"counts", start_read_reset_accum_stop},
    {"spellings", spellings},
    {"codes-alone", codes_alone},
    {"remove-and-add", remove_and_add},
    {"failed-add", failed_add},
    {"several-sets", several_sets},
    {"reader-follows-its-set", reader_follows_its_set},
    {"closed-twice", closed_twice},
    {"bind-refusals", bind_refusals},
    {"rebinding", rebinding},
    {"nothing-leaks", nothing_leaks},
    {"init-after-shutdown", init_after_shutdown},
    {NULL, NULL},
};
