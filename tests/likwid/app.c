/* An ordinary OpenMP program with LIKWID's markers. In each of two groups, thread N does N + 1
 * units of work in each of three calls of "inner", and one more unit around them in "outer". */
#include "tests/fastpath/work.h"

#include <likwid-marker.h>
#include <omp.h>

int main(void)
{
    LIKWID_MARKER_INIT;
    for (int group = 0; group < 2; group++) {
#pragma omp parallel
        {
            const int thread = omp_get_thread_num();

            LIKWID_MARKER_START("outer");
            work(1);
            for (int call = 0; call < 3; call++) {
                LIKWID_MARKER_START("inner");
                work(thread + 1);
                LIKWID_MARKER_STOP("inner");
            }
            LIKWID_MARKER_STOP("outer");
        }
        LIKWID_MARKER_SWITCH;
    }
    LIKWID_MARKER_CLOSE;
    return 0;
}
