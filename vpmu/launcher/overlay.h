/* The files of /proc, /sys and /dev that describe the virtual machine, in a temporary folder. */
#ifndef VPMU_OVERLAY_H
#define VPMU_OVERLAY_H

#include "../settings.h"

/* Fills in `overlay`, `cpus` and `paranoid`. On failure it says why, and leaves nothing behind. */
bool overlay_create(struct settings *settings);
void overlay_remove(const struct settings *settings);

#endif
