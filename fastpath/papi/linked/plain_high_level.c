/* PAPI's high-level API, unedited, behind the front. */
#include "plain.h"

#include <stdlib.h>

EACH_HIGH_LEVEL_CALL(MAKE_CALL_WEAK)

/* A bug of PAPI's: if a thread's events cannot be added, it frees a pointer that it never set. */
#define malloc(bytes) calloc(1, bytes)
#include <high-level/papi_hl.c> /* NOLINT(bugprone-suspicious-include) */
#undef malloc

EACH_HIGH_LEVEL_CALL(DEFINE_PLAIN_CALL)
