/* What to measure and how: the options of the commands that count. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include "job/job.h"
#include "methods/table.h"
#include "result/setup.h"

#define DEFAULT_EVENTS "INSTRUCTIONS,LOADS,L1D_LOAD_MISS,L1D_REPLACEMENT"
#define SIZE_BYTES_MAX (UINT64_C(4) << 30)
#define EVENT_SOURCES_MAX 64

/* Each is indexed by its enum, and ends with NULL. */
extern const char *const source_options[], *const domain_names[], *const caches_options[];

/* An argument of --events or --event-file. */
struct event_source {
    const char *text;
    bool is_file;
};

/* An argument of --kernel-file or --asm. */
struct kernel_source {
    const char *text;
    bool is_snippet;
};

struct simulation {
    struct caches caches; /* a level that is 0 is filled in by simulation_choose_caches */
    enum {
        CACHES_UNSET,
        CACHES_HOST,
        CACHES_FIXED
    } usual_caches;
    const char *faults; /* or NULL */
    uint32_t seed;
    bool has_policy; /* --policy was given */
    bool asked_for;  /* an option was given that only the virtual PMU has */
};

/* Where a count is 0, the command's default applies. */
struct settings {
    const struct method_entry *methods[METHODS_MAX];
    uint32_t kernels[JOB_KERNELS_MAX];
    struct event_source events[EVENT_SOURCES_MAX];
    uint32_t method_count, kernel_count, event_source_count;
    const char *kernel_file, *cflags;
    text_list parameters;
    uint64_t size;
    uint32_t reps, group;
    int32_t cpu;
    double timeout;
    papi_rdpmc_fence_t fence;
    enum rdpmc_domain domain;
    enum source source;
    struct simulation simulation;
    bool likwid_force;
    bool kernel_is_snippet; /* kernel_file is then the code of --asm */
};

extern const struct settings default_settings;

/* Each fills in a choice that the user left open. `names` ends with NULL; NULL means all. */
void settings_default_methods(struct settings *settings, const char *const *names);
void settings_default_kernel(struct settings *settings, uint32_t kernel);
void settings_default_events(struct settings *settings, const char *events);

/* These replace the user's choice. */
void settings_choose_method(struct settings *settings, const struct method_entry *method);
void settings_choose_events(struct settings *settings, const char *events);

#endif
