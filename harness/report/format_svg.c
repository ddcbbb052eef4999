/* The page's first chart alone. */
#include "format.h"

#include "chart.h"
#include "gnuplot.h"

#include <errno.h>

static int write_svg(const struct rendering *rendering, struct rdpmc_error *error)
{
    LIST_FOR_EACH (block, rendering->page->blocks) {
        if (block->chart && !block_is_empty(block))
            return chart_draw(rendering->out, block->chart, CHART_AS_SVG, error);
    }
    return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "this result has no chart to write as SVG"),
                        "use --format html or table");
}

/* Without gnuplot this format has nothing to give, and the measurement would be lost. */
static int check_gnuplot(struct rdpmc_error *error)
{
    const char *nothing;

    return gnuplot_run(&nothing, "", error)
               ? rdpmc_wrap(error, error->code, "cannot write SVG: %s", error->cause)
               : 0;
}

FORMAT(.name = "svg", .write = write_svg, .check = check_gnuplot, .draws_page = true);
