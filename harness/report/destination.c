/* Writes a finished report to its place. Regular files are replaced atomically. */
#include "destination.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_LINKS 40 /* as the kernel */

struct target {
    enum {
        TARGET_STDOUT,
        TARGET_STREAM,
        TARGET_FILE,
    } kind;
    char file[PATH_MAX];   /* after following links, so that a link stays a link */
    char folder[PATH_MAX]; /* with its final slash */
    bool exists;
    struct stat status;
};

int destination_expand(char path[PATH_MAX], const char *pattern, int64_t rank,
                       struct rdpmc_error *error)
{
    size_t length = 0;

    path[0] = '\0';
    for (const char *next = pattern; *next; next++) {
        char piece[HOST_NAME_MAX + 1] = {*next};

        if (*next == '%') {
            next++;
            if (*next == 'h')
                gethostname(piece, sizeof piece - 1);
            else if (*next == 'r')
                snprintf(piece, sizeof piece, "%" PRId64, rank < 0 ? 0 : rank);
            else if (*next != '%')
                return rdpmc_fail(error, -EINVAL,
                                  "--output '%.200s' has an unknown %% sequence; use %%h for the "
                                  "host, %%r for the rank, or %%%% for a percent sign",
                                  pattern);
        }
        length += (size_t)snprintf(path + length, PATH_MAX - length, "%s", piece);
        if (length >= PATH_MAX)
            return rdpmc_fail(error, -EINVAL,
                              "--output '%.60s...' is longer than %d bytes; use a shorter path",
                              pattern, PATH_MAX - 1);
    }
    return 0;
}

static const char *remedy(int cause)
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

static int explain(int status, const char *path, struct rdpmc_error *error)
{
    if (status == 0)
        return 0;
    /* To callers, -EINVAL means wrong usage. */
    return rdpmc_fail(error, status == -EINVAL ? -EIO : status, "cannot write %.300s: %s; %s",
                      *path ? path : "standard output", strerror(-status), remedy(-status));
}

/* /dev/stderr and /dev/fd/N lead through /proc to a file that someone holds open. Replacing it
 * would cut them off from it. */
static bool is_in_proc(const char *folder)
{
    struct statfs status;

    return statfs(folder, &status) == 0 && status.f_type == PROC_SUPER_MAGIC;
}

static int follow_links(struct target *target)
{
    for (int hop = 0; hop < MAX_LINKS; hop++) {
        const char *slash = strrchr(target->file, '/');
        char link[PATH_MAX];

        snprintf(target->folder, PATH_MAX, "%.*s", slash ? (int)(slash - target->file + 1) : 2,
                 slash ? target->file : "./");

        const ssize_t length = readlink(target->file, link, sizeof link - 1);
        if (length < 0)
            return 0;
        if (is_in_proc(target->folder)) {
            target->kind = TARGET_STREAM;
            return 0;
        }
        link[length] = '\0';
        if (snprintf(target->file, PATH_MAX, "%s%s", link[0] == '/' ? "" : target->folder, link) >=
            PATH_MAX)
            return -ENAMETOOLONG;
    }
    return -ELOOP;
}

static bool is_standard_output(const struct stat *status)
{
    struct stat output;

    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status->st_dev &&
           output.st_ino == status->st_ino;
}

static int find_target(struct target *target, const char *path)
{
    *target = (struct target){.kind = TARGET_STDOUT};
    if (!*path)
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

    snprintf(target->file, PATH_MAX, "%s", path);
    if (target->exists && !S_ISREG(target->status.st_mode)) {
        target->kind = TARGET_STREAM;
        return 0;
    }
    target->kind = TARGET_FILE;

    const int status = follow_links(target);
    if (status == 0 && target->kind == TARGET_FILE && access(target->folder, W_OK | X_OK) != 0)
        return -errno;
    return status;
}

int destination_check(const char *path, struct rdpmc_error *error)
{
    struct target target;

    return explain(find_target(&target, path), path, error);
}

static int write_all(int descriptor, const char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t written = write(descriptor, bytes, length);

        if (written < 0 && errno != EINTR)
            return -errno;
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return 0;
}

static int write_stream(const char *path, const char *bytes, size_t length)
{
    const int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);

    if (descriptor < 0)
        return -errno;

    const int status = write_all(descriptor, bytes, length);
    return close(descriptor) != 0 && status == 0 ? -errno : status;
}

static int replace_file(const struct target *target, const char *bytes, size_t length)
{
    char temporary[PATH_MAX + 32];
    uint64_t unique;

    /* Not mkstemp, whose mode ignores the umask. Random, as other hosts may share the folder. */
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return -errno;
    snprintf(temporary, sizeof temporary, "%s.pmc-compare-%016" PRIx64, target->folder, unique);

    const mode_t mode = target->exists ? target->status.st_mode & ACCESSPERMS : DEFFILEMODE;
    const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return -errno;

    /* Some file systems have no modes to keep; that is no reason to lose the report. */
    if (target->exists)
        fchmod(descriptor, mode);

    int status = write_all(descriptor, bytes, length);
    if (status == 0 && fsync(descriptor) != 0 && errno != EINVAL)
        status = -errno;
    if (close(descriptor) != 0 && status == 0)
        status = -errno;
    if (status == 0 && rename(temporary, target->file) != 0)
        status = -errno;
    if (status != 0)
        unlink(temporary);
    return status;
}

static int write_target(const struct target *target, const char *bytes, size_t length)
{
    sigset_t all, before;

    if (target->kind == TARGET_STDOUT)
        return fflush(stdout) == 0 ? write_all(STDOUT_FILENO, bytes, length) : -errno;
    if (target->kind == TARGET_STREAM)
        return write_stream(target->file, bytes, length);

    /* A signal waits until the temporary file has been renamed or removed. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int status = replace_file(target, bytes, length);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

int destination_write(const char *path, const char *bytes, size_t length, struct rdpmc_error *error)
{
    struct target target;
    int status = find_target(&target, path);

    if (status == 0)
        status = write_target(&target, bytes, length);
    return explain(status, path, error);
}
