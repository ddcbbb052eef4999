/* Lists what rows say about themselves, each distinct remark once. */
#include "remarks.h"

#include "document.h"
#include "names.h"

#define MOST_NAMES 12

void remarks_draw(struct page *page, const json_t *rows, const char *lead, const char *name_key,
                  const char *remark_key)
{
    struct arena *arena = &page->arena;
    struct names *owners = arena_allocate(arena, json_array_size(rows), sizeof *owners);
    struct names remarks = {0};
    json_t *row;
    size_t i;

    if (!owners)
        return;
    json_array_foreach (rows, i, row) {
        const char *remark = field_text(row, remark_key);
        const size_t place = *remark ? names_add(&remarks, arena, remark) : NAME_ABSENT;

        if (place != NAME_ABSENT)
            names_add(&owners[place], arena, value_text(arena, json_object_get(row, name_key)));
    }
    for (i = 0; i < remarks.count; i++) {
        page_add(
            page, BLOCK_ITEM, "%s%s", lead,
            arena_join(arena, names_list(&owners[i], arena, MOST_NAMES), ": ", remarks.items[i]));
        names_free(&owners[i]);
    }
    names_free(&remarks);
}
