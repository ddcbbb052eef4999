/* The table of the fields that say where and how a result was measured. */
#include "setup.h"

const char *const source_names[] = {NULL, "hardware", "virtual", "clock", NULL};

/* clang-format off */
static const struct schema cache_schema = SCHEMA(host_cache,
    FIELD(host_cache, bytes),
    FIELD(host_cache, ways));

const struct schema host_schema = SCHEMA(host,
    FIELD(host, name),
    FIELD(host, cpu),
    FIELD(host, core),
    FIELD(host, kernel),
    FIELD(host, hypervisor),
    FIELD(host, pinned_cpu),
    FIELD(host, l1d, .schema = &cache_schema),
    FIELD(host, l2, .schema = &cache_schema),
    FIELD(host, llc, .schema = &cache_schema),
    FIELD(host, l1i, .schema = &cache_schema, .optional = true),
    FIELD(host, policy),
    FIELD(host, rank));

#define LIBRARY_FIELDS(tag, ...)                                                                   \
    FIELD_AS("papi_rdpmc", tag, of[LIBRARY_OURS], __VA_ARGS__),                                    \
    FIELD_AS("libpfm4", tag, of[LIBRARY_LIBPFM4], __VA_ARGS__),                                    \
    FIELD_AS("papi", tag, of[LIBRARY_PAPI], __VA_ARGS__),                                          \
    FIELD_AS("papi_stock", tag, of[LIBRARY_STOCK_PAPI], __VA_ARGS__),                              \
    FIELD_AS("likwid", tag, of[LIBRARY_LIKWID], __VA_ARGS__),                                      \
    FIELD_AS("perf", tag, of[LIBRARY_PERF], __VA_ARGS__),                                          \
    FIELD_AS("valgrind", tag, of[LIBRARY_VALGRIND], __VA_ARGS__)

static const struct schema details_schema = SCHEMA(version_details,
    LIBRARY_FIELDS(version_details, .optional = true));

const struct schema versions_schema = SCHEMA(versions,
    LIBRARY_FIELDS(versions),
    FIELD(versions, details, .schema = &details_schema));

const struct schema options_schema = SCHEMA(options,
    FIELD(options, source),
    LIST_FIELD(options, methods),
    FIELD(options, size),
    FIELD(options, reps),
    FIELD(options, fence),
    FIELD(options, domain),
    FIELD(options, group),
    FIELD(options, cpu),
    FIELD(options, timeout),
    FIELD(options, likwid_force),
    FIELD(options, kernel_file),
    FIELD(options, cflags),
    FIELD(options, faults),
    FIELD(options, seed),
    LIST_FIELD(options, kernels, .optional = true),
    LIST_FIELD(options, events, .optional = true),
    FIELD_AS("asm", options, snippet, .optional = true),
    LIST_FIELD(options, params, .optional = true),
    FIELD(options, baseline, .optional = true),
    FIELD(options, fail_above, .optional = true),
    FIELD(options, limits, .optional = true),
    LIST_FIELD(options, layers, .optional = true));

const struct schema event_description_schema = SCHEMA(event_description,
    FIELD(event_description, name),
    FIELD(event_description, alias),
    FIELD(event_description, encoding),
    FIELD(event_description, approximate),
    FIELD(event_description, pass));

const struct schema missing_methods_schema = SCHEMA(missing_methods,
    LIST_FIELD(missing_methods, methods),
    FIELD(missing_methods, command));
/* clang-format on */
