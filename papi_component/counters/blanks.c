/* The blank pages that closed events leave for inline readers. */
#include "blanks.h"

#include <stdlib.h>
#include <sys/mman.h>

struct rdpmc_blank {
    papi_rdpmc_page_t *page;
    struct rdpmc_page_key key;
    struct rdpmc_blank *next;
};

static bool map_blank(papi_rdpmc_page_t *page)
{
    return mmap(page, RDPMC_PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0) == page;
}

void rdpmc_blanks_leave(struct rdpmc_blank **blanks, struct rdpmc_counter *counter,
                        const struct rdpmc_page_key *key)
{
    /* A bare counter's readers point into the counter itself. */
    if (counter->page != counter->mapping || !map_blank(counter->mapping))
        return;

    struct rdpmc_blank *blank = malloc(sizeof *blank);
    if (blank) {
        *blank = (struct rdpmc_blank){counter->mapping, *key, *blanks};
        *blanks = blank;
    }
    counter->mapping = NULL;
}

static bool is_same(const struct rdpmc_page_key *a, const struct rdpmc_page_key *b)
{
    return a->thread == b->thread && rdpmc_event_equals(&a->event, &b->event);
}

void rdpmc_blanks_reuse(struct rdpmc_blank **blanks, struct rdpmc_counter *counter,
                        const struct rdpmc_page_key *key)
{
    while (*blanks && !is_same(&(*blanks)->key, key))
        blanks = &(*blanks)->next;

    struct rdpmc_blank *blank = *blanks;
    if (!blank)
        return;
    if (mmap(blank->page, RDPMC_PAGE_BYTES, PROT_READ, MAP_SHARED | MAP_FIXED, counter->fd, 0) !=
        blank->page) {
        map_blank(blank->page); /* a failed MAP_FIXED may leave a hole */
        return;
    }
    munmap(counter->mapping, RDPMC_PAGE_BYTES);
    counter->page = counter->mapping = blank->page;
    *blanks = blank->next;
    free(blank);
}

void rdpmc_blanks_free(struct rdpmc_blank **blanks)
{
    while (*blanks) {
        struct rdpmc_blank *blank = *blanks;

        *blanks = blank->next;
        munmap(blank->page, RDPMC_PAGE_BYTES);
        free(blank);
    }
}
