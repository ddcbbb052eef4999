/* Watches the perf_event descriptors that a library opened, through their user pages. */
#include "user_pages.h"

#include "machine/library_path.h"

#include <dirent.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES_MAX 16

static const volatile struct perf_event_mmap_page *pages[PAGES_MAX];
static uint32_t page_count;

uint32_t user_pages_attach(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    const struct dirent *entry;

    while (descriptors && page_count < PAGES_MAX && (entry = readdir(descriptors))) {
        char target[128] = "";

        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) < 0 ||
            !strstr(target, "[perf_event]"))
            continue;
        pages[page_count] =
            mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, (int)strtol(entry->d_name, NULL, 10), 0);
        page_count += pages[page_count] != MAP_FAILED;
    }
    if (descriptors)
        closedir(descriptors);

    /* In drop-in mode PAPI's own events stay disabled, and the front reports a loss by itself. */
    const uint32_t count = page_count;
    if (getenv(DROP_IN_VARIABLE))
        user_pages_detach();
    return count;
}

void user_pages_detach(void)
{
    while (page_count)
        munmap((void *)pages[--page_count], PAGE_BYTES);
}

uint32_t user_pages_changes(void)
{
    uint32_t sum = 0;

    for (uint32_t i = 0; i < page_count; i++)
        sum += pages[i]->lock;
    return sum;
}

static bool has_always_counted(const volatile struct perf_event_mmap_page *page)
{
    uint32_t lock;
    bool counted;

    do {
        lock = page->lock;
        counted =
            page->time_enabled == page->time_running && (page->index || !page->cap_user_rdpmc);
    } while (page->lock != lock);
    return counted;
}

enum verdict user_pages_judge(enum verdict verdict)
{
    for (uint32_t i = 0; i < page_count; i++) {
        if (!has_always_counted(pages[i]))
            return VERDICT_LOST;
    }
    return verdict;
}
