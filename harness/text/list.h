/* A GArray that knows the type of its items, so that the compiler checks each use. A list starts
 * zeroed, and adding to it may move its items. */
#ifndef LIST_H
#define LIST_H

#include <glib.h>
#include <stdbool.h>

/* `item` is there for its type only. */
#define LIST(type)                                                                                 \
    union {                                                                                        \
        GArray *array;                                                                             \
        __typeof__(type) *item;                                                                    \
    }

#define list_count(list) array_count((list).array)
#define list_items(list) ((__typeof__((list).item))array_items((list).array))

/* Takes a value or an initialiser in braces, and yields the new item's address. */
#define list_add(list, ...)                                                                        \
    ({                                                                                             \
        __typeof__(*(list).item) added = __VA_ARGS__;                                              \
        (__typeof__((list).item))array_append(&(list).array, &added, sizeof(__typeof__(added)));   \
    })

/* `name` points to each item in turn. */
#define LIST_FOR_EACH(name, list)                                                                  \
    for (__typeof__(*(list).item) *(name) = list_items(list);                                      \
         (name) && (name) < list_items(list) + list_count(list); (name)++)

#define list_free(list) array_free(&(list).array)

/* For a local list that is freed at the end of its scope. */
#define LIST_AUTO __attribute__((cleanup(array_free)))

static inline size_t array_count(const GArray *array)
{
    return array ? array->len : 0;
}

static inline void *array_items(const GArray *array)
{
    return array ? array->data : NULL;
}

static inline void *array_append(GArray **array, const void *item, size_t size)
{
    if (!*array)
        *array = g_array_new(false, true, (guint)size);
    g_array_append_vals(*array, item, 1);
    return (*array)->data + ((*array)->len - 1) * size;
}

static inline void array_free(void *list)
{
    g_clear_pointer((GArray **)list, g_array_unref);
}

#endif
