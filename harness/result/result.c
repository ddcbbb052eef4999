/* A result, and the table of its fields. */
#include "result.h"

#include <jansson.h>

const char *const result_kind_names[] = {"run",   "sweep",  "timing",  "blame", "audit",  "count",
                                         "study", "doctor", "explain", "list",  "report", NULL};

/* clang-format off */
static const struct schema bin_schema = {sizeof(struct bin),
    FIELDS(FIELD(bin, x), FIELD(bin, count)), SHAPE_ARRAY};

static const struct schema distribution_schema = SCHEMA(distribution,
    FIELD(distribution, name),
    LIST_FIELD(distribution, bins, .schema = &bin_schema));

static const struct schema histogram_schema = SCHEMA(histogram_chart,
    FIELD(histogram_chart, title),
    FIELD(histogram_chart, unit),
    LIST_FIELD(histogram_chart, series, .schema = &distribution_schema),
    FIELD(histogram_chart, source, .names = source_names, .optional = true));

const struct schema result_schema = SCHEMA(result,
    FIELD(result, format),
    FIELD_AS("command", result, kind, .names = result_kind_names),
    FIELD_AS("source", result, origin.source, .names = source_names, .checked = true),
    FIELD_AS("simulated", result, origin.simulated, .checked = true),
    FIELD(result, date, .optional = true),
    LIST_FIELD(result, argv, .optional = true),
    FIELD_AS("emulated", result, origin.emulated),
    FIELD(result, source_reason),
    FIELD(result, host, .schema = &host_schema, .optional = true),
    FIELD(result, versions, .schema = &versions_schema, .optional = true),
    LIST_FIELD(result, warnings),
    FIELD(result, options, .schema = &options_schema, .optional = true),
    LIST_FIELD(result, events, .schema = &event_description_schema, .optional = true),
    LIST_FIELD(result, notes, .optional = true),
    FIELD(result, remedy, .schema = &missing_methods_schema, .optional = true),
    FIELD(result, study, .optional = true),
    FIELD(result, title, .optional = true),
    FIELD(result, finding, .optional = true),
    LIST_FIELD(result, histograms, .schema = &histogram_schema, .optional = true));

const struct schema result_kind_schemas[RESULT_KINDS] = {
    [RESULT_RUN] = SCHEMA(result,
        LIST_FIELD_AS("results", result, rows, .schema = &run_row_schema)),
    [RESULT_SWEEP] = SCHEMA(result,
        LIST_FIELD_AS("results", result, rows, .schema = &run_row_schema),
        LIST_FIELD(result, smallest, .schema = &smallest_row_schema)),
    [RESULT_TIMING] = SCHEMA(result,
        LIST_FIELD_AS("results", result, calls, .schema = &timing_row_schema)),
    [RESULT_BLAME] = SCHEMA(result,
        LIST_FIELD_AS("results", result, functions, .schema = &function_row_schema),
        LIST_FIELD(result, objects, .schema = &object_row_schema),
        FIELD(result, method),
        FIELD(result, m0),
        FIELD(result, lines)),
    [RESULT_AUDIT] = SCHEMA(result,
        LIST_FIELD_AS("results", result, regions, .schema = &audit_row_schema),
        FIELD(result, exit_status),
        FIELD(result, signal),
        LIST_FIELD(result, advice, .schema = &advice_row_schema),
        LIST_FIELD_AS("not_judged", result, unjudged, .schema = &unjudged_row_schema),
        LIST_FIELD(result, by_thread, .schema = &thread_row_schema),
        LIST_FIELD_AS("lines", result, miss_lines, .schema = &line_row_schema),
        LIST_FIELD_AS("data", result, miss_data, .schema = &data_row_schema)),
    [RESULT_COUNT] = SCHEMA(result,
        LIST_FIELD_AS("results", result, counts, .schema = &count_row_schema)),
};
/* clang-format on */

struct result *result_new(enum result_kind kind)
{
    struct result *result = g_new(struct result, 1);

    /* Jansson would report a lack of memory as bad JSON, or leave a value out. */
    json_set_alloc_funcs(g_malloc, g_free);
    schema_clear(&result_schema, result);
    result->format = RESULT_FORMAT;
    result->kind = kind;
    result->m0 = result->lines = result->exit_status = result->signal = NAN;
    return result;
}

void result_free(struct result *result)
{
    while (result) {
        struct result *timing = result->timing;

        schema_free(&result_schema, result);
        if (result_kind_schemas[result->kind].fields)
            schema_free(&result_kind_schemas[result->kind], result);
        LIST_FOR_EACH (listing, result->listings)
            listing_free(listing);
        LIST_FOR_EACH (facts, result->facts)
            records_free(*facts);
        list_free(result->listings);
        list_free(result->facts);
        g_free(result->saved_text);
        g_free(result);
        result = timing;
    }
}

void result_conclude(struct result *result, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    result->finding = text_join(result->finding, " ", text_vprintf(format, arguments));
    va_end(arguments);
}

struct records result_records(const struct result *result)
{
    const struct field *rows = result_kind_schemas[result->kind].fields;

    if (!rows)
        return (struct records){NULL, NULL};
    return (struct records){rows->schema, *(GArray *const *)((const char *)result + rows->offset)};
}

struct listing *result_listing(const struct result *result, const char *name)
{
    LIST_FOR_EACH (listing, result->listings) {
        if (text_equal(listing->name, name))
            return listing;
    }
    return NULL;
}

bool result_has_rows(const struct result *result)
{
    return result_records(result).array || result_listing(result, "results");
}

struct origin result_origin(const struct result *result, enum source own)
{
    const struct origin *whole = &result->origin;
    const enum source source = own ? own : whole->source;
    const bool simulated =
        source == SOURCE_VIRTUAL ||
        (whole->simulated && (source != SOURCE_CLOCK || whole->source == SOURCE_CLOCK));

    return (struct origin){source, simulated, !simulated && whole->emulated};
}
