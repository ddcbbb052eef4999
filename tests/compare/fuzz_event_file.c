/* libFuzzer target: any bytes as an event file give a consistent list or a numbered error. */
#include "events/event_file.h"
#include "text/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* Its steps use each part once and leave one value. Written out, it parses to the same steps. */
static void check_formula(const struct event_list *list, const struct listed_event *event)
{
    const struct formula *formula = &event->formula;
    const char *names[EVENT_PARTS_MAX];
    uint32_t depth = 0, terms = 0;
    struct expression again;
    struct rdpmc_error error;

    for (uint32_t i = 0; i < formula->count; i++) {
        depth += formula->steps[i].kind <= STEP_CONSTANT ? 1 : -1;
        terms += formula->steps[i].kind == STEP_TERM;
        require(depth >= 1 && depth <= FORMULA_OPERANDS_MAX);
    }
    require(depth == 1 && terms == event->part_count);
    require(!isinf(event_value(event, (const double[EVENT_PARTS_MAX]){1, 0, 3, 1e300})));
    for (uint32_t part = 0; part < EVENT_PARTS_MAX; part++)
        names[part] = "LOADS";
    /* A constant that was 5e-1 comes back as 0.5, which may have two readings. */
    if (event_list_parse(list, &again, formula_text(formula, names), &error)) {
        require(strstr(error.cause, "may be a number"));
        return;
    }
    for (uint32_t i = 0; again.count == terms && i < formula->count; i++)
        require(again.formula.steps[i].kind == formula->steps[i].kind);
}

static void check_list(const struct event_list *list)
{
    require(list_count(list->events) > 0);
    LIST_FOR_EACH (event, list->events) {
        require(event->label[0] && (event->unavailable != NULL) == (event->part_count == 0));
        for (uint32_t part = 0; part < event->part_count; part++)
            require(event->parts[part].term < list_count(list->terms));
        if (event->formula.count)
            check_formula(list, event);
        for (const struct listed_event *other = list_items(list->events); other < event; other++)
            require(!text_equal(other->label, event->label));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* libpfm4 stays unloaded: searching it for a suggestion would take nearly all the time, and
     * the fuzzer of event names covers that. */
    const struct rdpmc_core *core = rdpmc_core_named("broadwell");
    struct rdpmc_error error;
    struct event_list list = {
        .core = core, .domain = RDPMC_DOMAIN_USER, .preset_table = "home/share/papi_events.csv"};
    FILE *stream = fmemopen((uint8_t *)data, size, "r");
    g_autofree char *text = NULL;

    text_stream_read(&text, stream, size, &error);
    fclose(stream);
    if (text && ((*text == '{' && event_list_add_all(&list, text, &error) == 0) ||
                 event_file_parse(&list, text, &error) == 0))
        check_list(&list);
    else if (text)
        require(!strncmp(error.cause, "line ", 5) || !strcmp(error.cause, "it lists no event"));
    event_list_free(&list);
    return 0;
}
