/* Runs gnuplot. */
#include "config.h"

#include "gnuplot.h"

#include "machine/capture.h"
#include "machine/remedy.h"

#include <errno.h>

int gnuplot_run(const char **drawing, const char *script, struct rdpmc_error *error)
{
    /* Without the user's ~/.gnuplot, which could restyle the chart or send it elsewhere. */
    static const char *const argv[] = {"gnuplot", "--default-settings", NULL};
    struct capture gnuplot;
    const int status = capture_run(&gnuplot, argv, NULL, script, error);

    if (status == -ENOENT)
        return remedy_install(rdpmc_error_set(error, status, "gnuplot is not on the PATH"),
                              GNUPLOT_PACKAGES);
    if (status)
        return status;
    *drawing = gnuplot.output;
    /* It echoes the command, and then says what is wrong with it. */
    if (gnuplot.wait_status)
        return rdpmc_advise(rdpmc_error_set(error, -EIO, "gnuplot failed (%s)",
                                            *gnuplot.complaint ? gnuplot.complaint : "no message"),
                            "version 5 or later is needed");
    return 0;
}
