#!/usr/bin/env bash
# The fast path, drop-in mode and papi_rdpmc_measure under Linux's own perf_event.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

under_rig skylake --cpu skylake --before "$(set_up 0)" -- ON_HARDWARE=1 fastpath/{calls,measure,regions}.sh
finish
