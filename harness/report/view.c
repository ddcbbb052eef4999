/* Finds a result's view, and puts around it what every report has. */
#include "view.h"

#include "origin.h"

static const struct view *view_of(const struct result *result)
{
    static const struct view *const views[RESULT_KINDS] = {
        [RESULT_RUN] = &run_view,       [RESULT_COUNT] = &count_view, [RESULT_SWEEP] = &sweep_view,
        [RESULT_TIMING] = &timing_view, [RESULT_BLAME] = &blame_view, [RESULT_AUDIT] = &audit_view};

    return views[result->kind] ? views[result->kind] : &listings_view;
}

const char *view_title(const struct result *result)
{
    const char *title = view_of(result)->title;

    if (!text_is_empty(result->title))
        return result->title;
    return title ? text_join(title, " ", result->method) : result_kind_names[result->kind];
}

static void draw_timing(struct page *page, const struct result *timing)
{
    origin_draw_title(page, timing, BLOCK_SECTION, timing_view.title);
    origin_draw_head(page, timing);
    timing_view.draw(page, timing);
    origin_draw_foot(page, timing);
}

void view_draw(struct page *page, const struct result *result)
{
    const struct result *timing = result->timing;

    origin_draw_title(page, result, BLOCK_TITLE, view_title(result));
    if (view_of(result)->draw_lead)
        view_of(result)->draw_lead(page, result);
    origin_draw_head(page, result);
    view_of(result)->draw(page, result);
    origin_draw_foot(page, result);
    if (timing_shows_damage(timing)) {
        draw_timing(page, timing);
    } else if (timing && list_count(timing->calls) &&
               page_start_detail(page, "Timings on the real CPU")) {
        draw_timing(page, timing);
        page_end_detail(page);
    }
}

figure_list view_figures(const struct result *result)
{
    figure_list figures = {0};

    origin_list_figures(&figures, result);
    view_of(result)->list_figures(&figures, result);
    return figures;
}
