/* An event as the kernel takes it. */
#ifndef RDPMC_EVENT_H
#define RDPMC_EVENT_H

#include "core.h"
#include "error.h"

/* With "rdpmc:::" before it, a name fits PAPI's 128-byte buffers. */
#define RDPMC_NAME_MAX 119

/* The event-select register. */
#define EVTSEL_EVENT UINT64_C(0xff)
#define EVTSEL_UMASK UINT64_C(0xff00)
#define EVTSEL_USR (UINT64_C(1) << 16)
#define EVTSEL_OS (UINT64_C(1) << 17)
#define EVTSEL_EDGE (UINT64_C(1) << 18)
#define EVTSEL_INT (UINT64_C(1) << 20)
#define EVTSEL_ANY (UINT64_C(1) << 21)
#define EVTSEL_ENABLE (UINT64_C(1) << 22)
#define EVTSEL_INV (UINT64_C(1) << 23)
#define EVTSEL_CMASK UINT64_C(0xff000000)
#define EVTSEL_AMD_EVENT_HIGH (UINT64_C(0xf) << 32)
#define EVTSEL_INTEL_TSX (UINT64_C(3) << 32)
#define EVTSEL_INTEL_UMASK_HIGH (UINT64_C(0xff) << 40)
#define EVTSEL_CONTROL (EVTSEL_USR | EVTSEL_OS | EVTSEL_INT | EVTSEL_ENABLE)
#define EVTSEL_INTEL_REFERENCE_CYCLES UINT64_C(0x0300) /* Linux's name for fixed counter 2 */

/* In rdpmc's ECX: selects Intel's fixed counters. */
#define RDPMC_ECX_FIXED (UINT32_C(1) << 30)

#define RDPMC_TOPDOWN_REFUSAL                                                                      \
    "top-down pseudo-events are shares of one register, not counters; use perf stat --topdown"

enum rdpmc_domain {
    RDPMC_DOMAIN_UNSET, /* the name did not say; the event set's domain applies */
    RDPMC_DOMAIN_USER,
    RDPMC_DOMAIN_KERNEL,
    RDPMC_DOMAIN_ALL
};

enum rdpmc_event_kind {
    RDPMC_EVENT_RAW,      /* config is in the event-select register's layout */
    RDPMC_EVENT_GENERIC,  /* PERF_TYPE_HARDWARE */
    RDPMC_EVENT_CACHE,    /* PERF_TYPE_HW_CACHE */
    RDPMC_EVENT_SOFTWARE, /* PERF_TYPE_SOFTWARE */
    RDPMC_EVENT_BARE      /* config is the ECX of a counter that someone else programmed */
};

struct rdpmc_event {
    enum rdpmc_event_kind kind;
    enum rdpmc_domain domain;
    uint64_t config;
    uint64_t config1; /* the extra MSR of offcore, load-latency and front-end events */
};

static inline bool rdpmc_event_equals(const struct rdpmc_event *a, const struct rdpmc_event *b)
{
    return a->kind == b->kind && a->domain == b->domain && a->config == b->config &&
           a->config1 == b->config1;
}

struct rdpmc_suggestion;

/* Where the vendors' names are looked up. */
struct rdpmc_table {
    /* -ENOENT, with `error` untouched, for a name that it does not have. */
    int (*find)(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                const struct rdpmc_core *core, struct rdpmc_error *error);
    /* Offers all its names. NULL spares the search for a hint. */
    void (*offer)(struct rdpmc_suggestion *suggestion);
    /* Adds to the error of an unknown name where it has looked. It may be NULL. */
    void (*explain)(struct rdpmc_error *error);
};

#endif
