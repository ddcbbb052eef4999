/* timing: what each API call costs on the real CPU, with or without a PMU. */
#include "command.h"

#include "measure/call_timing.h"
#include "measure/document.h"

#include <errno.h>

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    json_t *document = invocation->document;

    settings_default_methods(&invocation->settings, NULL);
    document_describe_session(document, &invocation->session);
    document_describe_settings(document, &invocation->settings);

    const int status =
        call_timing_measure(document, &invocation->session, &invocation->settings, false, error);
    json_t *row;
    size_t i;

    json_array_foreach (json_object_get(document, "results"), i, row) {
        if (json_is_number(json_object_get(row, "ns")))
            return status;
    }
    return status ? status
                  : rdpmc_fail(error, -ENODATA, "nothing could be measured: the host is too noisy");
}

const struct command command_timing = {
    .name = "timing",
    .summary = "Time each API call, and count the L1 lines it costs, by the clock",
    .examples = "  pmc-compare timing\n"
                "  pmc-compare timing --methods papi,perf-read --cpu 2 --format json\n",
    .options = OPTIONS_OUTPUT | OPTIONS_WORKERS,
    .run = run,
};
