/* What the virtual PMU tells `audit` of a program's calls to PAPI and LIKWID, and of its misses.
 * Both sides come from one build, so the structs lie in their shared file as they are. */
#ifndef VPMU_AUDIT_RECORD_H
#define VPMU_AUDIT_RECORD_H

#include <stdbool.h>

#include "model.h"

#define AUDIT_VALUES 32
#define AUDIT_FRAMES 8
#define AUDIT_ALLOCATION_FRAMES 12
#define AUDIT_MISSES 32
#define AUDIT_TEXT_BYTES 1024
#define AUDIT_SLOTS 1024
#define AUDIT_LAYERS 64
#define AUDIT_LAYER_BYTES 256

enum audit_kind {
    AUDIT_NONE,

    /* PAPI's low-level calls. What they call in turn is not recorded. */
    AUDIT_NAME,   /* `text` names the event whose code is values[0] */
    AUDIT_OPTION, /* `set` is the option, and `values` are the first three ints of its struct */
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
    AUDIT_MARKER_GET,
    AUDIT_MARKER_RESET,

    /* The function in `text` gave counts whose windows are not known. */
    AUDIT_UNFOLLOWED,

    /* PAPI's high-level calls. Each follows the low-level calls that it made. */
    AUDIT_REGION_BEGIN,
    AUDIT_REGION_READ,
    AUDIT_REGION_END,
    AUDIT_REGION_OTHER,

    /* Not calls. */
    AUDIT_TEXT,      /* a part of a long text, which the thread's next call ends */
    AUDIT_OBJECT,    /* `text` is the path of the file with that `number` */
    AUDIT_LAYER,     /* `text` is a known layer that was found, or a pattern that matched */
    AUDIT_DATUM,     /* before the first miss in it */
    AUDIT_MISSED,    /* by the thread, since its last such record */
    AUDIT_SET_UP,    /* the function in `text` caused `number` of the next AUDIT_MISSED's tallies */
    AUDIT_UNCOUNTED, /* the thread did this `work` without counting, while another one counted */
    AUDIT_FORK,      /* `number` is the parent process */
    AUDIT_THREAD_START, /* `text` is the program. The first thread starts again at its entry */
    AUDIT_THREAD_EXIT,  /* with all its `work` */
    AUDIT_PROCESS_EXIT
};

enum audit_linkage {
    LINKAGE_SHARED,
    LINKAGE_STATIC,
    LINKAGE_EMBEDDED, /* in some other shared library, which calls it directly */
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
    uint64_t readings;    /* the program's calls that read or set counters, and have returned */
    uint64_t layer_fills; /* the lines that a layer's own code brought into the L1D */
};

struct audit_call {
    enum audit_linkage linkage;
    bool failed;
    bool inner;   /* made by a high-level call */
    bool layered; /* made by a layer */
    int32_t set;
    uint32_t count, frame_count;
    uint64_t library;
    /* The innermost first, up to where libc or OpenMP's runtime called the program. */
    struct audit_frame frames[AUDIT_FRAMES];
    int64_t values[AUDIT_VALUES];
    struct model models[COUNTERS]; /* of a marker's values */

    /* All that the thread has done outside the API: in the caches that the counters see, and in
     * those that the API never touches. A high-level call leaves these to its reads. */
    struct tallies program, clean;
    struct audit_cost before, after; /* the program entered the API; this call returned */
    struct tallies aside; /* the part of before.work that was in calls without a reading */
};

struct audit_start {
    int64_t rank;        /* in its MPI job, or -1 */
    uint32_t ordinal;    /* in its process, by the order of creation */
    struct tallies work; /* so far, in the clean caches */
};

enum audit_datum_kind {
    DATUM_OTHER,
    DATUM_CODE,
    DATUM_STACK,
    DATUM_FILE,   /* what of sites[0].object has no symbol */
    DATUM_SYMBOL, /* at sites[0], and named in `text` */
    DATUM_ALLOCATION
};

/* What a line belongs to. Its number is the same in every process. */
struct audit_datum {
    uint64_t number;
    enum audit_datum_kind kind;
    uint32_t site_count;
    struct audit_site
        sites[AUDIT_ALLOCATION_FRAMES]; /* the calls that allocated, innermost first */
};

/* One tally of the caches, for one instruction and datum. */
struct audit_miss {
    struct audit_site code;
    uint64_t datum;
    uint16_t tally;
    bool has_symbol;   /* one covers the instruction */
    bool after_set_up; /* the API's set-up had evicted the line */
    uint64_t seen, clean;
};

struct audit_misses {
    uint32_t count;
    struct audit_miss of[AUDIT_MISSES];
};

struct audit_record {
    enum audit_kind kind;
    uint64_t process, thread;
    union {
        struct audit_call call;
        struct audit_start start;
        struct audit_datum datum;
        struct audit_misses misses;
        struct tallies work; /* in the clean caches */
        uint64_t number;
    };
    char text[AUDIT_TEXT_BYTES];
};

/* Writers hold the machine's lock. The reader sleeps on `written`, as a futex. */
struct audit_ring {
    _Alignas(4096) uint32_t written;
    int32_t reader; /* its pid; 0 once it has stopped reading */
    _Alignas(64) uint32_t taken;
    _Alignas(64) uint32_t layer_count;
    char layers[AUDIT_LAYERS][AUDIT_LAYER_BYTES]; /* the patterns of --layer */
    _Alignas(64) struct audit_record slots[AUDIT_SLOTS];
};

#endif
