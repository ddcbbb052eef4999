/* A program above layer.c. Its region walks a warm array, which the L1D holds without the layer's
 * books. With an argument it calls its two own functions instead. */
#include <string.h>

#include "layer.h"
#include "walk.h"

#define ROUNDS 20
#define WARM_LINES 448

_Alignas(4096) static char array[1024 * LINE_BYTES];

int main(int argc, char **argv)
{
    (void)argv;
    memset(array, 1, sizeof array);
    tool_open();
    for (int round = 0; round < ROUNDS; round++) {
        walk(array, WARM_LINES);
        tool_begin(); /* mark: begin */
        if (argc > 1) {
            PAPI_kernel(array);
            Tau_decay(array);
        } else {
            walk(array, WARM_LINES);
        }
        tool_end(); /* mark: end */
    }
    return 0;
}
