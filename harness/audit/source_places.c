/* They come from binutils' addr2line, which runs once for each file. */
#include "source_places.h"

#include "machine/capture.h"
#include "miss_table.h"

#include <inttypes.h>
#include <stdlib.h>

struct located_site {
    struct audit_site site;
    source_places places;
};

static guint hash_site(gconstpointer key)
{
    return (guint)((const struct audit_site *)key)->address;
}

static gboolean is_same_site(gconstpointer a, gconstpointer b)
{
    return site_equal(*(const struct audit_site *)a, *(const struct audit_site *)b);
}

static void free_site(gpointer item)
{
    struct located_site *located = item;

    list_free(located->places);
    g_free(located);
}

const char *locator_path(const struct locator *locator, uint64_t object)
{
    LIST_FOR_EACH (file, locator->objects) {
        if (file->number == object)
            return file->path;
    }
    return NULL;
}

void locator_ask(struct locator *locator, struct audit_site site)
{
    if (!locator->sites)
        locator->sites = g_hash_table_new_full(hash_site, is_same_site, free_site, NULL);
    if (g_hash_table_contains(locator->sites, &site))
        return;

    struct located_site *located = g_new0(struct located_site, 1);
    located->site = site;
    g_hash_table_add(locator->sites, located);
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
static void look_up_in(const struct object_file *object, GHashTable *sites)
{
    const char *const argv[] = {"addr2line", "-afiC", "-e", object->path, NULL};
    g_autoptr(GString) addresses = g_string_new("");
    LIST(struct located_site *) asked LIST_AUTO = {0};
    struct rdpmc_error ignored;
    struct capture capture;
    GHashTableIter each;

    g_hash_table_iter_init(&each, sites);
    for (gpointer key; g_hash_table_iter_next(&each, &key, NULL);) {
        struct located_site *located = key;

        if (located->site.object != object->number)
            continue;
        list_add(asked, located);
        g_string_append_printf(addresses, "%" PRIx64 "\n", located->site.address);
    }
    if (!addresses->len || capture_run(&capture, argv, NULL, addresses->str, &ignored))
        return;

    g_auto(GStrv) lines = g_strsplit(capture.output, "\n", 0);
    char **line = lines;
    LIST_FOR_EACH (located, asked) {
        if (!*line)
            break;
        for (line++; line[0] && line[1] && !g_str_has_prefix(line[0], "0x"); line += 2)
            list_add((*located)->places, parse_place(line[0], line[1]));
    }
}

void locator_look_up(struct locator *locator)
{
    LIST_FOR_EACH (object, locator->objects) {
        if (locator->sites)
            look_up_in(object, locator->sites);
    }
}

source_places locator_places(const struct locator *locator, struct audit_site site)
{
    const struct located_site *located =
        locator->sites ? g_hash_table_lookup(locator->sites, &site) : NULL;

    return located ? located->places : (source_places){0};
}

const char *locator_function(const struct locator *locator, struct audit_site site)
{
    const source_places places = locator_places(locator, site);

    return list_count(places) ? list_items(places)[list_count(places) - 1].function : NULL;
}

const char *locator_address(const struct locator *locator, struct audit_site site)
{
    const char *path = locator_path(locator, site.object);

    return text_join(
        locator_function(locator, site), " at ",
        text_join(path ? basename(path) : NULL, "+", text_printf("%#" PRIx64, site.address)));
}

void locator_free(struct locator *locator)
{
    list_free(locator->objects);
    g_clear_pointer(&locator->sites, g_hash_table_unref);
}

bool place_is_in_system_header(const struct source_place *place)
{
    return place->file && (g_str_has_prefix(place->file, "/usr/include/") ||
                           strstr(place->file, "/include/c++/") ||
                           strstr(place->file, "/lib/gcc/") || strstr(place->file, "/lib/clang/"));
}
