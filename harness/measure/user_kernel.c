/* A user's kernel file: compiled if need be, and tried once before any method sees it. */
#include "user_kernel.h"

#include "kernels/table.h"
#include "machine/parts.h"
#include "machine/process.h"
#include "worker_run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Splits as a shell would, but expands nothing. */
static int add_words(text_list *argv, const char *text, const char *what, struct rdpmc_error *error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(text, NULL, &words, &problem) &&
        problem->code != G_SHELL_ERROR_EMPTY_STRING)
        return rdpmc_fail(error, -EINVAL, "%s has a quote that is not closed", what);
    for (char **word = words; word && *word; word++)
        list_add(*argv, text_intern(*word));
    return 0;
}

/* The user's options come last, so that they win and so that -l finds what it is needed for. */
static int compile(const char *source, const char *library, const struct settings *settings,
                   struct rdpmc_error *error)
{
    static const int descriptors[] = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};
    const char *const fixed[] = {"-O2", "-g",    "-shared", "-fPIC", "-fno-semantic-interposition",
                                 "-o",  library, source};
    text_list argv LIST_AUTO = {0};

    if (add_words(&argv, text_is_empty(getenv("CC")) ? "cc" : getenv("CC"), "CC", error))
        return -EINVAL;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        list_add(argv, fixed[i]);
    if (settings->cflags && add_words(&argv, settings->cflags, "--cflags", error))
        return -EINVAL;
    list_add(argv, NULL);

    const pid_t pid = process_start(&(struct process){.argv = list_items(argv),
                                                      .descriptors = descriptors,
                                                      .descriptor_count = 3},
                                    error);
    if (pid < 0)
        return rdpmc_advise(error, "install gcc, set CC, or give a built .so");
    return process_wait(pid)
               ? rdpmc_fail(error, -EINVAL, "%s does not compile", settings->kernel_file)
               : 0;
}

static int try_once(struct user_kernel *kernel, const struct session *session, uint64_t bytes,
                    struct rdpmc_error *error)
{
    struct job job = job_for(session, JOB_TRY_KERNEL, "");
    struct worker_run run;
    struct record record;

    job.kernels[job.kernel_count++] = (struct job_kernel){KERNEL_USER, bytes};
    g_strlcpy(job.kernel_library, kernel->library, sizeof job.kernel_library);
    for (worker_start(&run, session, DIRECT_WORKER, &job); worker_next(&run, &record);)
        continue;
    *error = run.failure;
    if (!run.died)
        return error->code;
    kernel->failure = reason_of(error);
    return 0;
}

int user_kernel_prepare(struct user_kernel *kernel, const struct session *session,
                        const struct settings *settings, uint64_t bytes, struct rdpmc_error *error)
{
    const char *file = settings->kernel_file, *base = basename(file), *dot = strrchr(base, '.');
    const bool built = g_str_has_suffix(base, ".so") || strstr(base, ".so.");
    char source[PATH_MAX];

    if (!realpath(file, source) || access(source, R_OK))
        return rdpmc_fail(error, -EINVAL, "%s: %s", file, strerror(errno));
    if (!g_file_test(source, G_FILE_TEST_IS_REGULAR))
        return rdpmc_fail(error, -EINVAL, "%s is not a file", file);
    *kernel = (struct user_kernel){
        .name = text_printf("%.*s", (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base)),
                            base),
        .library = built ? text_keep(source) : text_printf("%s/kernel.so", session->scratch)};
    if (!built && compile(source, kernel->library, settings, error))
        return error->code;
    return try_once(kernel, session, bytes, error)
               ? rdpmc_wrap(error, error->code, "%s: %s", file, error->cause)
               : 0;
}
