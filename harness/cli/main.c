/* pmc-compare: picks the subcommand, runs it, and writes its document. */
#include "command.h"
#include "options.h"
#include "remedy.h"

#include "measure/json_value.h"
#include "measure/progress.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const struct command *const commands[] = {
    &command_run,     &command_list,  &command_doctor, &command_timing,
    &command_explain, &command_sweep, &command_blame,  &command_study,
    &command_report,  &command_env,   &command_exec,   NULL,
};

static json_t *start_document(const struct command *command, char *const *argv)
{
    const time_t now = time(NULL);
    json_t *words = json_pack("[s]", "pmc-compare");
    char date[32];

    strftime(date, sizeof date, "%FT%TZ", gmtime(&now));
    while (*++argv)
        json_array_append_new(words, **argv ? text_value(*argv) : json_string(""));
    return json_pack("{si ss sn sb ss so}", "format", RESULT_FORMAT, "command", command->name,
                     "source", "simulated", false, "date", date, "argv", words);
}

/* Rows that are all unavailable still say why, but must not replace a saved result. */
static int write_document(struct invocation *invocation, int status, struct rdpmc_error *error)
{
    const int64_t rank = output_rank();

    if (!json_object_get(invocation->document, "results") ||
        (status && (status != -ENODATA || invocation->output_path)))
        return status;
    json_object_set_new(json_object_get(invocation->document, "host"), "rank",
                        rank < 0 ? json_null() : json_integer(rank));
    remedy_describe(invocation->document, &invocation->session);

    const int written = output_write(&invocation->output, invocation->document, error);
    return written ? written : status;
}

static int carry_out(struct invocation *invocation, struct rdpmc_error *error)
{
    const struct command *command = invocation->command;
    int status = 0;

    if (command->options & OPTIONS_OUTPUT)
        status =
            output_prepare(&invocation->output, invocation->format, invocation->output_path, error);
    if (!status && command->options & OPTIONS_WORKERS)
        status = session_open(&invocation->session, &invocation->settings, error);
    if (!status)
        status = command->run(invocation, error);
    progress_clear();
    status = write_document(invocation, status, error);
    session_close(&invocation->session);
    return status;
}

int main(int argc, char **argv)
{
    static struct invocation invocation;
    struct rdpmc_error error = {""};

    invocation.command = options_find_command(argc, argv);
    invocation.document = start_document(invocation.command, argv);
    options_parse(&invocation, argc, argv);

    int status = carry_out(&invocation, &error);
    json_decref(invocation.document);
    if (!status && fflush(stdout))
        status = rdpmc_fail(&error, -EIO, "cannot write to standard output: %s", strerror(errno));
    if (!status)
        return EXIT_SUCCESS;
    fprintf(stderr, "pmc-compare: %s\n", error.text);
    return status == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
