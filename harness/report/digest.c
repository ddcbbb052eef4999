/* The figures of one result that can be set beside another's. */
#include "digest.h"

#include <math.h>

#include "document.h"
#include "origin.h"

/* Not the pinned CPU, the seed or the date: those differ between ranks that are alike. */
static const struct {
    const char *object, *key, *label;
} setup_fields[] = {
    {"host", "cpu", "CPU"},
    {"host", "core", "core"},
    {"host", "kernel", "Linux"},
    {"host", "hypervisor", "hypervisor"},
    {"options", "size", "--size"},
    {"options", "fence", "--fence"},
    {"options", "domain", "--domain"},
    {"options", "group", "events read together"},
    {"options", "faults", "faults"},
};

void digest_add(struct digest *digest, struct figure figure)
{
    struct arena *arena = &digest->arena;
    struct figure *figures =
        arena_grow(arena, digest->figures, digest->figure_count, sizeof figure);

    if (!figures)
        return;
    if (figure.text)
        figure.text = arena_printf(arena, "%s", figure.text);
    if (!figure.text && isnan(figure.number) && figure.reason && *figure.reason)
        figure.reason = arena_printf(arena, "%s", figure.reason);
    else
        figure.reason = NULL;
    figures[digest->figure_count++] = figure;
    digest->figures = figures;
}

static void add_setup(struct digest *digest, const char *label, const char *text)
{
    digest_add(digest, (struct figure){.role = FIGURE_SETUP,
                                       .topic = "Set-up",
                                       .label = label,
                                       .text = *text ? text : "none"});
}

void digest_start(struct digest *digest, const json_t *document, const char *path,
                  const char *title)
{
    const json_t *host = json_object_get(document, "host");
    const json_t *versions = json_object_get(document, "versions");
    struct arena *arena = &digest->arena;

    digest->path = path;
    digest->host = arena_printf(arena, "%s", field_text(host, "name"));
    digest->rank = field_number(host, "rank");
    digest->title = arena_printf(arena, "%s", title);
    digest->source = arena_printf(arena, "%s", document_source(document, NULL));
    digest->simulated = document_is_simulated(document, NULL);
    digest->emulated = document_is_emulated(document, NULL);

    for (size_t i = 0; i < sizeof setup_fields / sizeof *setup_fields; i++) {
        const json_t *object = json_object_get(document, setup_fields[i].object);
        const json_t *value = json_object_get(object, setup_fields[i].key);

        if (value)
            add_setup(digest, setup_fields[i].label, value_text(arena, value));
    }
    if (json_object_get(host, "l1d"))
        add_setup(digest, "L1D", origin_l1d(arena, host));
    for (const struct library *library = origin_libraries; library->key; library++)
        if (json_object_get(versions, library->key))
            add_setup(digest, library->name, field_text(versions, library->key));
}
