/* The entry points that the fast path stands in front of. PAPI's source is compiled with these
 * weak, so ours take their place for every caller: the program, the Fortran bindings and PAPI
 * itself. The originals stay within reach as plain_NAME. */
#ifndef BEHIND_H
#define BEHIND_H

#include "papi_rdpmc.h"

#define EACH_LOW_LEVEL_CALL(step)                                                                  \
    step(PAPI_library_init) step(PAPI_event_name_to_code) step(PAPI_shutdown)                      \
        step(PAPI_unregister_thread) step(PAPI_add_event) step(PAPI_remove_event)                  \
            step(PAPI_cleanup_eventset) step(PAPI_set_opt) step(PAPI_overflow) step(PAPI_start)    \
                step(PAPI_stop) step(PAPI_read) step(PAPI_read_ts) step(PAPI_accum)                \
                    step(PAPI_reset) step(papi_rdpmc_bind) step(papi_rdpmc_set_fence)

#define EACH_HIGH_LEVEL_CALL(step)                                                                 \
    step(PAPI_hl_region_begin) step(PAPI_hl_read) step(PAPI_hl_region_end)

/* NOLINTBEGIN(bugprone-macro-parentheses): they declare */
#define DECLARE_PLAIN(name) extern __typeof__(name) plain_##name;
#define MAKE_WEAK(name) extern __typeof__(name) name __attribute__((weak));
#define DEFINE_PLAIN(name) extern __typeof__(name) plain_##name __attribute__((alias(#name)));
/* NOLINTEND(bugprone-macro-parentheses) */

EACH_LOW_LEVEL_CALL(DECLARE_PLAIN)
EACH_HIGH_LEVEL_CALL(DECLARE_PLAIN)

#endif
