/* It comes from the launcher, so that it is said once and is in no file of a child's. */
#include "explain.h"

#include <err.h>
#include <unistd.h>

#include "refusal.h"

#define NOMINAL_CYCLES "'exec --nominal-cycles' gives one for each instruction"

void explain_run(int machine_fd)
{
    static struct settings settings;

    if (pread(machine_fd, &settings, sizeof settings, 0) != sizeof settings)
        return;
    if (settings.refusal.cause)
        refusal_explain(&settings.refusal);
    if (!settings.explains)
        return;
    for (enum omission omission = 0; omission < OMISSIONS; omission++) {
        if (settings.asked_for >> omission & 1)
            warnx("an event was refused: the virtual PMU does not simulate %s%s",
                  omission_names[omission], omission == OMISSION_CYCLES ? "; " NOMINAL_CYCLES : "");
    }
    if (settings.read_zero_cycles)
        warnx("the fixed counters of cycles read 0, so metrics from them mean nothing: the virtual "
              "PMU does not simulate cycles; " NOMINAL_CYCLES);
}
