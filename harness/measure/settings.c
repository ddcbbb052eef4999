/* What to measure and how: the defaults. */
#include "settings.h"

#include "machine/topology.h"

const char *const source_options[] = {"auto", "hardware", "virtual", NULL};
const char *const caches_options[] = {"", "host", "fixed", NULL};
const char *const domain_names[] = {"", "user", "kernel", "all", NULL};

const struct settings default_settings = {
    .group = PASS_EVENTS_MAX,
    .cpu = CPU_ANY,
    .timeout = 30,
    .fence = PAPI_RDPMC_FENCE_LFENCE,
    .domain = RDPMC_DOMAIN_USER,
    .simulation = {.seed = 1},
};

void settings_default_methods(struct settings *settings, const char *const *names)
{
    if (settings->method_count)
        return;
    for (size_t i = 0; names ? names[i] != NULL : i < method_count; i++)
        settings->methods[settings->method_count++] =
            names ? method_named(names[i]) : &method_table[i];
}

void settings_default_kernel(struct settings *settings, uint32_t kernel)
{
    if (settings->kernel_count == 0 && !settings->kernel_file)
        settings->kernels[settings->kernel_count++] = kernel;
}

void settings_choose_method(struct settings *settings, const struct method_entry *method)
{
    settings->methods[0] = method;
    settings->method_count = 1;
}

void settings_choose_events(struct settings *settings, const char *events)
{
    settings->events[0] = (struct event_source){events, false};
    settings->event_source_count = 1;
}

void settings_default_events(struct settings *settings, const char *events)
{
    if (settings->event_source_count == 0)
        settings_choose_events(settings, events);
}
