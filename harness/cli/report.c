/* report: draws one saved result as its command did, or several side by side. */
#include "command.h"

static int write_results(const struct output *output, struct result *const *results, size_t count,
                         struct rdpmc_error *error)
{
    if (count == 1 || output->format->joins_rows)
        return output_write(output, results, count, error);

    struct result *comparison = result_new(RESULT_REPORT);
    compare_results(comparison, results, count);

    const int status = output_write(output, &comparison, 1, error);
    result_free(comparison);
    return status;
}

int command_report(struct invocation *invocation, struct rdpmc_error *error)
{
    const size_t count = invocation->request.operand_count;
    char **paths = invocation->request.operands;
    struct result **results = g_new0(struct result *, count);
    int status = 0;

    for (size_t i = 0; i < count && !status; i++)
        status = result_load(&results[i], paths[i], count == 1, error);
    if (!status)
        status = write_results(&invocation->output, results, count, error);
    for (size_t i = 0; i < count; i++)
        result_free(results[i]);
    g_free(results);
    return status;
}
