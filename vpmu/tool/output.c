/* The file is opened for each write, so that the guest never meets its descriptor. */
#include "output.h"

XArray *output_begin(void)
{
    return VG_(newXA)(VG_(malloc), "vpmu.output", VG_(free), 1);
}

void output_append(XArray *text, const char *path)
{
    const int64_t fd = HOST_CALL(open, (uint64_t)path, VKI_O_WRONLY | VKI_O_APPEND);
    const int64_t bytes = VG_(sizeXA)(text);
    const int64_t written =
        fd < 0 ? fd : HOST_CALL(write, fd, (uint64_t)VG_(indexXA)(text, 0), bytes);

    if (written != bytes)
        COMPLAIN("cannot append to %s (errno %ld); check its permissions and the free "
                 "space",
                 path, written < 0 ? -written : ENOSPC);
    if (fd >= 0)
        HOST_CALL(close, fd);
    VG_(deleteXA)(text);
}
