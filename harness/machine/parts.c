/* configure may leave an optional part out, and so may a failure to compile it. */
#include "config.h"

#include "parts.h"

#include "home.h"
#include "remedy.h"
#include "text/text.h"
#include "text/text_file.h"

#include <errno.h>
#include <string.h>

#define LOG_BYTES_MAX (16 << 20)

static const struct {
    const char *program, *absence, *packages;
} optional[] = {
    {LIKWID_WORKER, LIKWID_ABSENCE, LIKWID_PACKAGES},
    {VPMU_PROGRAM, VPMU_ABSENCE, VPMU_PACKAGES},
};

int part_check(const char *program, struct rdpmc_error *error)
{
    if (home_has(program))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++) {
        if (strcmp(program, optional[i].program) != 0 || !*optional[i].absence)
            continue;
        rdpmc_error_set(error, -ENOENT, "%s", optional[i].absence);
        return remedy_install(error, optional[i].packages);
    }

    /* tools/build-optional writes the first error, and then the whole log. */
    const struct path path = home_path(text_printf("%s.failure", program));
    g_autofree char *log = NULL;

    if (text_file_read(&log, path.text, LOG_BYTES_MAX, error))
        return rdpmc_advise(rdpmc_error_set(error, -ENOENT, "%s is missing", program),
                            "build or install again");
    return rdpmc_advise(rdpmc_error_set(error, -ENOENT, "%s failed to compile (%.*s)", program,
                                        (int)strcspn(log, "\n"), log),
                        "the whole log is %s", path.text);
}
