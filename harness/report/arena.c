/* Memory that is freed all at once. Each piece is its own malloc, so that ASan sees overruns. */
#include "arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct allocation {
    struct allocation *older;
    max_align_t bytes[];
};

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    struct allocation *allocation = NULL;

    if (count <= SIZE_MAX / 2 / size)
        allocation = calloc(1, sizeof *allocation + count * size);
    if (!allocation) {
        arena->failed = true;
        return NULL;
    }
    allocation->older = arena->newest;
    arena->newest = allocation;
    return allocation->bytes;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    /* The capacity is implied: an array is full when its count is 0 or a power of two. */
    if (count & (count - 1))
        return items;

    void *larger = arena_allocate(arena, count ? 2 * count : 1, size);
    if (larger && count)
        memcpy(larger, items, count * size);
    return larger;
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char *text;
    const int length = vasprintf(&text, format, arguments);

    if (length < 0) {
        arena->failed = true;
        return "";
    }

    char *copy = arena_allocate(arena, (size_t)length + 1, 1);
    if (copy)
        memcpy(copy, text, (size_t)length + 1);
    free(text);
    return copy ? copy : "";
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *arena_join(struct arena *arena, const char *list, const char *separator,
                       const char *item)
{
    if (!item || !*item)
        return list ? list : "";
    if (!list || !*list)
        return item;
    return arena_printf(arena, "%s%s%s", list, separator, item);
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct allocation *older = arena->newest->older;

        free(arena->newest);
        arena->newest = older;
    }
}
