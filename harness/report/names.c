/* A set of names that remembers their order. A Jansson object is its hash table. */
#include "names.h"

size_t names_find(const struct names *names, const char *name)
{
    const json_t *place = json_object_get(names->places, name);

    return place ? (size_t)json_integer_value(place) : NAME_ABSENT;
}

size_t names_add(struct names *names, struct arena *arena, const char *name)
{
    const size_t known = names_find(names, name);

    if (known != NAME_ABSENT)
        return known;
    if (!names->places)
        names->places = json_object();

    const char **items = arena_grow(arena, names->items, names->count, sizeof *items);
    if (!items || json_object_set_new_nocheck(names->places, name,
                                              json_integer((json_int_t)names->count)) != 0) {
        arena->failed = true;
        return NAME_ABSENT;
    }
    items[names->count] = name;
    names->items = items;
    return names->count++;
}

const char *names_list(const struct names *names, struct arena *arena, size_t most)
{
    const char *list = "";

    for (size_t i = 0; i < names->count && i < most; i++)
        list = arena_join(arena, list, i + 1 == names->count ? " and " : ", ", names->items[i]);
    if (names->count > most)
        return arena_printf(arena, "%s and %zu more", list, names->count - most);
    return list;
}

void names_free(struct names *names)
{
    json_decref(names->places);
}
