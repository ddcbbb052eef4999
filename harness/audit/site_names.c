/* The API may be called through a wrapper, which may have been inlined. */
#include "site_names.h"

#include <inttypes.h>

static struct audit_site wrapper_below(const struct audit_call *call, uint32_t frame)
{
    return frame ? call->frames[frame - 1].site : (struct audit_site){0};
}

static struct site_pair pair_at(const struct audit_call *begin, uint32_t i,
                                const struct audit_call *end, uint32_t j)
{
    return (struct site_pair){begin->frames[i].site,
                              end->frames[j].site,
                              {wrapper_below(begin, i), wrapper_below(end, j)}};
}

/* No function holds both if they are in two parallel sections, say. Each is then taken in its
 * outermost function, if that is known. */
struct site_pair sites_of(const struct audit_call *begin, const struct audit_call *end)
{
    for (uint32_t i = 0; i < begin->frame_count; i++) {
        for (uint32_t j = 0; j < end->frame_count; j++) {
            if (begin->frames[i].activation == end->frames[j].activation)
                return pair_at(begin, i, end, j);
        }
    }
    if (!begin->frame_count || !end->frame_count)
        return (struct site_pair){0};
    return pair_at(begin, begin->frame_count < AUDIT_FRAMES ? begin->frame_count - 1 : 0, end,
                   end->frame_count < AUDIT_FRAMES ? end->frame_count - 1 : 0);
}

/* Of inlined functions, it takes the innermost that holds both calls. */
struct site_name sites_name(const struct site_pair *pair, const struct locator *locator)
{
    const source_places begin = locator_places(locator, pair->begin);
    const source_places end = locator_places(locator, pair->end);
    struct source_place from = {0}, to = {0};

    for (size_t i = list_count(begin), j = list_count(end);
         i && j && from.line == to.line && from.file == to.file;) {
        from = list_items(begin)[--i];
        to = list_items(end)[--j];
    }
    if (from.line && to.line)
        return (struct site_name){
            text_printf("%s:%u to %s%s%u", basename(from.file), from.line,
                        from.file == to.file ? "" : basename(to.file),
                        from.file == to.file ? "" : ":", to.line),
            text_printf("%s:%u %s:%u", from.file, from.line, to.file, to.line), from.function};

    const char *function = locator_function(locator, pair->begin);
    const bool apart =
        pair->begin.object != pair->end.object || function != locator_function(locator, pair->end);
    const char *name = text_join(locator_address(locator, pair->begin), " to ",
                                 apart ? locator_address(locator, pair->end)
                                       : text_printf("%#" PRIx64, pair->end.address));
    return (struct site_name){name, text_printf("%" PRIx64 " %s", pair->begin.object, name),
                              function};
}

const char *sites_wrapper_pattern(const struct site_pair *pair, uint32_t which,
                                  const struct locator *locator)
{
    const struct audit_site wrapper = pair->wrappers[which],
                            caller = which ? pair->end : pair->begin;
    const char *path = locator_path(locator, wrapper.object);
    const char *function = locator_function(locator, wrapper);

    if (path && wrapper.object != caller.object && strstr(basename(path), ".so"))
        return text_intern(basename(path));
    return function ? text_printf("%.*s", (int)strcspn(function, ".("), function) : NULL;
}
