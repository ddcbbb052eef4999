#!/usr/bin/env bash
# The command count on the real PMU. Without one, each check counts as skipped.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/real_kernels.bash
. "$SOURCE/tests/compare/real_kernels.bash"

# on_hardware STATUS ARGUMENT...
on_hardware() {
    [ -f result.json ] ||
        runs_or_skips "$NO_COUNTERS" "$COMPARE" count --source hardware --kernels empty --events INSTRUCTIONS
    exits "$1" "$COMPARE" "${@:2}" --source hardware --format json
    cp out result.json
}

counted() {
    on_hardware "$1" count "${@:2}"
}
real_kernel_checks

# AMD counts dispatched loads, and real prefetchers hide misses. The kernel rig does neither.
first_run() {
    on_hardware 0 count sort.c --size 1K --events LOADS
    counts '(env.SORT_FIRST | tonumber) as $loads | .emulated as $exact | .results[0]
        | if $exact then .count == $loads and .steady == (env.SORT_STEADY | tonumber) else .count >= $loads and .steady < .count / 10 end'
    on_hardware 0 run --kernel-file sort.c --size 1K --events LOADS --methods rdpmc
    result '.results[0] | .reference > 32000 and .first_run_differs and .pollution == 0'
    on_hardware 0 count flushed.c --size 16K --events L1D_LOAD_MISS
    counts '.emulated as $exact | .results[0] | if $exact then [.count, .steady] == [256, 0] else .count > .steady end'
}
check "a sort and a flushed array get their first run" first_run

gate() {
    loads k.s 100
    on_hardware 0 count k.s --events INSTRUCTIONS
    counts '.results[0] | .count == 100 and .ci.count != null'
    cp result.json base.json
    on_hardware 0 count k.s --events INSTRUCTIONS --baseline base.json --fail-above 1%
    loads k.s 110
    on_hardware 3 count k.s --events INSTRUCTIONS --baseline base.json --fail-above 5%
    grep -F 'INSTRUCTIONS of k from 100 to 110' err
    on_hardware 2 count k.s --events INSTRUCTIONS --baseline base.json --fail-above 5% --reps 5
    grep 'needs --reps 6' err
}
check "the gate passes the same code and fails a longer one, and needs intervals" gate

threads() {
    on_hardware 1 count joined.c --cflags -pthread --events INSTRUCTIONS
    grep 'several threads' err
}
check "a kernel that starts a thread is detected" threads

finish
