/* Where every window leaves its counts. */
#include "method.h"

int64_t window_counts[PASS_EVENTS_MAX];
