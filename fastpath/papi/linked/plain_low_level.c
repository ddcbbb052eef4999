/* PAPI's low-level calls and the component's, unedited, behind the front. */
#include "plain.h"

EACH_LOW_LEVEL_CALL(MAKE_CALL_WEAK)
EACH_COMPONENT_CALL(MAKE_WEAK)

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include <papi.c>

#include "papi_component/papi/calls.c"
/* NOLINTEND(bugprone-suspicious-include) */

EACH_LOW_LEVEL_CALL(DEFINE_PLAIN_CALL)
EACH_COMPONENT_CALL(DEFINE_PLAIN)
