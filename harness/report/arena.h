/* Memory that is freed all at once. A failed allocation is remembered, so that code which builds
 * something in an arena checks once, at the end. */
#ifndef REPORT_ARENA_H
#define REPORT_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct allocation *newest;
    bool failed;
};

/* Zeroed, or NULL. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);

/* Room for one more item in an array that only this function has grown: the array, or NULL. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Never NULL: a failure gives "". */
const char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));

/* `list`, `separator` and `item`; just one of them if the other is empty or NULL. */
const char *arena_join(struct arena *arena, const char *list, const char *separator,
                       const char *item) __attribute__((returns_nonnull));

void arena_free(struct arena *arena);

#endif
