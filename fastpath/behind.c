/* PAPI's low-level calls and the component's, unedited, behind the fast path. */
#include "behind.h"

EACH_LOW_LEVEL_CALL(MAKE_WEAK)

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include <papi.c>

#include <rdpmc_calls.c>
/* NOLINTEND(bugprone-suspicious-include) */

EACH_LOW_LEVEL_CALL(DEFINE_PLAIN)
