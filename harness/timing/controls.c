/* Calls whose damage is known, with code and data of their own, to check the calibration against;
 * and the cheapest system call, to show what entering the kernel costs. */
#include <unistd.h>

#include "timing/scatter.h"
#include "timing/timing.h"

__asm__(SCATTER_MACROS "scatter_pages control_pages, 4\n"
                       "scatter control_none, 0, control_pages\n"
                       "scatter control_evict_10, 10, control_pages\n"
                       "scatter control_evict_37, 37, control_pages\n"
                       "scatter control_evict_100, 100, control_pages\n" SCATTER_MACROS_END);

void control_none(void);
void control_evict_10(void);
void control_evict_37(void);
void control_evict_100(void);

static void control_getppid(void)
{
    (void)getppid();
}

const struct timing_call timing_controls[TIMING_CONTROLS] = {
    {.name = "none", .call = control_none},
    {.name = "getppid", .call = control_getppid},
    {.name = "evict-10", .call = control_evict_10},
    {.name = "evict-37", .call = control_evict_37},
    {.name = "evict-100", .call = control_evict_100},
};
