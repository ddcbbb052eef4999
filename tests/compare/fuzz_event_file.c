/* libFuzzer target: any bytes as an event file give a consistent list or a numbered error. */
#include "events/event_file.h"
#include "text/text_file.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_list(const struct event_list *list)
{
    require(list_count(list->events) > 0);
    LIST_FOR_EACH (event, list->events) {
        require(event->label[0] && (event->unavailable != NULL) == (event->part_count == 0));
        for (uint32_t part = 0; part < event->part_count; part++)
            require(event->parts[part].term < list_count(list->terms));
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
    if (text && event_file_parse(&list, text, &error) == 0)
        check_list(&list);
    else if (text)
        require(!strncmp(error.cause, "line ", 5) || !strcmp(error.cause, "it lists no event"));
    event_list_free(&list);
    return 0;
}
