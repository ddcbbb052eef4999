/* PAPI's source is compiled with the front's entry points weak, so ours take their place for every
 * caller: the program, the Fortran bindings and PAPI itself. The originals stay within reach as
 * plain_NAME. */
#ifndef PLAIN_H
#define PLAIN_H

#include "../behind.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): they declare */
#define DECLARE_PLAIN(name) extern HIDDEN __typeof__(name) plain_##name;
#define MAKE_WEAK(name) extern __typeof__(name) name __attribute__((weak));
#define DEFINE_PLAIN(name) extern __typeof__(name) plain_##name __attribute__((alias(#name)));
/* NOLINTEND(bugprone-macro-parentheses) */

#define DECLARE_PLAIN_CALL(name) DECLARE_PLAIN(PAPI_##name)
#define MAKE_CALL_WEAK(name) MAKE_WEAK(PAPI_##name)
#define DEFINE_PLAIN_CALL(name) DEFINE_PLAIN(PAPI_##name)

#define EACH_COMPONENT_CALL(step) step(papi_rdpmc_bind) step(papi_rdpmc_set_fence)

EACH_LOW_LEVEL_CALL(DECLARE_PLAIN_CALL)
EACH_HIGH_LEVEL_CALL(DECLARE_PLAIN_CALL)
EACH_COMPONENT_CALL(DECLARE_PLAIN)

#endif
