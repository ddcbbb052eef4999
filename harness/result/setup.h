/* Where and how a result was measured. docs/reference/result-format.md says what each field means.
 */
#ifndef SETUP_H
#define SETUP_H

#include "schema.h"

enum source {
    SOURCE_UNSET, /* as an option, auto */
    SOURCE_HARDWARE,
    SOURCE_VIRTUAL,
    SOURCE_CLOCK
};

extern const char *const source_names[];

/* What kind of figures something has. "hardware" is simulated too inside the virtual PMU. */
struct origin {
    enum source source;
    bool simulated, emulated;
};

struct host_cache {
    double bytes, ways;
};

struct host {
    const char *name, *cpu, *core, *kernel, *hypervisor, *policy;
    double pinned_cpu, rank;
    struct host_cache l1d, l2, llc, l1i;
};

enum library {
    LIBRARY_OURS,
    LIBRARY_PAPI,
    LIBRARY_STOCK_PAPI,
    LIBRARY_LIBPFM4,
    LIBRARY_LIKWID,
    LIBRARY_PERF,
    LIBRARY_VALGRIND,
    LIBRARY_COUNT
};

struct version_details {
    const char *of[LIBRARY_COUNT];
};

struct versions {
    const char *of[LIBRARY_COUNT];
    struct version_details details;
    const char *remedies[LIBRARY_COUNT]; /* not saved: a command, if it cannot work on this CPU */
};

struct options {
    const char *source, *fence, *domain, *kernel_file, *cflags, *faults, *snippet, *baseline,
        *limits;
    text_list methods, kernels, events, params, layers;
    double size, reps, group, cpu, timeout, seed, fail_above;
    bool likwid_force;
};

struct event_description {
    const char *name, *alias, *encoding, *approximate;
    double pass;
};

/* The one command that brings back the methods that could not run. */
struct missing_methods {
    text_list methods;
    const char *command;
};

extern const struct schema host_schema, versions_schema, options_schema, event_description_schema,
    missing_methods_schema;

#endif
