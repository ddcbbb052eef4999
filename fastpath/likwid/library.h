/* Behind the front: whichever liblikwid the program has. It is under the GPL, so it is found at run
 * time, and its calls are declared here. */
#ifndef LIKWID_LIBRARY_H
#define LIKWID_LIBRARY_H

#include "fastpath/interpose.h"
#include "papi_component/events/error.h"
#include "papi_component/papi_rdpmc_page.h"

#define MARKER_PREFIX "likwid_marker"

PAPI_RDPMC_API void likwid_markerInit(void), likwid_markerThreadInit(void),
    likwid_markerNextGroup(void), likwid_markerClose(void);
PAPI_RDPMC_API int likwid_markerRegisterRegion(const char *name),
    likwid_markerStartRegion(const char *name), likwid_markerStopRegion(const char *name),
    likwid_markerResetRegion(const char *name), likwid_markerWriteFile(const char *path);
PAPI_RDPMC_API void likwid_markerGetRegion(const char *name, int *event_count, double *counts,
                                           double *seconds, int *calls);

#define EACH_MARKER_CALL(row)                                                                      \
    row(Init) row(ThreadInit) row(NextGroup) row(Close) row(RegisterRegion) row(StartRegion)       \
        row(StopRegion) row(ResetRegion) row(WriteFile) row(GetRegion)

/* The head of what get_configuration gives. */
struct likwid_configuration {
    const char *paths[4];
    int access_mode;
};

#define LIKWID_ACCESS_PERF_EVENT (-1)

/* row(result, name, parameters) */
/* clang-format off */
#define EACH_LIKWID_CALL(row)                                                                      \
    row(int, init_configuration, (void))                                                           \
    row(const struct likwid_configuration *, get_configuration, (void))                            \
    row(int, perfmon_getNumberOfGroups, (void))                                                    \
    row(int, perfmon_getIdOfActiveGroup, (void))                                                   \
    row(int, perfmon_getNumberOfEvents, (int group))                                               \
    row(const char *, perfmon_getCounterName, (int group, int event))                              \
    row(double, perfmon_getResult, (int group, int event, int thread))                             \
    row(int, perfmon_startCounters, (void))                                                        \
    row(int, perfmon_stopCounters, (void))                                                         \
    row(int, perfmon_readMarkerFile, (const char *path))                                           \
    row(uint64_t, timer_getCycleClock, (void))
/* clang-format on */

struct likwid_calls {
#define MARKER(name) __typeof__(likwid_marker##name) *(name);
#define OTHER(result, name, parameters)                                                            \
    result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    EACH_MARKER_CALL(MARKER) EACH_LIKWID_CALL(OTHER)
#undef MARKER
#undef OTHER
};

/* Without a liblikwid, or where it lacks a call, that call does nothing and gives -EFAULT. */
HIDDEN const struct likwid_calls *likwid(void);

/* By name: LIKWID's function, and the front's. 0 if there is none. */
HIDDEN uintptr_t likwid_function(const char *name);
HIDDEN uintptr_t likwid_front_function(const char *name);

/* The N of LIKWID 5.N; or an error if we do not know this version's result file, or if the program
 * uses LIKWID's counters by other calls than the markers. */
HIDDEN int32_t likwid_check(struct rdpmc_error *error);

/* Binds all calls of the markers. The dynamic linker would bind the first stop within its region.
 */
HIDDEN void likwid_bind_callers(void);

#endif
