#!/usr/bin/env bash
# The fast path, drop-in mode, papi_rdpmc_measure and timing under Linux's own perf_event.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

under_rig skylake --cpu skylake --before "$(set_up 0)" -- ON_HARDWARE=1 fastpath/{calls,measure,regions,sharing}.sh \
    kernel/guest/timing.sh
finish
