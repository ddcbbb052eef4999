/* A user's kernel file: compiled if need be, and tried once before any method sees it. */
#include "user_kernel.h"

#include "kernels/table.h"
#include "machine/process.h"
#include "worker_run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORDS_MAX 256

struct words {
    const char *argv[WORDS_MAX + 1];
    size_t count;
};

static void add_word(struct words *words, const char *word)
{
    if (words->count < WORDS_MAX)
        words->argv[words->count] = word;
    words->count++;
}

/* Splits at blanks, in place. Quotes group words; nothing is expanded. */
static bool add_words(struct words *words, char *text)
{
    while (*(text += strspn(text, " \t\n"))) {
        char *out = text, quote = '\0';

        add_word(words, out);
        for (; *text && (quote || !strchr(" \t\n", *text)); text++) {
            if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                *out++ = *text;
        }
        if (quote)
            return false;
        text += *text != '\0';
        *out = '\0';
    }
    return true;
}

static int run_compiler(const struct words *words, const char *file, struct rdpmc_error *error)
{
    static const int descriptors[] = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};

    if (words->count > WORDS_MAX)
        return rdpmc_fail(error, -EINVAL, "--cflags: the compiler's command has more than %d words",
                          WORDS_MAX);

    const pid_t pid = process_start(
        &(struct process){.argv = words->argv, .descriptors = descriptors, .descriptor_count = 3},
        error);
    if (pid < 0)
        return rdpmc_fail(error, -EIO, "%s; install gcc, set CC, or give a built .so", error->text);
    return process_wait(pid) ? rdpmc_fail(error, -EINVAL, "%s does not compile", file) : 0;
}

/* The user's options come last, so that they win and so that -l finds what it is needed for. */
static int compile(const char *source, const char *library, const struct settings *settings,
                   struct rdpmc_error *error)
{
    const char *const fixed[] = {"-O2", "-g",    "-shared", "-fPIC", "-fno-semantic-interposition",
                                 "-o",  library, source};
    const char *chosen = getenv("CC");
    char *compiler = strdup(chosen && *chosen ? chosen : "cc"),
         *flags = strdup(settings->cflags ? settings->cflags : "");
    struct words words = {.count = 0};
    bool balanced = compiler && flags && add_words(&words, compiler);

    for (size_t i = 0; i < sizeof fixed / sizeof fixed[0]; i++)
        add_word(&words, fixed[i]);
    balanced = balanced && add_words(&words, flags);

    const int status =
        balanced ? run_compiler(&words, settings->kernel_file, error)
                 : rdpmc_fail(error, -EINVAL, "--cflags or CC has a quote that is not closed");
    free(compiler);
    free(flags);
    return status;
}

static int try_once(struct user_kernel *kernel, const struct session *session, uint64_t bytes,
                    struct rdpmc_error *error)
{
    struct job job = job_for(session, JOB_TRY_KERNEL, "");
    struct worker_run run;
    struct record record;

    job.kernels[job.kernel_count++] = (struct job_kernel){KERNEL_USER, bytes};
    snprintf(job.kernel_library, sizeof job.kernel_library, "%s", kernel->library.text);
    for (worker_start(&run, session, method_catalog[0].worker, &job); worker_next(&run, &record);)
        continue;
    if (run.died)
        rdpmc_error_format(&kernel->failure, "the kernel %s", run.failure.text);
    return run.failure.text[0] && !run.died ? rdpmc_fail(error, -EINVAL, "%s", run.failure.text)
                                            : 0;
}

int user_kernel_prepare(struct user_kernel *kernel, const struct session *session,
                        const struct settings *settings, uint64_t bytes, struct rdpmc_error *error)
{
    const char *file = settings->kernel_file, *base = basename(file), *dot = strrchr(base, '.');
    const bool built = (dot && !strcmp(dot, ".so")) || strstr(base, ".so.");
    struct path source;
    struct stat status;

    *kernel = (struct user_kernel){.name = ""};
    if (!realpath(file, source.text) || stat(source.text, &status) || access(source.text, R_OK))
        return rdpmc_fail(error, -EINVAL, "%s: %s", file, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return rdpmc_fail(error, -EINVAL, "%s is not a file", file);
    snprintf(kernel->name, sizeof kernel->name, "%.*s",
             (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base)), base);
    kernel->library = source;
    if (!built) {
        snprintf(kernel->library.text, sizeof kernel->library.text, "%s/kernel.so",
                 session->scratch);

        const int compiled = compile(source.text, kernel->library.text, settings, error);
        if (compiled)
            return compiled;
    }
    return try_once(kernel, session, bytes, error)
               ? rdpmc_fail(error, -EINVAL, "%s: %s", file, error->text)
               : 0;
}
