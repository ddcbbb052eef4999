/* The JSON file that PAPI's high-level API writes at exit. */
#include "papi_hl_output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int papi_hl_output_count(const json_t *document, uint64_t region, const char *event, int64_t *count,
                         struct rdpmc_error *error)
{
    const json_t *thread = json_object_get(json_object_get(document, "threads"), "0");
    char key[24], *end;

    snprintf(key, sizeof key, "%" PRIu64, region);

    const json_t *values = json_object_get(json_object_get(thread, "regions"), key);
    if (!values)
        return rdpmc_fail(error, -ENOENT, "PAPI's high-level output lacks region %s", key);

    const char *text = json_string_value(json_object_get(values, event));
    if (!text)
        return rdpmc_fail(error, -ENOENT, "PAPI's high-level API dropped the event %s", event);
    errno = 0;
    *count = strtoll(text, &end, 10);
    if (end == text || *end || errno || *count < 0)
        return rdpmc_fail(error, -EINVAL, "PAPI's high-level API gave '%s' as the count of %s",
                          text, event);
    return 0;
}
