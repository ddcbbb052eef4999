/* Source lines and functions come from binutils' addr2line, which runs once for each file. */
#include "site_names.h"

#include "machine/capture.h"

#include <inttypes.h>
#include <stdlib.h>

struct source_place {
    const char *function, *file; /* either may be NULL */
    uint32_t line;
};

/* The innermost first; an inlined function adds one. */
typedef LIST(struct source_place) source_places;

struct located_site {
    struct audit_site site;
    source_places places;
};

typedef LIST(struct located_site) located_sites;

const char *object_path(object_files objects, uint64_t number)
{
    LIST_FOR_EACH (object, objects) {
        if (object->number == number)
            return object->path;
    }
    return NULL;
}

static struct source_place parse_place(const char *function, const char *location)
{
    const char *colon = strrchr(location, ':');
    const uint32_t line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;

    return (struct source_place){
        strcmp(function, "??") ? text_keep(function) : NULL,
        line ? text_printf("%.*s", (int)(colon - location), location) : NULL, line};
}

/* For each address it prints that, and then two lines a place. */
static void locate_in(const struct object_file *object, located_sites sites)
{
    const char *const argv[] = {"addr2line", "-afiC", "-e", object->path, NULL};
    g_autoptr(GString) addresses = g_string_new("");
    struct rdpmc_error ignored;
    struct capture capture;

    LIST_FOR_EACH (located, sites) {
        if (located->site.object == object->number)
            g_string_append_printf(addresses, "%" PRIx64 "\n", located->site.address);
    }
    if (!addresses->len || capture_run(&capture, argv, NULL, addresses->str, &ignored))
        return;

    g_auto(GStrv) lines = g_strsplit(capture.output, "\n", 0);
    char **line = lines;
    LIST_FOR_EACH (located, sites) {
        if (located->site.object != object->number || !*line)
            continue;
        for (line++; line[0] && line[1] && !g_str_has_prefix(line[0], "0x"); line += 2)
            list_add(located->places, parse_place(line[0], line[1]));
    }
}

static struct source_place place_from_outside(const struct located_site *site, size_t depth)
{
    const size_t count = list_count(site->places);

    return depth < count ? list_items(site->places)[count - 1 - depth] : (struct source_place){0};
}

static const char *by_address(const struct located_site *located, object_files objects,
                              bool in_full)
{
    const char *path = object_path(objects, located->site.object);
    const char *address = text_printf("%#" PRIx64, located->site.address);

    if (!in_full)
        return address;
    return text_join(place_from_outside(located, 0).function, " at ",
                     text_join(path ? basename(path) : NULL, "+", address));
}

/* Of inlined functions, it takes the innermost that holds both calls. */
static void name_pair(struct site_pair *pair, const struct located_site *begin,
                      const struct located_site *end, object_files objects)
{
    const size_t depths = MIN(list_count(begin->places), list_count(end->places));
    struct source_place from = {0}, to = {0};

    for (size_t depth = 0; depth < depths && from.line == to.line && from.file == to.file;
         depth++) {
        from = place_from_outside(begin, depth);
        to = place_from_outside(end, depth);
    }
    if (from.line && to.line) {
        pair->name = text_printf("%s:%u to %s%s%u", basename(from.file), from.line,
                                 from.file == to.file ? "" : basename(to.file),
                                 from.file == to.file ? "" : ":", to.line);
        pair->identity = text_printf("%s:%u %s:%u", from.file, from.line, to.file, to.line);
        return;
    }

    const bool apart = begin->site.object != end->site.object ||
                       place_from_outside(begin, 0).function != place_from_outside(end, 0).function;
    pair->name =
        text_join(by_address(begin, objects, true), " to ", by_address(end, objects, apart));
    pair->identity = text_printf("%" PRIx64 " %s", begin->site.object, pair->name);
}

void sites_name(site_pairs pairs, object_files objects)
{
    located_sites sites LIST_AUTO = {0};

    LIST_FOR_EACH (pair, pairs) {
        list_add(sites, {.site = (*pair)->begin});
        list_add(sites, {.site = (*pair)->end});
    }
    LIST_FOR_EACH (object, objects)
        locate_in(object, sites);
    for (size_t i = 0; i < list_count(pairs); i++)
        name_pair(list_items(pairs)[i], &list_items(sites)[2 * i], &list_items(sites)[2 * i + 1],
                  objects);
    LIST_FOR_EACH (site, sites)
        list_free(site->places);
}
