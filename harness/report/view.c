/* Finds a document's view, and puts around it what every report has. */
#include "view.h"

#include <string.h>

#include "document.h"
#include "origin.h"

static const struct {
    const char *command;
    const struct view *view;
} views[] = {
    {"run", &run_view},         {"sweep", &sweep_view},   {"timing", &timing_view},
    {"blame", &blame_view},     {"study", &generic_view}, {"doctor", &generic_view},
    {"explain", &generic_view}, {"list", &generic_view},  {"report", &generic_view},
};

const struct view *view_find(const json_t *document)
{
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        if (strcmp(views[i].command, document_command(document)) == 0)
            return views[i].view;
    return NULL;
}

static const char *title_of(struct arena *arena, const json_t *document, const struct view *view)
{
    if (*field_text(document, "title"))
        return field_text(document, "title");
    if (!view->title)
        return document_command(document);
    return arena_join(arena, view->title, " ", field_text(document, "method"));
}

static const json_t *timing_part(const json_t *document)
{
    const json_t *timing = json_object_get(document, "timing");

    return json_array_size(json_object_get(timing, "results")) > 0 ? timing : NULL;
}

void view_draw(struct page *page, const json_t *document)
{
    const struct view *view = view_find(document);
    const json_t *timing = timing_part(document);

    origin_draw_head(page, document, BLOCK_TITLE, title_of(&page->arena, document, view));
    view->draw(page, document);
    origin_draw_foot(page, document);
    if (timing) {
        origin_draw_head(page, timing, BLOCK_SECTION, timing_view.title);
        timing_view.draw(page, timing);
    }
}

size_t view_digest(struct digest digests[MOST_DIGESTS], const json_t *document, const char *path)
{
    const struct view *view = view_find(document);
    const json_t *timing = timing_part(document);

    digest_start(&digests[0], document, path, title_of(&digests[0].arena, document, view));
    view->digest(&digests[0], document);
    if (!timing)
        return 1;
    digest_start(&digests[1], timing, path, timing_view.title);
    digests[1].host = digests[0].host;
    digests[1].rank = digests[0].rank;
    timing_view.digest(&digests[1], timing);
    return 2;
}
