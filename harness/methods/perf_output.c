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

/* NAME:MODIFIER, PMU/NAME/MODIFIER or PMU/NAME:MODIFIER/, in parts. */
struct event_name {
    char pmu[32], name[160], modifier[16];
};

static struct event_name split_name(const char *text)
{
    struct event_name parts = {.pmu = ""};
    const char *slash = strchr(text, '/'), *name = slash ? slash + 1 : text;
    const size_t length = strcspn(name, ":/");
    const char *modifier = name + length + strspn(name + length, ":/");

    snprintf(parts.pmu, sizeof parts.pmu, "%.*s", slash ? (int)(slash - text) : 0, text);
    snprintf(parts.name, sizeof parts.name, "%.*s", (int)length, name);
    snprintf(parts.modifier, sizeof parts.modifier, "%.*s", (int)strcspn(modifier, "/"), modifier);
    return parts;
}

/* Versions differ in where they print the modifier and the PMU, and some leave the modifier out.
 * Where perf falls back to user mode it prints :u, and that is another event than was asked for. */
static bool names_event(const char *printed_text, const char *event)
{
    const struct event_name printed = split_name(printed_text), asked = split_name(event);

    return !strcmp(printed.name, asked.name) &&
           (!*printed.pmu || !strcmp(printed.pmu, *asked.pmu ? asked.pmu : "cpu")) &&
           (!*printed.modifier || !strcmp(printed.modifier, asked.modifier));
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
