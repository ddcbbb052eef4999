/* The life of PAPI's high-level API in the front. PAPI's own gets all regions or none. */
#include "high_level.h"

#include "changes.h"
#include "drop_in.h"
#include "fastpath/notice.h"
#include "lifetime.h"
#include "papi_component/counters/thread.h"
#include "region_file.h"
#include "serving.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KNOWN_MAJOR 7

struct instant {
    uint64_t cycles;
    int64_t nanoseconds;
};

enum high_level_state high_level_state;

static struct region_file file;
static struct instant first_instant;
static uint32_t epoch; /* of PAPI's life, in which the events were chosen */
static struct recording *recordings;
static __thread struct recording *own_recording;

/* The best of a few, since a switch may fall between the two clocks. */
static struct instant now(void)
{
    struct instant best = {0, 0};
    uint64_t least = UINT64_MAX;

    for (uint32_t attempt = 0; attempt < 4; attempt++) {
        struct timespec time;
        const uint64_t before = __builtin_ia32_rdtsc();

        clock_gettime(CLOCK_MONOTONIC, &time);

        const uint64_t width = __builtin_ia32_rdtsc() - before;
        if (width < least) {
            least = width;
            best = (struct instant){before + width / 2, time.tv_sec * 1000000000 + time.tv_nsec};
        }
    }
    return best;
}

/* Times come from the time-stamp counter, at the rate that it had over the whole run. */
static void write_output(void)
{
    const struct instant last = now();

    if (high_level_state == HIGH_LEVEL_RECORDING)
        region_file_write(&file, __atomic_load_n(&recordings, __ATOMIC_ACQUIRE),
                          (double)(last.nanoseconds - first_instant.nanoseconds) /
                              (double)(last.cycles - first_instant.cycles));
}

static unsigned long thread_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

static unsigned long process_id(void)
{
    return (unsigned long)getpid();
}

/* NULL if the front records the regions. */
static const char *find_obstacle(void)
{
    const char *threads = getenv("PAPI_HL_THREAD_MULTIPLE");
    const int version = lifetime_initialise();

    if (version < 0)
        return "PAPI does not start";
    behind()->thread_init(!threads || strtol(threads, NULL, 10) == 1 ? thread_id : process_id);
    region_events_choose(&file.events);
    if (PAPI_VERSION_MAJOR(version) != KNOWN_MAJOR)
        return "drop-in mode writes only the file of PAPI 7";
    if (file.events.obstacle)
        return file.events.obstacle;
    if (file.events.kind == HOT_RDPMC ? !behind_component_error() : !drop_in_is_on())
        return "they have events of another component than perf_event";
    return region_file_prepare(&file, version) && atexit(write_output) == 0 ? NULL
                                                                            : "out of memory";
}

static void decide(void)
{
    const char *obstacle = behind_has_front() ? "" : find_obstacle();

    if (obstacle)
        drop_in_decline("the high-level regions are", obstacle);
    epoch = lifetime_epoch;
    first_instant = now();
    high_level_state = obstacle ? HIGH_LEVEL_PAPIS : HIGH_LEVEL_RECORDING;
}

bool high_level_has_set(void)
{
    return thread_line()->region_set != PAPI_NULL && epoch == lifetime_epoch;
}

static void release_set(void)
{
    if (high_level_has_set())
        changes_discard_set(thread_line()->region_set);
    thread_line()->region_set = PAPI_NULL;
}

static void on_thread_exit(void)
{
    release_set();
    if (thread_line()->cursor)
        region_log_trim(thread_line());
}

int high_level_fail(int code, const char *cause)
{
    if (__atomic_exchange_n(&high_level_state, HIGH_LEVEL_FAILED, __ATOMIC_RELAXED) !=
        HIGH_LEVEL_FAILED)
        notice("PAPI's high-level regions stop, and write no output: %s", cause);
    release_set();
    thread_line()->cursor = NULL;
    return code;
}

static bool start_recording(void)
{
    static struct rdpmc_watcher watcher = {.at_exit = on_thread_exit};
    struct recording *recording = calloc(1, sizeof *recording);

    if (!recording || !thread_line_claim() || !rdpmc_thread_watch(&watcher) ||
        !region_log_grow(&recording->log, thread_line(), 0)) {
        free(recording);
        return false;
    }
    thread_line()->region_events = (uint8_t)file.events.count;
    recording->thread = (pid_t)thread_id();
    recording->next = __atomic_load_n(&recordings, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&recordings, &recording->next, recording, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    own_recording = recording;
    return true;
}

/* Looking a name up is not safe in two threads at once. */
static int make_set(struct thread_line *line)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    int code;

    pthread_mutex_lock(&mutex);
    code = PAPI_create_eventset(&line->region_set);
    for (uint32_t i = 0; code == PAPI_OK && i < file.events.count; i++)
        code = PAPI_add_named_event(line->region_set, file.events.names[i]);
    pthread_mutex_unlock(&mutex);
    return code;
}

/* The first read of a set that was left to PAPI binds symbols and faults pages in. */
static int start_set(struct thread_line *line)
{
    long long values[RDPMC_GROUP_MAX];
    int code = line->region_set == PAPI_NULL ? make_set(line) : PAPI_OK;

    behind()->rate_stop();
    if (code == PAPI_OK)
        code = PAPI_start(line->region_set);
    if (code != PAPI_OK)
        return code;
    PAPI_read(line->region_set, values);
    if (hot_set_at(line->region_set))
        hot_set_at(line->region_set)->has_regions = true;
    return PAPI_OK;
}

static bool set_runs(void)
{
    int state;

    return high_level_has_set() && PAPI_state(thread_line()->region_set, &state) == PAPI_OK &&
           state & PAPI_RUNNING;
}

static int fail_to_start(int code)
{
    char cause[PAPI_2MAX_STR_LEN];

    if (code == PAPI_EISRUN)
        return high_level_fail(code, "the thread runs another event set");
    snprintf(cause, sizeof cause, "a thread cannot start its events: %s",
             code == PAPI_ECNFLCT ? "the counters are in use" : behind()->strerror(code));
    return high_level_fail(code, cause);
}

int high_level_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, decide);
    if (high_level_state == HIGH_LEVEL_PAPIS) {
        if (!thread_line()->leaves_regions_to_papi && behind_calls_front())
            serving_excuse_next_start();
        thread_line_claim();
        thread_line()->leaves_regions_to_papi = true;
        return PAPI_OK;
    }
    if (high_level_state == HIGH_LEVEL_FAILED)
        return high_level_fail(PAPI_EMISC, "");
    if (epoch != lifetime_epoch) {
        notice("a high-level region after PAPI_shutdown is not recorded");
        return PAPI_ENOINIT;
    }
    if (!own_recording && !start_recording())
        return high_level_fail(PAPI_ENOMEM, "out of memory");

    const int code = set_runs() ? PAPI_OK : start_set(thread_line());
    return code == PAPI_OK ? code : fail_to_start(code);
}

int high_level_stop(void)
{
    return set_runs() ? PAPI_stop(thread_line()->region_set, NULL) : PAPI_ENOEVNT;
}

struct region_log *high_level_log(void)
{
    return &own_recording->log;
}
