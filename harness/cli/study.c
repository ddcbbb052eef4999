/* study: one classic puzzle, measured. */
#include "command.h"
#include "values.h"

#include "measure/document.h"
#include "studies/study.h"

#include <errno.h>

#define STUDIES_MAX 16

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    const char *names[STUDIES_MAX] = {NULL};
    json_t *document = invocation->document;
    uint32_t position;

    for (size_t i = 0; studies[i]; i++)
        names[i] = studies[i]->name;
    if (value_choice(invocation->operands[0], names, &position, error))
        return rdpmc_fail(error, -EINVAL, "the study %s", error->text);

    const struct study *study = studies[position];
    const struct settings *settings = &invocation->settings;
    if (settings->kernel_count || settings->kernel_file || settings->event_source_count)
        return rdpmc_fail(error, -EINVAL,
                          "a study chooses its own kernels and events; use 'run' for yours");

    const int status = session_choose_source(&invocation->session, settings, error);
    if (status && !(status == -ENODEV && study->works_by_clock && settings->source == SOURCE_AUTO))
        return status;
    json_object_set_new(document, "study", json_string(study->name));
    json_object_set_new(document, "title", json_string(study->question));
    document_describe_session(document, &invocation->session);
    document_describe_settings(document, settings);
    return study->run(document, &invocation->session, *settings, error);
}

const struct command command_study = {
    .name = "study",
    .operands = "NAME",
    .summary = "Measure one classic puzzle, and draw the conclusion",
    .examples = "  pmc-compare study hot-array\n"
                "  pmc-compare study single-load\n"
                "  pmc-compare study per-access\n"
                "  pmc-compare study flushed-line --output flushed.html\n"
                "  pmc-compare study perf-vs-papi\n",
    .options = OPTIONS_OF_RUN,
    .operands_min = 1,
    .operands_max = 1,
    .run = run,
};
