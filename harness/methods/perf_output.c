/* The lines of `perf stat -x ';'`: value;unit;event[;variance];running time;percentage;... */
#include "perf_output.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIELD_VALUE,
    FIELD_UNIT,
    FIELD_EVENT,
    FIELD_TIME,
    FIELD_PERCENTAGE,
    FIELDS_MAX = FIELD_PERCENTAGE + 2
};

/* perf prints its cache events without their modifier. Where it falls back to user mode, it adds
 * one, and that is another event than was asked for. */
static bool names_event(const char *printed, const char *event)
{
    const size_t length = strlen(printed);

    return !strncmp(printed, event, length) && (!event[length] || event[length] == ':');
}

enum perf_line perf_output_parse(const char *line, const char *event, int64_t *count,
                                 struct rdpmc_error *error)
{
    char copy[512], *rest = copy, *end;
    const char *fields[FIELDS_MAX] = {NULL};

    snprintf(copy, sizeof copy, "%s", line);
    for (size_t i = 0; i < FIELDS_MAX; i++)
        fields[i] = strsep(&rest, ";\n");
    if (!fields[FIELD_PERCENTAGE] || !*fields[FIELD_VALUE])
        return PERF_LINE_OTHER;
    if (!names_event(fields[FIELD_EVENT], event))
        return rdpmc_fail(error, PERF_LINE_REFUSED, "perf counted %s in place of %s",
                          fields[FIELD_EVENT], event);
    if (!strcmp(fields[FIELD_VALUE], "<not counted>"))
        return PERF_LINE_PARTIAL;
    errno = 0;
    *count = strtoll(fields[FIELD_VALUE], &end, 10);
    if (*end || errno || *count < 0 || *fields[FIELD_UNIT])
        return rdpmc_fail(error, PERF_LINE_REFUSED, "perf gives '%s%s' for %s, not a count",
                          fields[FIELD_VALUE], fields[FIELD_UNIT], event);

    const char *percentage = fields[FIELD_PERCENTAGE + (strchr(fields[FIELD_TIME], '%') != NULL)];
    return percentage && !strcmp(percentage, "100.00") ? PERF_LINE_COUNT : PERF_LINE_PARTIAL;
}
