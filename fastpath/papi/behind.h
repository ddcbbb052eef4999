/* What stands behind the front: a libpapi, reached through its public calls. preloaded/ finds the
 * program's own at run time. linked/ makes ours, which has the rdpmc component too. */
#ifndef BEHIND_H
#define BEHIND_H

#include "fastpath/interpose.h"
#include "papi_component/counters/set.h"
#include "papi_component/events/sums.h"
#include "papi_component/papi/codes.h"

#include <link.h>
#include <strings.h>

#define SLOW_PATH __attribute__((noinline, cold))

/* The calls that the front defines, without their PAPI_. */
/* clang-format off */
#define EACH_LOW_LEVEL_CALL(step)                                                                  \
    step(library_init) step(shutdown) step(unregister_thread)                                      \
    step(create_eventset) step(cleanup_eventset) step(destroy_eventset)                            \
    step(add_event) step(add_events) step(add_named_event)                                         \
    step(remove_event) step(remove_events) step(remove_named_event)                                \
    step(set_opt) step(attach) step(detach) step(set_multiplex)                                    \
    step(overflow) step(profil) step(sprofil)                                                      \
    step(start) step(stop) step(read) step(read_ts) step(accum) step(reset) step(write)            \
    step(state) step(num_events)                                                                   \
    step(flips_rate) step(flops_rate) step(ipc) step(epc)
#define EACH_HIGH_LEVEL_CALL(step)                                                                 \
    step(hl_region_begin) step(hl_read) step(hl_region_end) step(hl_stop)

/* Those that it only uses. */
#define EACH_OTHER_CALL(step)                                                                      \
    step(is_initialized) step(thread_init) step(get_opt) step(get_hardware_info) step(strerror)    \
    step(get_component_index) step(get_component_info) step(get_eventset_component)                \
    step(event_name_to_code) step(get_event_component) step(get_event_info) step(query_named_event)\
    step(list_events) step(rate_stop)
/* clang-format on */

int PAPI_hl_stop(void); /* NOLINT(readability-redundant-declaration): papi.h has no prototype */

struct papi_calls {
#define MEMBER(name) __typeof__(PAPI_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    EACH_LOW_LEVEL_CALL(MEMBER)
    EACH_HIGH_LEVEL_CALL(MEMBER)
    EACH_OTHER_CALL(MEMBER)
#undef MEMBER
};

static inline bool is_of_papi(const char *function)
{
    return !strncasecmp(function, "PAPI_", 5) || !strncasecmp(function, "PAPIF_", 6);
}

/* NULL until a libpapi has been found. */
extern HIDDEN const struct papi_calls *behind_found;

/* Without a libpapi, or where it lacks a call, that call returns an error. */
HIDDEN const struct papi_calls *behind_find(void);

PAPI_RDPMC_INLINE const struct papi_calls *behind(void)
{
    return USUALLY(behind_found) ? behind_found : behind_find();
}

/* Where a call of PAPI_library_init from `caller` must go if that object has a libpapi of its own,
 * which is not the one behind the front; otherwise NULL. */
HIDDEN __typeof__(PAPI_library_init) *behind_other_init(uintptr_t caller);

/* Whether sets of the perf_event component are to be served, if the user has not said. */
HIDDEN bool behind_wants_drop_in(void);

/* Whether that libpapi is ours, and so has a front of its own. This one then stays out. */
HIDDEN bool behind_has_front(void);

/* Whether PAPI's own calls of PAPI_start and the rest come through the front. They do not in a
 * libpapi that was linked with -Bsymbolic-functions, as Ubuntu's is. */
HIDDEN bool behind_calls_front(void);

/* Whether the code is PAPI's. For a PAPI that the front cannot serve, this prints a line. */
HIDDEN bool behind_has_code(const struct link_map *object);

/* A function of the libpfm4 that PAPI uses; or 0. */
HIDDEN uintptr_t behind_libpfm4(const char *name);

/* PAPI's code for a status. Our libpapi also keeps the error for papi_rdpmc_last_error. */
HIDDEN int behind_report(int status, const struct rdpmc_error *error);

/* The counters of a set of the rdpmc component; NULL for any other set or libpapi. */
HIDDEN struct rdpmc_set *behind_component_counters(int set);

/* Adds the counters of one native event of such a set to a value. False if it has no such event. */
HIDDEN bool behind_component_terms(int set, int native, int32_t weight, uint32_t value,
                                   struct rdpmc_sums *sums);

/* Why the component last failed in this thread; NULL in any other libpapi. */
HIDDEN const char *behind_component_error(void);

#endif
