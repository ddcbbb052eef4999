/* list: the methods, kernels, event aliases, studies and CPU models. */
#include "analysis.h"

#include "events/cpu_model.h"
#include "kernels/table.h"
#include "studies/study.h"

#include <inttypes.h>

struct item {
    const char *kind, *name, *description;
    const char *code, *approximate; /* an event's */
};

typedef LIST(struct item) item_list;

/* clang-format off */
static const struct schema item_schema = SCHEMA(item,
    FIELD(item, kind),
    FIELD(item, name, .title = "name"),
    FIELD(item, description, .title = "description"),
    FIELD(item, code, .optional = true, .title = "code"),
    FIELD(item, approximate, .optional = true, .title = "only close: it counts"));
/* clang-format on */

static void add_kind(struct result *result, item_list all, const char *kind, const char *title,
                     const char *name)
{
    item_list some = {0};

    LIST_FOR_EACH (item, all) {
        if (text_equal(item->kind, kind))
            list_add(some, *item);
    }

    struct listing *listing =
        result_add_listing(result, title, name, &item_schema, some, &item_schema);
    if (!list_items(some)->code)
        g_array_set_size(listing->columns.array, 2); /* the other two are an event's */
}

int analyse_list(struct result *result, struct request *request, struct rdpmc_error *error)
{
    text_list models LIST_AUTO = cpu_model_names();
    item_list all = {0}, cpus LIST_AUTO = {0};
    struct rdpmc_cpu cpu;

    (void)request;
    rdpmc_cpu_detect(&cpu);
    for (size_t i = 0; i < method_count; i++)
        list_add(all, {"method", method_table[i].name, .description = method_table[i].description});
    for (size_t i = 0; i < KERNEL_USER; i++)
        list_add(all, {"kernel", kernels[i].name, .description = kernels[i].description});
    for (size_t i = 0; study_at(i); i++)
        list_add(all, {"study", study_at(i)->name, .description = study_at(i)->question});
    for (size_t i = 0; i < RDPMC_ALIAS_COUNT; i++) {
        const struct rdpmc_encoding *encoding = &cpu.core->aliases[i];

        list_add(all, {"event", rdpmc_aliases[i].name, rdpmc_aliases[i].meaning,
                       encoding->config ? text_printf("r%04" PRIx64, encoding->config) : "none",
                       encoding->stand_in ? encoding->stand_in : ""});
    }
    LIST_FOR_EACH (name, models) {
        struct cpu_model model;

        if (cpu_model_named(&model, *name, error) == 0)
            list_add(cpus, {"cpu", *name,
                            .description = text_printf("%s, %s", cpu_model_signature(&model),
                                                       model.core->name)});
    }

    result->title = "Methods, kernels, events, studies and CPUs";
    add_kind(result, all, "method", "Methods", "methods");
    add_kind(result, all, "kernel", "Kernels", "kernels");
    add_kind(result, all, "event",
             text_printf("Event aliases, with their codes on this CPU (%s)", cpu.core->name),
             "aliases");
    add_kind(result, all, "study", "Studies", "studies");
    add_kind(result, cpus, "cpu", "CPUs, for explain --cpu-model", "cpus");
    result_add_listing(result, NULL, "results", &item_schema, all, NULL);
    return 0;
}
