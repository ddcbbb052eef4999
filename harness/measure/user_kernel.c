/* A user's kernel: built if need be, and tried once before any method sees it. */
#include "user_kernel.h"

#include "kernel_build.h"
#include "kernels/table.h"
#include "kernels/user_code.h"
#include "machine/parts.h"
#include "worker_run.h"

#include <errno.h>

const char *user_kernel_name(const struct kernel_source *source)
{
    if (source->is_snippet)
        return text_printf("asm: %s", source->text);

    text_list files LIST_AUTO = kernel_files(source->text);
    const char *base = basename(*list_items(files)), *dot = strrchr(base, '.');
    const char *stem = dot && dot > base ? text_printf("%.*s", (int)(dot - base), base) : base;
    for (enum kernel_id id = 0; id < KERNEL_USER; id++) {
        if (text_equal(stem, kernels[id].name))
            return base;
    }
    return stem;
}

void user_kernel_fill_job(const struct user_kernel *kernel, struct job *job)
{
    g_autofree char *folder = g_get_current_dir();

    g_strlcpy(job->kernel_library, kernel->library, sizeof job->kernel_library);
    g_strlcpy(job->kernel_folder, folder, sizeof job->kernel_folder);
}

/* A function that is static, in a Fortran module or overloaded in C++ would be left out in silence.
 * Its name is still among the library's strings. */
static void warn_of_hidden_functions(const struct user_kernel *kernel,
                                     const struct session *session, uint32_t found)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(kernel->library, false, NULL);

    for (enum user_role role = USER_PREPARE; file && role <= USER_SETUP; role++) {
        const char *name = user_role_names[role];

        if (found >> role & 1 || !memmem(g_mapped_file_get_contents(file),
                                         g_mapped_file_get_length(file), name, strlen(name)))
            continue;
        warning_add(session->warnings,
                    text_printf("%s seems to have a %s, which is not run: it must be "
                                "exported and declared just as kernel is.",
                                kernel->name, name));
    }
}

static int try_once(struct user_kernel *kernel, const struct session *session,
                    const struct job_kernel *sized, struct rdpmc_error *error)
{
    struct job job = job_for(session, JOB_TRY_KERNEL, "");
    struct worker_run run;
    struct record record;

    if (sized)
        job.kernels[job.kernel_count++] = *sized;
    user_kernel_fill_job(kernel, &job);
    worker_start(&run, session, DIRECT_WORKER, &job);
    run.kernel_name = kernel->name;
    for (bool is_first = true; worker_next(&run, &record); is_first = false) {
        if (is_first)
            warn_of_hidden_functions(kernel, session, record.item);
    }
    *error = run.failure;
    if (!run.died && error->code != -ENOTSUP)
        return error->code;
    kernel->failure = reason_of(error);
    return 0;
}

int user_kernel_prepare(struct user_kernel *kernel, const struct session *session,
                        const struct kernel_source *source, const char *cflags,
                        const struct job_kernel *sized, struct rdpmc_error *error)
{
    kernel->name = kernel->name ? kernel->name : user_kernel_name(source);
    if (kernel_build(kernel, source, cflags, session->scratch, error))
        return error->code;
    return try_once(kernel, session, sized, error)
               ? rdpmc_wrap(error, error->code, "%.200s: %s", source->text, error->cause)
               : 0;
}
