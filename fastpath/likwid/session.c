/* From likwid_markerInit to likwid_markerClose. LIKWID sets the counters up, pins the threads and
 * switches the groups; the front serves either all regions in between, or none. */
#include "fastpath/drop_in_variable.h"
#include "fastpath/fortran_text.h"
#include "fastpath/notice.h"
#include "library.h"
#include "own_counters.h"
#include "result_file.h"
#include "sharers.h"

#include <errno.h>
#include <pthread.h>

#define PATH_VARIABLE "LIKWID_FILEPATH"
/* From 5.5 on, a close leaves LIKWID running, with the results in its memory. */
#define FIRST_THAT_STAYS_OPEN 5

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int32_t minor_version;
static bool is_started; /* LIKWID is, so that it ignores another init */

/* Without them, LIKWID says that it runs without its markers. */
static bool has_variables(void)
{
    return getenv("LIKWID_MODE") && getenv("LIKWID_EVENTS") && getenv("LIKWID_THREADS") &&
           getenv(PATH_VARIABLE);
}

/* Under perf_event the threads' own events take the place of LIKWID's. */
static void begin_turn(void)
{
    if (marker_plan.uses_perf_event)
        likwid()->perfmon_stopCounters();
    marker_begin_turn((uint32_t)likwid()->perfmon_getIdOfActiveGroup() % marker_plan.group_count);
    own_counters_prepare(marker_turn());
}

static int start_serving(struct rdpmc_error *error)
{
    minor_version = likwid_check(error);
    if (minor_version < 0) {
        likwid()->Init();
        return error->code;
    }
    if (marker_plan_make(error) || (marker_plan.uses_perf_event && sharers_watch(error)))
        return error->code;
    if (!(marker_setting.tables = region_tables_make()))
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    likwid_bind_callers();
    begin_turn();
    return 0;
}

void likwid_markerInit(void)
{
    struct rdpmc_error error;

    pthread_mutex_lock(&mutex);
    if (is_started || !has_variables() || !drop_in_variable(true))
        likwid()->Init();
    else if (start_serving(&error))
        notice("the markers are left to LIKWID: %s", rdpmc_error_message(&error).text);
    is_started |= has_variables();
    pthread_mutex_unlock(&mutex);
}

void likwid_markerThreadInit(void)
{
    likwid()->ThreadInit();
    own_counters_prepare(marker_turn());
}

void likwid_markerNextGroup(void)
{
    pthread_mutex_lock(&mutex);
    likwid()->NextGroup();
    if (marker_turn().number && marker_plan.group_count > 1) {
        own_counters_stop_all();
        begin_turn();
    }
    pthread_mutex_unlock(&mutex);
}

int likwid_markerWriteFile(const char *path)
{
    if (!marker_turn().number)
        return likwid()->WriteFile(path);

    const int32_t regions = path ? result_file_write(path) : -EFAULT;
    return regions < 0 ? regions : 0;
}

/* LIKWID gives the counters back only if it has a region to write. Our file replaces its own. */
static void close_likwid(void)
{
    if (marker_plan.uses_perf_event)
        likwid()->perfmon_startCounters();
    likwid()->StartRegion("none");
    likwid()->StopRegion("none");
    likwid()->Close();
}

static void stop_serving(void)
{
    const char *path = getenv(PATH_VARIABLE);

    marker_end_turns();
    own_counters_stop_all();
    sharers_forget();
    if (minor_version < FIRST_THAT_STAYS_OPEN)
        close_likwid();
    if (!path)
        notice("cannot write LIKWID's results: " PATH_VARIABLE " is no longer set");
    else if (result_file_write(path) > 0 && minor_version >= FIRST_THAT_STAYS_OPEN)
        likwid()->perfmon_readMarkerFile(path);
}

void likwid_markerClose(void)
{
    pthread_mutex_lock(&mutex);
    if (marker_turn().number)
        stop_serving();
    else
        likwid()->Close();
    is_started &= minor_version >= FIRST_THAT_STAYS_OPEN;
    pthread_mutex_unlock(&mutex);
}

/* In a liblikwid that was linked with -Bsymbolic-functions, its own would not come here. */
#define FORTRAN(name, call) PAPI_RDPMC_API void name(void) __attribute__((alias(#call)));
FORTRAN(likwid_markerinit_, likwid_markerInit)
FORTRAN(likwid_markerthreadinit_, likwid_markerThreadInit)
FORTRAN(likwid_markernextgroup_, likwid_markerNextGroup)
FORTRAN(likwid_markerclose_, likwid_markerClose)

PAPI_RDPMC_API fortran_call likwid_markerwritefile_;
void likwid_markerwritefile_(const char *path, int length)
{
    WITH_C_STRING(path, length, likwid_markerWriteFile(copy));
}
