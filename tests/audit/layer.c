/* A profiler's layer, which keeps books around PAPI_read; and two functions of a program's own,
 * whose names look like PAPI's and TAU's. Other macros rename the layer's functions. */
#include <papi.h>

#include "layer.h"
#include "walk.h"

#define BOOK_LINES 128
#define OWN_LINES 1000

static char book[BOOK_LINES * LINE_BYTES] = {1};
static int set = PAPI_NULL;
static long long count;

void tool_open(void)
{
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    PAPI_add_event(set, PAPI_L1_DCM);
    PAPI_add_event(set, PAPI_LD_INS);
    PAPI_start(set);
}

static inline __attribute__((always_inline)) void take_count(void)
{
    long long values[2];

    walk(book, BOOK_LINES);
    PAPI_read(set, values);
    walk(book, BOOK_LINES);
    count += values[0];
}

void tool_begin(void)
{
    count = 0;
    take_count();
}

void tool_end(void)
{
    take_count();
}

void PAPI_kernel(const char *array)
{
    walk(array, OWN_LINES);
}

void Tau_decay(const char *array)
{
    walk(array, OWN_LINES + 1);
}
