/* LIKWID tries /tmp/likwid-PID 1,000 times, 2.5 ms apart. The daemon first runs two shell
 * pipelines, whose every process starts Valgrind anew, and that can take longer. So each try waits
 * a little: no longer, since Valgrind holds signals back meanwhile. */
#include "daemon.h"

#include "machine.h"

#define SOCKET_NAME "/likwid-"
#define POLL_NS 5000000
#define POLLS_A_TRY 50

/* 0 unless the path is a daemon's. LIKWID's build chooses the folder. */
static int32_t daemon_of(const char *path)
{
    const char *name = VG_(strrchr)(path, '/');
    char *end;

    if (!name || VG_(strncmp)(name, SOCKET_NAME, sizeof SOCKET_NAME - 1) != 0)
        return 0;

    const int32_t pid = (int32_t)VG_(strtoll10)(name + sizeof SOCKET_NAME - 1, &end);
    return *end ? 0 : pid;
}

void daemon_await(uint64_t address, uint32_t bytes)
{
    const struct vki_timespec pause = {0, POLL_NS};
    struct {
        struct vki_sockaddr_un peer;
        char terminator;
    } copy = {0};

    if (bytes > sizeof copy.peer || !guest_read(&copy.peer, address, bytes) ||
        copy.peer.sun_family != VKI_AF_UNIX)
        return;

    const int32_t pid = daemon_of(copy.peer.sun_path);
    for (uint32_t i = 0; pid > 0 && i < POLLS_A_TRY; i++) {
        if (HOST_CALL(access, (uint64_t)copy.peer.sun_path) != -ENOENT || host_thread_is_dead(pid))
            return;
        HOST_CALL(nanosleep, (uint64_t)&pause);
    }
}
