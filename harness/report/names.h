/* A set of names that remembers their order, and finds a name's place by hashing. */
#ifndef REPORT_NAMES_H
#define REPORT_NAMES_H

#include <jansson.h>
#include <stdint.h>

#include "arena.h"

#define NAME_ABSENT SIZE_MAX

/* Starts zeroed. */
struct names {
    const char **items;
    size_t count;
    json_t *places;
};

/* The name's place, new or old; NAME_ABSENT if the arena failed. The name is not copied. */
size_t names_add(struct names *names, struct arena *arena, const char *name);

size_t names_find(const struct names *names, const char *name);

/* "a, b, c and 4 more", with at most `most` of them. */
const char *names_list(const struct names *names, struct arena *arena, size_t most);

void names_free(struct names *names);

#endif
