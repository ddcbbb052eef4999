/* Says where a result's figures come from. */
#include "origin.h"

#include <string.h>

#include "document.h"
#include "text.h"

const struct library origin_libraries[] = {
    {"papi_rdpmc", "papi-rdpmc"}, {"papi", "PAPI"},     {"papi_stock", "stock PAPI"},
    {"libpfm4", "libpfm4"},       {"likwid", "LIKWID"}, {"perf", "perf"},
    {"valgrind", "Valgrind"},     {NULL, NULL},
};

const char *origin_label(const json_t *document, const json_t *row)
{
    const char *source = document_source(document, row);

    if (document_is_simulated(document, row))
        return "simulated on the virtual PMU";
    if (*source && document_is_emulated(document, row))
        return strcmp(source, "clock") == 0 ? "emulated CPU, by its clock" : "emulated counters";
    if (strcmp(source, "hardware") == 0)
        return "hardware counters";
    return strcmp(source, "clock") == 0 ? "real CPU, by the clock" : "";
}

const char *origin_l1d(struct arena *arena, const json_t *host)
{
    const json_t *cache = json_object_get(host, "l1d");
    const double bytes = field_number(cache, "bytes"), ways = field_number(cache, "ways");
    const char *text = bytes > 0 ? text_size(arena, bytes) : "";

    if (ways > 0)
        text = arena_join(arena, text, " ", arena_printf(arena, "%.0f-way", ways));
    return arena_join(arena, text, " ", field_text(host, "policy"));
}

static const char *after(struct arena *arena, const char *prefix, const char *text)
{
    return *text ? arena_printf(arena, "%s%s", prefix, text) : "";
}

static void draw_source(struct page *page, const json_t *document)
{
    const char *source = document_source(document, NULL);

    if (document_is_simulated(document, NULL))
        page_add(page, BLOCK_SOURCE,
                 "Source: %s%s, so its counts are simulated. It cannot see kernel code, "
                 "prefetchers or cycles.",
                 *source ? source : "virtual",
                 !*source || strcmp(source, "virtual") == 0 ? " PMU"
                                                            : ", but inside the virtual PMU");
    else if (document_is_emulated(document, NULL))
        page_add(page, BLOCK_SOURCE,
                 "Source: %s, but emulated by QEMU. The kernel's code runs; there are no "
                 "prefetchers, speculation or real cycles.",
                 source);
    else if (strcmp(source, "hardware") == 0)
        page_add(page, BLOCK_SOURCE, "Source: hardware, the CPU's own counters.");
    else if (strcmp(source, "clock") == 0)
        page_add(page, BLOCK_SOURCE,
                 "Source: clock. These are real figures from this CPU, the kernel's share "
                 "included.");
    page_add(page, BLOCK_SOURCE, "%s",
             after(&page->arena, "Why: ", field_text(document, "source_reason")));
}

static void draw_host(struct page *page, const json_t *document)
{
    struct arena *arena = &page->arena;
    const json_t *host = json_object_get(document, "host");
    const char *real[] = {
        after(arena, "rank ", value_text(arena, json_object_get(host, "rank"))),
        field_text(host, "cpu"),
        after(arena, "Linux ", field_text(host, "kernel")),
        after(arena, "under ", field_text(host, "hypervisor")),
        after(arena, "CPU ", value_text(arena, json_object_get(host, "pinned_cpu"))),
    };
    const char *line = field_text(host, "name");
    const char *core = arena_join(arena, field_text(host, "core"), ", ",
                                  after(arena, "L1D ", origin_l1d(arena, host)));
    const bool simulated = document_is_simulated(document, NULL);

    for (size_t i = 0; i < sizeof real / sizeof *real; i++)
        line = arena_join(arena, line, ", ", real[i]);
    page_add(page, BLOCK_SOURCE, "%s", after(arena, "Host: ", line));
    page_add(page, BLOCK_SOURCE, "%s",
             after(arena,
                   simulated                              ? "Simulated core: "
                   : document_is_emulated(document, NULL) ? "Emulated core: "
                                                          : "Core: ",
                   core));
}

static void draw_list(struct page *page, enum block_kind kind, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        page_add(page, kind, "%s", value_text(&page->arena, json_array_get(list, i)));
}

static void draw_remedy(struct page *page, const json_t *remedy)
{
    const json_t *methods = json_object_get(remedy, "methods");

    if (!*field_text(remedy, "command"))
        return;
    page_add(page, BLOCK_TEXT,
             "Could not run: %s. This brings %s back:", value_text(&page->arena, methods),
             json_array_size(methods) == 1 ? "it" : "them");
    page_add(page, BLOCK_COMMAND, "%s", field_text(remedy, "command"));
}

void origin_draw_head(struct page *page, const json_t *document, enum block_kind kind,
                      const char *title)
{
    const bool simulated = document_is_simulated(document, NULL);
    /* Doctor's checks are of the real machine. Its one count names its own source. */
    const bool is_checkup = field_equals(document, "command", "doctor");

    page->source = origin_label(document, NULL);
    if (*page->source && !is_checkup)
        page_add(page, kind, "%s (%s)", title, simulated ? "simulated" : page->source);
    else
        page_add(page, kind, "%s", title);
    draw_remedy(page, json_object_get(document, "remedy"));
    if (*page->source && !is_checkup)
        draw_source(page, document);
    if (*page->source)
        draw_host(page, document);
    draw_list(page, BLOCK_WARNING, json_object_get(document, "warnings"));
}

static void draw_repeat(struct page *page, const json_t *document)
{
    struct arena *arena = &page->arena;
    const json_t *arguments = json_object_get(document, "argv");
    const json_t *versions = json_object_get(document, "versions");
    const char *command = "", *libraries = "";

    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = value_text(arena, json_array_get(arguments, i));

        command =
            arena_join(arena, command, " ", text_shell_word(arena, i ? word : basename(word)));
    }
    for (const struct library *library = origin_libraries; library->key; library++)
        libraries = arena_join(arena, libraries, ", ",
                               after(arena, arena_printf(arena, "%s ", library->name),
                                     field_text(versions, library->key)));
    if (!*command)
        return;
    page_add(page, BLOCK_SOURCE,
             "Measured%s%s, by:", after(arena, " ", field_text(document, "date")),
             after(arena, " with ", libraries));
    page_add(page, BLOCK_COMMAND, "%s", command);
}

void origin_draw_foot(struct page *page, const json_t *document)
{
    const json_t *notes = json_object_get(document, "notes");

    if (json_array_size(notes) > 0)
        page_add(page, BLOCK_HEADING, "Notes");
    draw_list(page, BLOCK_ITEM, notes);
    if (*document_source(document, NULL))
        draw_repeat(page, document);
}
