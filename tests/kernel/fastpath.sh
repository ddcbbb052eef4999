#!/usr/bin/env bash
# The fast path and drop-in mode under Linux's own perf_event.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

under_rig skylake --cpu skylake --before "$(set_up 0)" -- ON_HARDWARE=1 fastpath/calls.sh fastpath/regions.sh
finish
