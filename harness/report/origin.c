/* Says where a result's figures come from. */
#include "origin.h"

#include <string.h>

static const char *const library_names[LIBRARY_COUNT] = {
    [LIBRARY_OURS] = "papi-rdpmc",       [LIBRARY_PAPI] = "PAPI",
    [LIBRARY_STOCK_PAPI] = "stock PAPI", [LIBRARY_LIBPFM4] = "libpfm4",
    [LIBRARY_LIKWID] = "LIKWID",         [LIBRARY_PERF] = "perf",
    [LIBRARY_VALGRIND] = "Valgrind"};

const char *origin_label(struct origin origin)
{
    if (origin.simulated)
        return "simulated on the virtual PMU";
    if (origin.source == SOURCE_CLOCK)
        return origin.emulated ? "emulated CPU, by its clock" : "real CPU, by the clock";
    if (origin.source == SOURCE_HARDWARE)
        return origin.emulated ? "emulated counters" : "hardware counters";
    return "";
}

static const char *number_if_known(double number)
{
    return isnan(number) ? "" : text_number(number);
}

const char *origin_cache(struct host_cache cache)
{
    return cache.bytes > 0 ? text_join(text_size(cache.bytes), " ",
                                       cache.ways > 0 ? text_printf("%.0f-way", cache.ways) : "")
                           : NULL;
}

static const char *describe_l1d(const struct host *host)
{
    return text_join(origin_cache(host->l1d), " ", host->policy);
}

static void draw_title(struct page *page, struct origin origin, enum block_kind kind,
                       const char *title)
{
    const char *label = origin.simulated ? "simulated" : origin_label(origin);

    page_add(page, kind, "%s%s", title ? title : "", *label ? text_printf(" (%s)", label) : "");
}

static void draw_source(struct page *page, struct origin origin)
{
    if (origin.simulated)
        page_add(page, BLOCK_SOURCE,
                 "Source: %s, so its counts are simulated. It cannot see kernel code, prefetchers "
                 "or cycles.",
                 origin.source == SOURCE_VIRTUAL || !origin.source
                     ? "virtual PMU"
                     : text_printf("%s, but inside the virtual PMU", source_names[origin.source]));
    else if (origin.source && origin.emulated)
        page_add(page, BLOCK_SOURCE,
                 "Source: %s, but emulated by QEMU. The kernel's code runs; there are no "
                 "prefetchers, speculation or real cycles.",
                 source_names[origin.source]);
    else if (origin.source == SOURCE_HARDWARE)
        page_add(page, BLOCK_SOURCE, "Source: hardware, the CPU's own counters.");
    else if (origin.source == SOURCE_CLOCK)
        page_add(
            page, BLOCK_SOURCE,
            "Source: clock. These are real figures from this CPU, the kernel's share included.");
}

static void draw_host(struct page *page, const struct result *result)
{
    const struct host *host = &result->host;
    const char *const parts[] = {host->name,
                                 text_after("rank ", number_if_known(host->rank)),
                                 host->cpu,
                                 text_after("Linux ", host->kernel),
                                 text_after("under ", host->hypervisor),
                                 text_after("CPU ", number_if_known(host->pinned_cpu))};
    const char *line = "", *lead = result->origin.simulated  ? "Simulated core: "
                                   : result->origin.emulated ? "Emulated core: "
                                                             : "Core: ";

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        line = text_join(line, ", ", parts[i]);
    page_add(page, BLOCK_SOURCE, "%s", text_after("Host: ", line));
    line = text_join(host->core, ", ", text_after("L1D ", describe_l1d(host)));
    line = text_join(line, ", ", text_after("L1I ", origin_cache(host->l1i)));
    line = text_join(line, ", ", text_after("L2 ", origin_cache(host->l2)));
    line = text_join(line, ", ", text_after("LLC ", origin_cache(host->llc)));
    page_add(page, BLOCK_SOURCE, "%s", text_after(lead, line));
}

/* Doctor's checks are of the real machine. Its one count names its own source. */
static struct origin origin_shown(const struct result *result)
{
    return result->kind == RESULT_DOCTOR ? (struct origin){0} : result->origin;
}

void origin_draw_title(struct page *page, const struct result *result, enum block_kind kind,
                       const char *title)
{
    page->source = origin_label(result->origin);
    draw_title(page, origin_shown(result), kind, title);
}

void origin_draw_head(struct page *page, const struct result *result)
{
    const struct origin origin = origin_shown(result);
    const struct missing_methods *remedy = &result->remedy;

    if (!text_is_empty(remedy->command)) {
        page_add(page, BLOCK_TEXT,
                 "Could not run: %s. This brings %s back:", text_list_join(remedy->methods, ", "),
                 list_count(remedy->methods) == 1 ? "it" : "them");
        page_add(page, BLOCK_COMMAND, "%s", remedy->command);
    }
    draw_source(page, origin);
    if (origin.source)
        page_add(page, BLOCK_SOURCE, "%s", text_after("Why: ", result->source_reason));
    if (*page->source)
        draw_host(page, result);
    LIST_FOR_EACH (warning, result->warnings)
        page_add(page, BLOCK_WARNING, "%s", *warning);
}

void origin_draw_section(struct page *page, const struct section *section)
{
    page->source = origin_label(section->origin);
    draw_title(page, section->origin, BLOCK_SECTION, section->title);
    draw_source(page, section->origin);
}

void origin_draw_foot(struct page *page, const struct result *result)
{
    const char *command = "", *libraries = "";

    if (list_count(result->notes))
        page_add(page, BLOCK_HEADING, "Notes");
    LIST_FOR_EACH (note, result->notes)
        page_add(page, BLOCK_ITEM, "%s", *note);

    LIST_FOR_EACH (word, result->argv)
        command = text_join(command, " ", text_shell_word(*command ? *word : basename(*word)));
    for (enum library i = 0; i < LIBRARY_COUNT; i++)
        libraries =
            text_join(libraries, ", ",
                      text_after(text_printf("%s ", library_names[i]), result->versions.of[i]));
    if (!result->origin.source || !*command)
        return;
    page_add(page, BLOCK_SOURCE, "Measured%s%s, by:", text_after(" ", result->date),
             text_after(" with ", libraries));
    page_add(page, BLOCK_COMMAND, "%s", command);
}

static void add_setup(figure_list *figures, const char *label, const char *text)
{
    list_add(*figures, {FIGURE_SETUP, "Set-up", label,
                        .value = value_of_text(text_is_empty(text) ? "none" : text)});
}

/* Not the pinned CPU, the seed or the date: those differ between ranks that are alike. */
void origin_list_figures(figure_list *figures, const struct result *result)
{
    const struct host *host = &result->host;
    const struct options *options = &result->options;

    if (host->cpu) {
        add_setup(figures, "CPU", host->cpu);
        add_setup(figures, "core", host->core);
        add_setup(figures, "Linux", host->kernel);
        add_setup(figures, "hypervisor", host->hypervisor);
    }
    if (options->fence) {
        add_setup(figures, "--size", number_if_known(options->size));
        add_setup(figures, "--fence", options->fence);
        add_setup(figures, "--domain", options->domain);
        add_setup(figures, "events read together", number_if_known(options->group));
        add_setup(figures, "faults", options->faults);
    }
    if (options->kernel_file || options->snippet || result->kind == RESULT_COUNT) {
        add_setup(figures, "--cflags", options->cflags);
        add_setup(figures, "--param", text_list_join(options->params, " "));
    }
    if (host->cpu)
        add_setup(figures, "L1D", describe_l1d(host));
    for (enum library i = 0; result->versions.of[LIBRARY_OURS] && i < LIBRARY_COUNT; i++)
        add_setup(figures, library_names[i], result->versions.of[i]);
}
