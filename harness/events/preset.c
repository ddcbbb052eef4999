/* Reads PAPI's own table of presets: runs of "CPU,name" lines, each followed by its
 * "PRESET,name,operation,event,..." lines. A later definition replaces an earlier one. */
#include "preset.h"

#include "formula.h"
#include "papi_component/events/formula.h"
#include "text/text.h"
#include "text/text_file.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <strings.h>

#define TABLE_BYTES_MAX (16 << 20)

static const char *next_field(char **rest)
{
    const char *field = strsep(rest, ",\r\n");

    return field ? field + strspn(field, " \t") : "";
}

static bool starts_annotation(const char *field)
{
    return !*field || !strcasecmp(field, "NOTE") || !strcasecmp(field, "LDESC") ||
           !strcasecmp(field, "SDESC");
}

/* libpfm4 has these architectural names only when it runs on an Intel CPU itself. */
static const char *portable_name(const char *event)
{
    static const char pmu[] = "ix86arch::"; /* which later versions of PAPI name */
    const char *name = event + (strncasecmp(event, pmu, strlen(pmu)) ? 0 : strlen(pmu));

    if (!strcasecmp(name, "LLC_REFERENCES"))
        return rdpmc_aliases[RDPMC_LLC_REFERENCE].name;
    return strcasecmp(name, "LLC_MISSES") ? event : rdpmc_aliases[RDPMC_LLC_MISS].name;
}

static int write_expression(char *rest, char *expression, size_t size)
{
    const char *operation = next_field(&rest);
    const char *postfix = strcmp(operation, "DERIVED_POSTFIX") ? "" : next_field(&rest);
    int32_t weights[RDPMC_OPERANDS_MAX];
    const char *sum = "", *event;

    if (!rdpmc_formula_weights(operation, postfix, weights) || weights[0] < 0)
        return -EDOM;
    for (uint32_t i = 0; !starts_annotation(event = next_field(&rest)); i++) {
        if (i == RDPMC_OPERANDS_MAX)
            return -EDOM;
        if (weights[i])
            sum = text_join(sum, weights[i] > 0 ? " + " : " - ",
                            formula_weighted(weights[i], portable_name(event)));
    }
    return *sum && g_strlcpy(expression, sum, size) < size ? 0 : -EDOM;
}

int preset_expand(const char *table, const char *preset, const struct rdpmc_core *core,
                  char *expression, size_t size, struct rdpmc_error *error)
{
    bool in_cpu_run = false, applies = false, exists = false;
    g_autofree char *text = NULL;
    int status = -EOPNOTSUPP;

    if (text_file_read(&text, table, TABLE_BYTES_MAX, error))
        return rdpmc_wrap(error, -EOPNOTSUPP, "%s: %s", table, error->cause);
    for (char *lines = text, *rest; (rest = strsep(&lines, "\n"));) {
        const char *kind = next_field(&rest), *name = next_field(&rest);

        if (!strcasecmp(kind, "CPU")) {
            applies =
                (applies && in_cpu_run) || (core->pfm_name && !strcasecmp(name, core->pfm_name));
            in_cpu_run = true;
        } else if (!strcasecmp(kind, "PRESET")) {
            in_cpu_run = false;
            exists = exists || !strcasecmp(name, preset);
            if (applies && !strcasecmp(name, preset))
                status = write_expression(rest, expression, size);
        }
    }
    if (!exists)
        return rdpmc_fail(error, -ENOENT, "event '%s': PAPI has no such preset", preset);
    if (status == -EDOM)
        return rdpmc_fail(error, -EOPNOTSUPP, "%s is a formula on %s, not a sum of events", preset,
                          core->name);
    return status ? rdpmc_fail(error, status, "this PAPI does not define %s for %s", preset,
                               core->name)
                  : 0;
}
