/* The overlay mirrors the host's layout, so redirecting a path is putting a prefix before it. */
#include "path.h"

#include <linux/fcntl.h>

#include "descriptor.h"
#include "software.h"

#define PATH_BYTES SETTINGS_PATH_BYTES
#define MSR_MAJOR 202
#define MACHINE_LINK "/memfd:" MACHINE_FILE_NAME " (deleted)"
#define NONE (-1)

/* Each covers all below it. '#' stands for a number. What the overlay lacks is thereby hidden. */
static const char *const overlaid[] = {
    "/dev/cpu",
    "/dev/mem",
    "/dev/msr#",
    "/proc/bus/pci",
    "/proc/cpuinfo",
    "/proc/sys/kernel/nmi_watchdog",
    "/proc/sys/kernel/perf_event_paranoid",
    "/sys/bus/cpu/devices/cpu#/cache",
    "/sys/bus/event_source/devices",
    "/sys/devices/cpu",
    "/sys/devices/cpu_atom",
    "/sys/devices/cpu_core",
    "/sys/devices/system/cpu/cpu#/cache",
};

/* Which argument is the path. If it is the second, the first is the folder that it starts from. */
static const struct path_call {
    uint32_t number;
    int8_t path, open_flags;
} path_calls[] = {
    {__NR_open, 0, 1},          {__NR_openat, 1, 2},       {__NR_creat, 0, NONE},
    {__NR_stat, 0, NONE},       {__NR_lstat, 0, NONE},     {__NR_newfstatat, 1, NONE},
    {__NR_statx, 1, NONE},      {__NR_access, 0, NONE},    {__NR_faccessat, 1, NONE},
    {__NR_faccessat2, 1, NONE}, {__NR_readlink, 0, NONE},  {__NR_readlinkat, 1, NONE},
    {__NR_getxattr, 0, NONE},   {__NR_lgetxattr, 0, NONE}, {__NR_chdir, 0, NONE},
};

/* Gives what follows the pattern in `path`, or NULL. */
static const char *after_pattern(const char *path, const char *pattern, uint32_t *number)
{
    for (; *pattern; pattern++) {
        if (*pattern == '#' && VG_(isdigit)(*path)) {
            char *end;

            *number = VG_(strtoll10)(path, &end);
            path = end;
        } else if (*path++ != *pattern) {
            return NULL;
        }
    }
    return !*path || *path == '/' ? path : NULL;
}

static bool is_overlaid(const char *path)
{
    uint32_t number;

    for (size_t i = 0; i < LENGTH(overlaid); i++) {
        if (after_pattern(path, overlaid[i], &number))
            return true;
    }
    return false;
}

/* Appends the parts of `path`, without empty ones, "." and "..". */
static void append_parts(char *whole, const char *path)
{
    size_t length = VG_(strlen)(whole);

    while (*path) {
        const size_t part = VG_(strcspn)(path, "/");

        if (part == 2 && path[0] == '.' && path[1] == '.') {
            while (length && whole[--length] != '/')
                continue;
        } else if (part > 1 || (part == 1 && path[0] != '.')) {
            whole[length++] = '/';
            VG_(memcpy)(whole + length, path, part);
            length += part;
        }
        path += part + (path[part] == '/');
    }
    whole[length] = '\0';
}

/* The absolute path as the guest means it, also when it starts from a folder of the overlay. */
static bool resolve(char whole[2 * PATH_BYTES], int folder_fd, const char *path)
{
    whole[0] = '\0';
    if (path[0] != '/') {
        const size_t prefix = VG_(strlen)(machine.settings.overlay);
        char link[32] = "/proc/self/cwd", folder[PATH_BYTES];

        if (folder_fd != AT_FDCWD)
            VG_(sprintf)(link, "/proc/self/fd/%d", folder_fd);

        const SSizeT length = VG_(readlink)(link, folder, sizeof folder - 1);
        if (length <= 0)
            return false;
        folder[length] = '\0';
        append_parts(whole, VG_(strncmp)(folder, machine.settings.overlay, prefix)
                                ? folder
                                : folder + prefix);
    }
    append_parts(whole, path);
    return true;
}

static bool modifies(uint64_t flags)
{
    return (flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC);
}

static int64_t open_overlaid(const char *path, const char *redirected, uint64_t flags)
{
    uint32_t cpu = 0;
    const char *rest = after_pattern(path, "/dev/cpu/#/msr", &cpu);
    const int64_t missing = HOST_CALL(access, (uint64_t)redirected);

    if (missing)
        return flags & O_CREAT ? -EACCES : missing;
    if (rest && !*rest)
        return machine_has_fault(FAULT_DENIED) ? -EACCES : descriptor_open_msr(cpu, flags);
    return modifies(flags) ? -EACCES : HOST_CALL(open, (uint64_t)redirected, flags);
}

/* The real device under another name, such as a symbolic link. */
static bool is_host_msr(int folder_fd, const char *path)
{
    struct vki_stat status;

    return HOST_CALL(newfstatat, folder_fd, (uint64_t)path, (uint64_t)&status, 0) == 0 &&
           VKI_S_ISCHR(status.st_mode) && (status.st_rdev >> 8 & 0xfff) == MSR_MAJOR;
}

/* In /proc/self/fd, a virtual descriptor shows what the real one would. */
static int64_t read_descriptor_link(const char *path, uint64_t buffer, int32_t capacity)
{
    char target[sizeof MACHINE_LINK + 1] = "";
    uint32_t pid = VG_(getpid)(), fd = 0;

    if (!after_pattern(path, "/proc/self/fd/#", &fd) && after_pattern(path, "/proc/#", &pid) &&
        pid == (uint32_t)VG_(getpid)())
        fd = VG_(strtoll10)(VG_(strrchr)(path, '/') + 1, NULL);
    if (capacity <= 0 || pid != (uint32_t)VG_(getpid)() ||
        VG_(readlink)(path, target, sizeof target - 1) < 0 ||
        VG_(strcmp)(target, MACHINE_LINK) != 0)
        return PASS_ON;

    const struct descriptor descriptor = descriptor_identify((int)fd);
    if (descriptor.kind == DESCRIPTOR_OTHER)
        return PASS_ON;
    if (descriptor.kind == DESCRIPTOR_MSR)
        VG_(sprintf)(target, "/dev/cpu/%u/msr", descriptor.cpu);
    else
        VG_(strcpy)(target, PERF_LINK);

    const int32_t length = (int32_t)VG_(strlen)(target);
    const int32_t bytes = length < capacity ? length : capacity;
    return guest_write(buffer, target, bytes) ? bytes : -EFAULT;
}

static int64_t serve(const struct path_call *call, const uint64_t arguments[6])
{
    static char given[PATH_BYTES], path[2 * PATH_BYTES], redirected[3 * PATH_BYTES];
    const int folder_fd = call->path ? (int)arguments[0] : AT_FDCWD;
    const bool opens = call->open_flags != NONE || call->number == __NR_creat;
    const uint64_t flags =
        call->open_flags != NONE ? arguments[call->open_flags] : O_CREAT | O_WRONLY;
    uint64_t changed[6];

    if (!guest_read_string(given, arguments[call->path], sizeof given) || !given[0] ||
        !resolve(path, folder_fd, given))
        return PASS_ON;
    if (!is_overlaid(path)) {
        if (call->number == __NR_readlink || call->number == __NR_readlinkat)
            return read_descriptor_link(path, arguments[call->path + 1],
                                        (int32_t)arguments[call->path + 2]);
        return opens && is_host_msr(folder_fd, given) ? -EACCES : PASS_ON;
    }

    const char *slash = given[VG_(strlen)(given) - 1] == '/' ? "/" : "";
    VG_(sprintf)(redirected, "%s%s%s", machine.settings.overlay, path, slash);
    if (opens)
        return open_overlaid(path, redirected, flags);
    VG_(memcpy)(changed, arguments, sizeof changed);
    changed[call->path] = (uint64_t)redirected;
    return host_call_with(call->number, changed);
}

int64_t path_serve(uint64_t number, const uint64_t arguments[6])
{
    for (size_t i = 0; i < LENGTH(path_calls); i++) {
        if (path_calls[i].number == number)
            return serve(&path_calls[i], arguments);
    }
    return PASS_ON;
}
