/* An ordinary user of LIKWID's markers: a region of a million loads that span two lines. */
#include <likwid.h>

#include "guest.h"

int main(void)
{
    likwid_markerInit();
    likwid_markerStartRegion("region");
    split_loads(1000000);
    likwid_markerStopRegion("region");
    likwid_markerClose();
    return 0;
}
