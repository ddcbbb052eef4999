/* pmc-compare: picks the subcommand, runs it, and writes its result. */
#include "command.h"

#include "exec_library.h"

#include "machine/memory.h"
#include "measure/kernel_build.h"
#include "measure/progress.h"
#include "report/destination.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int analyse(struct invocation *invocation, struct result *result, struct rdpmc_error *error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%FT%TZ");
    struct request *request = &invocation->request;
    int status = 0;

    result->date = text_keep(date);
    request->reports_to_stdout = !invocation->output.path;
    if (invocation->drop_in)
        exec_library_drop_in(request->operands[0]);
    if (invocation->command->options & OPTIONS_WORKERS)
        status = session_open(&request->session, &request->settings, &result->warnings, error);
    if (!status)
        status = invocation->command->analyse(result, request, error);
    progress_clear();

    /* Rows that are all unavailable still say why, but must not replace a saved result. */
    if (!status || (status == -ENODATA && result_has_rows(result) && !invocation->output_path)) {
        struct rdpmc_error unwritten;

        missing_methods_describe(result, &request->session);
        if (output_write(&invocation->output, &result, 1, &unwritten))
            status = (*error = unwritten).code;
    }
    session_close(&request->session);
    if (!status && request->verdict.code)
        status = (*error = request->verdict).code;
    return status;
}

static int protect_inputs(struct invocation *invocation, struct rdpmc_error *error)
{
    const struct request *request = &invocation->request;
    const enum result_kind kind = invocation->command->kind;
    const bool takes_files =
        kind == RESULT_COUNT || kind == RESULT_AUDIT || invocation->command->run;
    g_autofree char *program =
        kind == RESULT_AUDIT ? g_find_program_in_path(request->operands[0]) : NULL;

    list_add(invocation->inputs, request->baseline);
    list_add(invocation->inputs, text_intern(program));
    for (size_t i = 0; takes_files && i < request->operand_count; i++)
        list_add(invocation->inputs, request->operands[i]);
    LIST_FOR_EACH (input, invocation->inputs) {
        text_list files LIST_AUTO = *input ? kernel_files(*input) : (text_list){0};

        LIST_FOR_EACH (file, files) {
            if (destination_check_input(invocation->output.path, "--output", *file, error) ||
                destination_check_input(request->callgrind, "--callgrind", *file, error))
                return error->code;
        }
    }
    return 0;
}

static int prepare_callgrind(struct invocation *invocation, struct rdpmc_error *error)
{
    const char **path = &invocation->request.callgrind, *report = invocation->output.path;

    if (!**path || !strcmp(*path, "-"))
        return rdpmc_fail(error, -EINVAL, "--callgrind needs the name of a file");
    if (destination_expand(path, *path, error) || destination_check(*path, error))
        return error->code;

    g_autofree char *own = g_canonicalize_filename(*path, NULL);
    g_autofree char *other = report ? g_canonicalize_filename(report, NULL) : NULL;
    return text_equal(own, other)
               ? rdpmc_fail(error, -EINVAL, "--callgrind and --output name the same file")
               : 0;
}

int main(int argc, char **argv)
{
    text_list words = {0};
    struct rdpmc_error error = {0};
    int status = 0;

    memory_watch();
    for (int i = 0; i < argc; i++)
        list_add(words, i ? argv[i] : "pmc-compare");

    struct invocation *invocation = options_parse(argc, argv);
    const struct command *command = invocation->command;
    struct result *result = result_new(command->kind);
    result->argv = words;
    if (command->options & OPTIONS_OUTPUT)
        status = output_prepare(&invocation->output, invocation->format, invocation->output_path,
                                &error);
    if (!status && invocation->request.callgrind)
        status = prepare_callgrind(invocation, &error);
    if (!status)
        status = protect_inputs(invocation, &error);
    if (!status)
        status =
            command->run ? command->run(invocation, &error) : analyse(invocation, result, &error);
    if (!status && fflush(stdout))
        status = rdpmc_fail(&error, -EIO, "cannot write to standard output: %s", strerror(errno));

    const int own_status = status ? command_complain(&error) : EXIT_SUCCESS;
    const int exit_status = result->exit_status > 0 ? (int)result->exit_status : own_status;
    result_free(result);
    return exit_status;
}
