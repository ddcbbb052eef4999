/* What the virtual PMU tells `audit` of a program's calls to PAPI and LIKWID. Both sides come from
 * one build, so the structs lie in their shared file as they are. */
#ifndef VPMU_AUDIT_RECORD_H
#define VPMU_AUDIT_RECORD_H

#include <stdbool.h>

#include "model.h"

#define AUDIT_VALUES 32
#define AUDIT_FRAMES 8
#define AUDIT_TEXT_BYTES 1024
#define AUDIT_SLOTS 1024

enum audit_kind {
    AUDIT_NONE,

    /* PAPI's low-level calls. What they call in turn is not recorded. */
    AUDIT_NAME, /* `text` names the event whose code is values[0] */
    AUDIT_CREATE,
    AUDIT_CLEANUP,
    AUDIT_ADD, /* `count` codes; or with none, the event in `text` */
    AUDIT_REMOVE,
    AUDIT_START,
    AUDIT_RESET,
    AUDIT_WRITE,
    AUDIT_READ,
    AUDIT_ACCUM, /* `values` are what the call added */
    AUDIT_STOP,

    /* LIKWID's markers, with what each counter read last. `text` is the region's name. */
    AUDIT_MARKER_START,
    AUDIT_MARKER_STOP,

    /* PAPI's high-level calls. Each follows the low-level calls that it made. */
    AUDIT_REGION_BEGIN,
    AUDIT_REGION_END,
    AUDIT_REGION_OTHER,

    /* Not calls. */
    AUDIT_OBJECT, /* `text` is the path of `library` */
    AUDIT_FORK,   /* values[0] is the parent process */
    AUDIT_THREAD_EXIT,
    AUDIT_PROCESS_EXIT
};

enum audit_linkage {
    LINKAGE_SHARED,
    LINKAGE_STATIC,
    LINKAGE_DROP_IN
};

/* An instruction: its file, and its address as that file was linked. */
struct audit_site {
    uint64_t object, address;
};

struct audit_frame {
    struct audit_site site; /* of a call */
    uint64_t activation;    /* tells one run of the calling function from the next */
};

/* All that a thread has done inside the API. */
struct audit_cost {
    struct tallies work;
    uint64_t syscalls;
};

struct audit_record {
    enum audit_kind kind;
    enum audit_linkage linkage;
    bool failed;
    bool inner; /* made by a high-level call */
    int32_t set;
    uint32_t count, frame_count;
    uint64_t process, thread, library;

    /* All that the thread has done outside the API: in the caches that the counters see, and in
     * those that the API never touches. */
    struct tallies program, clean;
    struct audit_cost before, after; /* the call */

    struct audit_frame frames[AUDIT_FRAMES]; /* the innermost first */
    int64_t values[AUDIT_VALUES];
    struct model models[COUNTERS]; /* of a marker's values */
    char text[AUDIT_TEXT_BYTES];
};

/* Writers hold the machine's lock. The reader sleeps on `written`, as a futex. */
struct audit_ring {
    _Alignas(4096) uint32_t written;
    int32_t reader; /* its pid; 0 once it has stopped reading */
    _Alignas(64) uint32_t taken;
    _Alignas(64) struct audit_record slots[AUDIT_SLOTS];
};

#endif
