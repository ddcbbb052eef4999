/* A way of reading counters, as its worker process sees it. A worker runs one method, so a method
 * keeps its state in file scope. */
#ifndef METHOD_H
#define METHOD_H

#include "job/job.h"
#include "kernels/workload.h"
#include "list.h"
#include "syscall_count.h"

#include <errno.h>
#include <sys/types.h>

enum verdict {
    VERDICT_GOOD,
    VERDICT_DISTURBED,    /* Linux touched a counter; measure again */
    VERDICT_LOST,         /* an event was without a counter; open again */
    VERDICT_FAILED = -EIO /* see the error */
};

struct trial {
    const struct workload *workload;
    uint32_t copies;
    uint32_t stack_shift; /* already applied, unless the kernel runs in another process */
    bool locked;          /* the window is too long to go undisturbed */
    uint32_t *syscalls;   /* if set, gets the window's system calls; the counts are then void */
};

struct method {
    const char *name;
    uint32_t traits;
    int (*open)(const struct job *job, struct rdpmc_error *error);
    void (*close)(void); /* optional */
    enum verdict (*measure)(const struct trial *trial, int64_t *counts, struct rdpmc_error *error);

    /* Optional. After a failure: all that this machine lacks for it, as a mask of remedies. */
    uint32_t (*remedies)(const struct job *job);

    /* Optional. Whether other tasks on the CPU add to its counts; and if one of them works for it,
     * that process. */
    bool (*counts_whole_cpu)(pid_t *daemon);

    /* For a library that tells its counts only at exit: turns what measure left into counts. */
    int (*resolve)(int64_t *counts, struct rdpmc_error *error);

    /* One call of the API, for timing; with the most calls that it may be asked for, if any. */
    void (*call)(void);
    uint64_t calls_max;

    /* If its windows run in another process: the method that timing takes in its place. */
    const struct method *in_process;

    /* Prints the version and path of the library behind it. If that cannot work here, a second
     * line has the command that fixes it. */
    void (*print_library)(void);

    bool reopens; /* cheaply, so that each repetition can have a heap layout of its own */
};

#define NAME_AND_TRAITS(id, name, worker, traits, description)                                     \
    static const char id##_name[] __attribute__((unused)) = name;                                  \
    enum {                                                                                         \
        id##_traits = (traits)                                                                     \
    };
EACH_METHOD(NAME_AND_TRAITS)

/* Defines the method of a row in list.h. The other arguments set members of the struct. */
#define METHOD(id, ...)                                                                            \
    static const struct method id = {.name = id##_name, .traits = id##_traits, __VA_ARGS__};       \
    static const struct method *const id##_entry __attribute__((used, section("methods"))) = &(id)

/* A window is compiled once for each kernel and number of copies. The kernel is then part of the
 * window's own code, and needs no call, jump or stack line.
 *
 * DEFINE_WINDOWS(name) takes
 *     ALWAYS_INLINE enum verdict name(const struct workload *, enum kernel_id, uint32_t copies,
 *                                     int64_t *counts);
 * and defines name_table, for run_window. */
typedef enum verdict window_function(const struct workload *workload);
typedef window_function *const window_table[KERNEL_COUNT][COPY_COUNTS];

/* A fixed address takes no register, and around a user's kernel a window has none to spare. */
#define FIXED_ADDRESS __attribute__((visibility("hidden")))
extern int64_t window_counts[PASS_EVENTS_MAX] FIXED_ADDRESS;

#define WINDOW_FUNCTION(kernel, name, copies)                                                      \
    static enum verdict name##_##kernel##_##copies(const struct workload *workload)                \
    {                                                                                              \
        return name(workload, KERNEL_##kernel, copies, window_counts);                             \
    }
#define WINDOW_FUNCTIONS(kernel, name)                                                             \
    WINDOW_FUNCTION(kernel, name, 0)                                                               \
    WINDOW_FUNCTION(kernel, name, 1) WINDOW_FUNCTION(kernel, name, 2)
#define WINDOW_ROW(kernel, name) {name##_##kernel##_0, name##_##kernel##_1, name##_##kernel##_2},
#define LAST_WINDOW_ROWS(name)                                                                     \
    WINDOW_ROW(USER, name) WINDOW_ROW(TIMED_CHASE, name) WINDOW_ROW(TIMED_CHASE, name)
#define DEFINE_WINDOWS(name)                                                                       \
    EACH_ASSEMBLY_KERNEL(WINDOW_FUNCTIONS, name)                                                   \
    WINDOW_FUNCTIONS(USER, name)                                                                   \
    static window_table name##_table = {EACH_KERNEL(WINDOW_ROW, name) LAST_WINDOW_ROWS(name)}

static inline enum verdict run_window(window_table table, const struct trial *trial,
                                      int64_t *counts)
{
    if (trial->syscalls)
        syscall_count_begin();

    const enum verdict verdict = table[trial->workload->id][trial->copies](trial->workload);
    if (trial->syscalls)
        *trial->syscalls = syscall_count_end();
    for (uint32_t i = 0; counts && i < PASS_EVENTS_MAX; i++)
        counts[i] = window_counts[i];
    return verdict;
}

#endif
