/* report: draws one saved result as its command did, or several side by side. */
#include "command.h"

#include <errno.h>
#include <sys/stat.h>

static bool is_same_file(const char *output, const char *input)
{
    struct stat a, b;

    return output && !stat(output, &a) && !stat(input, &b) && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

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
    int status = 0;

    for (size_t i = 0; i < count; i++) {
        if (is_same_file(invocation->output.path, paths[i]))
            return rdpmc_advise(
                rdpmc_error_set(error, -EINVAL,
                                "%.250s is both read and named by --output, which would replace it",
                                paths[i]),
                "choose another name");
    }

    struct result **results = g_new0(struct result *, count);
    for (size_t i = 0; i < count && !status; i++)
        status = result_load(&results[i], paths[i], count == 1, error);
    if (!status)
        status = write_results(&invocation->output, results, count, error);
    for (size_t i = 0; i < count; i++)
        result_free(results[i]);
    g_free(results);
    return status;
}
