/* The records come through a ring in a file of the temporary folder. */
#include "watch.h"

#include "machine/process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_NS 20000000

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static volatile sig_atomic_t launcher;

/* What the terminal sends has reached the program already. */
static void pass_on(int signal, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code != SI_KERNEL)
        kill(launcher, signal);
}

static struct audit_ring *create_ring(const char *path, struct rdpmc_error *error)
{
    const int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int cause = file < 0 ? errno : posix_fallocate(file, 0, sizeof(struct audit_ring));
    struct audit_ring *ring =
        cause ? NULL : mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    cause = ring == MAP_FAILED ? errno : cause;
    if (file >= 0)
        close(file);
    if (!cause)
        return ring;
    rdpmc_error_set(error, -EIO, "cannot create %s: %s", path, strerror(cause));
    rdpmc_error_advise(error, "set TMPDIR to a folder with %zu MB free", (sizeof *ring >> 20) + 1);
    return NULL;
}

static pid_t start(const struct watched_program *program, const struct session *session,
                   const char *ring_path, struct rdpmc_error *error)
{
    const int streams[] = {STDIN_FILENO, STDERR_FILENO};
    text_list argv LIST_AUTO = {0};

    vpmu_command_start(&argv, &session->simulation);
    list_add(argv, text_after("--audit=", ring_path));
    list_add(argv, "--");
    for (char *const *word = program->argv; *word; word++)
        list_add(argv, *word);
    list_add(argv, NULL);
    return process_start(&(struct process){.argv = list_items(argv),
                                           .environment = (const char *const *)program->environment,
                                           .descriptors = streams,
                                           .descriptor_count = program->prints_to_stderr
                                                                   ? G_N_ELEMENTS(streams)
                                                                   : 0},
                         error);
}

/* Gives how many records there have been. */
static uint32_t drain(struct audit_ring *ring, struct replay *replay)
{
    const uint32_t written = __atomic_load_n(&ring->written, __ATOMIC_ACQUIRE);

    while (ring->taken != written) {
        replay_take(replay, &ring->slots[ring->taken % AUDIT_SLOTS]);
        /* Orders our reading of the slot before its reuse. */
        __atomic_store_n(&ring->taken, ring->taken + 1, __ATOMIC_RELEASE);
    }
    return written;
}

static int follow(struct audit_ring *ring, struct replay *replay)
{
    const struct timespec poll = {0, POLL_NS};
    struct sigaction before[G_N_ELEMENTS(passed_signals)];
    int status = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i],
                  &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, &before[i]);
    while (waitpid(launcher, &status, WNOHANG) == 0)
        syscall(SYS_futex, &ring->written, FUTEX_WAIT, drain(ring, replay), &poll);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i], &before[i], NULL);
    drain(ring, replay);
    replay_finish(replay);
    return status;
}

int watch_program(const struct watched_program *program, const struct session *session,
                  struct replay *replay, struct rdpmc_error *error)
{
    const char *path = text_printf("%s/audit", session->scratch);
    struct audit_ring *ring = create_ring(path, error);

    if (!ring)
        return error->code;
    ring->reader = getpid();
    LIST_FOR_EACH (pattern, program->layers)
        g_strlcpy(ring->layers[ring->layer_count++], *pattern, AUDIT_LAYER_BYTES);
    signal(SIGCHLD, SIG_DFL); /* were it ignored, the kernel would discard the status */
    launcher = start(program, session, path, error);

    const int status = launcher < 0 ? launcher : follow(ring, replay);
    ring->reader = 0;
    munmap(ring, sizeof *ring);
    return status;
}
