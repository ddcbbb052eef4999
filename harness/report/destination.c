/* Writes a finished report to its place. Regular files are replaced atomically. */
#include "destination.h"

#include "machine/rank.h"
#include "text/text.h"

#include <errno.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

struct target {
    enum {
        TARGET_STDOUT,
        TARGET_STREAM,
        TARGET_FILE,
    } kind;
    const char *file; /* after following links, so that a link stays a link */
    bool exists;
    struct stat status;
};

int destination_expand(const char **path, const char *pattern, struct rdpmc_error *error)
{
    g_autoptr(GString) expanded = g_string_new("");

    for (const char *next = pattern; *next; next++) {
        if (*next != '%' || *++next == '%')
            g_string_append_c(expanded, *next);
        else if (*next == 'h')
            g_string_append(expanded, g_get_host_name());
        else if (*next == 'r')
            g_string_append_printf(expanded, "%" G_GINT64_FORMAT, MAX(process_rank(), 0));
        else
            return rdpmc_advise(
                rdpmc_error_set(error, -EINVAL, "--output '%.200s' has an unknown %% sequence",
                                pattern),
                "use %%h for the host, %%r for the rank, or %%%% for a percent sign");
    }
    *path = text_keep(expanded->str);
    return 0;
}

static const char *advice_for(int cause)
{
    switch (cause) {
    case ENOENT:
        return "create its folder first";
    case EISDIR:
        return "name a file inside it";
    case EACCES:
    case EPERM:
        return "the file and its folder must both be writable";
    case ENOSPC:
    case EDQUOT:
        return "free some space, or choose another place with --output";
    default:
        return "choose another place with --output";
    }
}

static int explain(const char *path, int cause, const char *words, struct rdpmc_error *error)
{
    rdpmc_error_set(error, -EIO, "cannot write %.250s: %s", path ? path : "standard output",
                    words ? words : strerror(cause));
    return rdpmc_advise(error, "%s", advice_for(cause));
}

/* /dev/stderr and /dev/fd/N lead through /proc to a file that someone holds open. Replacing it
 * would cut them off from it. */
static bool is_in_proc(const char *folder)
{
    struct statfs status;

    return statfs(folder, &status) == 0 && status.f_type == PROC_SUPER_MAGIC;
}

/* stat has already refused a loop. */
static int follow_links(struct target *target)
{
    for (;;) {
        g_autofree char *folder = g_path_get_dirname(target->file);
        g_autofree char *link = g_file_read_link(target->file, NULL);

        if (!link)
            return access(folder, W_OK | X_OK) ? -errno : 0;
        if (is_in_proc(folder)) {
            target->kind = TARGET_STREAM;
            return 0;
        }
        target->file = text_join(*link == '/' ? "" : folder, "/", text_keep(link));
    }
}

static bool is_standard_output(const struct stat *status)
{
    struct stat output;

    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status->st_dev &&
           output.st_ino == status->st_ino;
}

static int find_target(struct target *target, const char *path)
{
    *target = (struct target){.kind = TARGET_STDOUT, .file = path};
    if (!path)
        return 0;
    target->exists = stat(path, &target->status) == 0;
    if (!target->exists && errno != ENOENT)
        return -errno;
    if (target->exists && S_ISDIR(target->status.st_mode))
        return -EISDIR;
    if (target->exists && is_standard_output(&target->status))
        return 0;
    if (target->exists && access(path, W_OK) != 0)
        return -errno;
    target->kind = target->exists && !S_ISREG(target->status.st_mode) ? TARGET_STREAM : TARGET_FILE;
    return target->kind == TARGET_FILE ? follow_links(target) : 0;
}

int destination_check(const char *path, struct rdpmc_error *error)
{
    struct target target;
    const int cause = -find_target(&target, path);

    return cause ? explain(path, cause, NULL, error) : 0;
}

static int replace_file(const struct target *target, const char *path, const GString *bytes,
                        struct rdpmc_error *error)
{
    const mode_t mode = target->exists ? target->status.st_mode & ACCESSPERMS : DEFFILEMODE;
    g_autoptr(GError) problem = NULL;
    sigset_t all, before;

    /* A signal waits until the temporary file has been renamed or removed. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (g_file_set_contents_full(target->file, bytes->str, (gssize)bytes->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                 (int)mode, &problem) &&
        target->exists)
        chmod(target->file, mode); /* past the umask; some file systems have no modes to keep */
    sigprocmask(SIG_SETMASK, &before, NULL);
    return problem ? explain(path, problem->code == G_FILE_ERROR_NOSPC ? ENOSPC : EIO,
                             problem->message, error)
                   : 0;
}

int destination_check_input(const char *path, const char *option, const char *input,
                            struct rdpmc_error *error)
{
    struct stat a, b;

    if (!path || stat(path, &a) || stat(input, &b) || !S_ISREG(a.st_mode) || a.st_dev != b.st_dev ||
        a.st_ino != b.st_ino)
        return 0;
    return rdpmc_advise(
        rdpmc_error_set(error, -EINVAL,
                        "%.250s is both read and named by %s, which would replace it", input,
                        option),
        "choose another name");
}

int destination_write(const char *path, const GString *bytes, struct rdpmc_error *error)
{
    struct target target;
    const int cause = -find_target(&target, path);

    if (cause)
        return explain(path, cause, NULL, error);
    if (target.kind == TARGET_FILE)
        return replace_file(&target, path, bytes, error);

    FILE *stream = target.kind == TARGET_STDOUT ? stdout : fopen(target.file, "ae");
    const bool written =
        stream && fwrite(bytes->str, 1, bytes->len, stream) == bytes->len && !fflush(stream);
    const int status = written ? 0 : explain(path, errno, NULL, error);
    if (stream && stream != stdout)
        fclose(stream);
    return status;
}
