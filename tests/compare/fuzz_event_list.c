/* libFuzzer target: any bytes as an event list, as perf's listing or as a CPU's name give events
 * that can be found and encoded, or an error. */
#include "events/perf_list.h"
#include "events/vendor_json.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_table(struct vendor_table *table, const struct cpu_model *cpu)
{
    LIST_FOR_EACH (listed, table->events) {
        struct rdpmc_error error = {0};
        struct rdpmc_event event;
        const struct vendor_event *found = vendor_table_find(table, listed->name, cpu, &error);

        require(found ? !error.code : error.code < 0 && error.cause[0]);
        if (found)
            require(vendor_event_encode(found, &event, cpu->core, &error) ? error.cause[0] != '\0'
                                                                          : event.config != 0);
    }
    vendor_table_free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const models[] = {"skylake", "zen4", "arrowlake-atom"};
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    struct vendor_table table = {.title = "a list"};
    struct rdpmc_error error;
    struct cpu_model cpu;

    if (size > 32 || cpu_model_named(&cpu, text, &error))
        require(cpu_model_named(&cpu, models[size % G_N_ELEMENTS(models)], &error) == 0);
    require(cpu.core && cpu.pmu && cpu.pfm_name);
    if (vendor_json_parse(&table, text, NULL, &error))
        require(error.code < 0 && error.cause[0]);
    check_table(&table, &cpu);
    perf_list_parse(&table, text);
    check_table(&table, &cpu);
    return 0;
}
