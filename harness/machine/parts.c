/* configure may leave an optional part out, and so may a failure to compile it. */
#include "config.h"

#include "parts.h"

#include "home.h"

#include <stdio.h>
#include <string.h>

/* tools/build-optional writes the first error, and then the whole log. */
static bool failed_to_compile(const char *program, struct rdpmc_error *cause)
{
    char name[64], line[256] = "";

    snprintf(name, sizeof name, "%s.failure", program);

    const struct path path = home_path(name);
    FILE *log = fopen(path.text, "re");
    if (!log)
        return false;
    if (fgets(line, sizeof line, log))
        line[strcspn(line, "\n")] = '\0';
    fclose(log);
    return rdpmc_fail(cause, true, "%s failed to compile (%s); the whole log is %s", program, line,
                      path.text);
}

bool part_is_missing(const char *program, struct rdpmc_error *cause)
{
    static const struct {
        const char *program, *absence;
    } optional[] = {{LIKWID_WORKER, LIKWID_ABSENCE}, {VPMU_PROGRAM, VPMU_ABSENCE}};

    if (home_has(program))
        return false;
    for (size_t i = 0; i < sizeof optional / sizeof optional[0]; i++) {
        if (!strcmp(program, optional[i].program) && *optional[i].absence)
            return rdpmc_fail(cause, true, "%s", optional[i].absence);
    }
    return failed_to_compile(program, cause) ||
           rdpmc_fail(cause, true, "%s is missing; build or install again", program);
}
