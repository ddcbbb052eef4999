#!/usr/bin/env bash
# A P-core as CPU 0 and an E-core as CPU 1, whether or not Linux knows that.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

# misses CPU CORE
misses() {
    exits 0 "$COMPARE" --cpu "$1" --methods rdpmc,papi-rdpmc,perf-stat --kernels cold-loads --events L1D_LOAD_MISS \
        --reps 3 --format json
    cp out result.json
    result '.host.core == $core and all(.results[]; .expected > 0 and (.two_copies - .expected | fabs) <= .expected / 4)' --arg core "$2"
    result 'row("rdpmc"; ".*"; ".*") | .two_copies == .expected'
}
check "the P-core counts its misses" misses 0 redwoodcove
check "the E-core counts its misses, by its own code" misses 1 crestmont

both_kinds() {
    exits 1 taskset -c 0,1 "$SCENARIO" updates
    grep 'two kinds of core.*taskset' err
    taskset -c 1 "$SCENARIO" updates
}
check "a thread that may run on both is refused" both_kinds

stock_papi() {
    [ -d /sys/bus/event_source/devices/cpu_atom ] || skip "this Linux has one PMU for both"
    measure 0 --cpu 1 --methods rdpmc,papi --events LOADS
    result 'row("papi"; ".*"; ".*") | unavailable and (.reason | test("only the P-cores"))'
}
check "stock PAPI on an E-core is unavailable, with the cause" stock_papi

# PAPI's libpfm4 does not know this CPU, and is told to take it for an older one.
moved_in_drop_in_mode() {
    [ -d /sys/bus/event_source/devices/cpu_atom ] || skip "this Linux has one PMU for both"
    LIBPFM_FORCE_PMU=skl "$COMPARE" exec --drop-in -- "$BUILD/tests/fastpath/scenario-stock" moves-to-other-kind
}
check "in drop-in mode a thread that moves to the E-core gets an error, and no frozen count" moved_in_drop_in_mode

finish
