/* list: the methods, kernels, event aliases and studies. */
#include "command.h"

#include "kernels/table.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "studies/study.h"

static const char *const name_and_description[] = {"name", "name", "description", "description",
                                                   NULL};

static json_t *add_row(json_t *all, json_t *table, const char *kind, const char *name,
                       const char *description)
{
    json_t *row = json_pack("{ss ss ss}", "kind", kind, "name", name, "description", description);

    json_array_append(all, row);
    json_array_append_new(table, row);
    return row;
}

static json_t *list_aliases(json_t *all, const struct rdpmc_core *core)
{
    json_t *table = json_array();

    for (size_t i = 0; i < RDPMC_ALIAS_COUNT; i++) {
        const struct rdpmc_encoding *encoding = &core->aliases[i];
        json_t *row = add_row(all, table, "event", rdpmc_aliases[i].name, rdpmc_aliases[i].meaning);

        json_object_set_new(row, "code",
                            encoding->config
                                ? json_sprintf("r%04llx", (unsigned long long)encoding->config)
                                : json_string("none"));
        json_object_set_new(row, "approximate",
                            json_string(encoding->stand_in ? encoding->stand_in : ""));
    }
    return table;
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    json_t *document = invocation->document, *all = json_array();
    json_t *methods = json_array(), *kernel_rows = json_array(), *study_rows = json_array();
    struct rdpmc_cpu cpu;
    char title[80];

    (void)error;
    for (size_t i = 0; i < method_count; i++)
        add_row(all, methods, "method", method_catalog[i].name, method_catalog[i].description);
    for (size_t i = 0; i < KERNEL_USER; i++)
        add_row(all, kernel_rows, "kernel", kernels[i].name, kernels[i].description);
    for (const struct study *const *study = studies; *study; study++)
        add_row(all, study_rows, "study", (*study)->name, (*study)->question);
    rdpmc_cpu_detect(&cpu);
    snprintf(title, sizeof title, "Event aliases, with their codes on this CPU (%s)",
             cpu.core->name);

    json_object_set_new(document, "title", json_string("Methods, kernels, events and studies"));
    document_add_table(document, "Methods", "methods", methods, name_and_description);
    document_add_table(document, "Kernels", "kernels", kernel_rows, name_and_description);
    document_add_table(document, title, "aliases", list_aliases(all, cpu.core),
                       (const char *const[]){"name", "name", "description", "description", "code",
                                             "code", "approximate", "only close: it counts", NULL});
    document_add_table(document, "Studies", "studies", study_rows, name_and_description);
    json_object_set_new(document, "results", all);
    return 0;
}

const struct command command_list = {
    .name = "list",
    .summary = "List the methods, kernels, event aliases and studies",
    .examples = "  pmc-compare list\n",
    .options = OPTIONS_OUTPUT,
    .run = run,
};
