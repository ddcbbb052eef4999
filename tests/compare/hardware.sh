#!/usr/bin/env bash
# The known answers on the real PMU. Without one, each check counts as skipped.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

# A caller that knows the machine may set these. The first is a regular expression of methods, and the
# second the repetitions of the long kernels.
missing=${MAY_BE_MISSING-.*} reps=(${LONG_REPS:+--reps "$LONG_REPS"})

measure() {
    [ -f result.json ] ||
        runs_or_skips "$NO_COUNTERS" "$COMPARE" --source hardware --methods rdpmc --kernels empty --events INSTRUCTIONS
    "$COMPARE" --source hardware "$@" --format json >result.json
    result '.source == "hardware" and (.simulated | not)'
}

# An interrupt adds an instruction on some CPUs, so long kernels get a thousandth of slack.
instructions() {
    measure --methods rdpmc,papi-inline,papi-rdpmc,perf-read --events INSTRUCTIONS,BRANCHES "${reps[@]}"
    result 'all_ok and all(.results[]; .reference_kind == "expected" and (.error_two_copies | fabs) <= .expected / 1000)'
}
check "instructions and branches of every kernel" instructions

every_method() {
    measure --methods "$methods" --kernels hot-loads --events INSTRUCTIONS --size 1M "${reps[@]}"
    result 'all(.results[]; right or (unavailable and (.method | test("^(\($missing))$"))))' --arg missing "$missing"
    result 'all(.results[]; .lower_bound | not)'
}
check "every method that can run here gets the instructions back" every_method

syscalls() {
    measure --methods rdpmc,papi-rdpmc,perf-read --kernels empty --events INSTRUCTIONS
    [ "$(printf '5.11\n%s\n' "$(uname -r)" | sort -V | head -n 1)" = 5.11 ] || skip "counting them needs Linux 5.11"
    result '[.results[].syscalls] == [0, 0, 2]'
}
check "only perf-read has system calls in its window: its two reads" syscalls

loads() {
    measure --methods rdpmc --kernels hot-loads,chase --events LOADS
    # AMD counts dispatched loads, and a loop's last branch lets a few more start.
    result '.events[0].approximate as $close
        | all(.results[]; .two_copies >= .expected and .two_copies <= .expected * (if $close then 1.25 else 1 end))'
}
check "loads" loads

reference() {
    measure --methods rdpmc --kernels empty --events LOADS,STORES
    result 'all(.results[]; .m0 == 0) and all(.warnings[]; test("empty rdpmc window") | not)'
}
check "an empty window of the reference makes no load and no store" reference

misses() {
    measure --methods rdpmc --kernels one-hit,one-miss --events L1D_LOAD_MISS
    result 'all(.results[]; .ideal and .reference_kind == "rdpmc" and .ci != null)
        and (row("rdpmc"; "one-hit"; ".*") | .error_empty == 0 and .two_copies == 0)
        and row("rdpmc"; "one-miss"; ".*").two_copies == 1'
}
check "one hit and one miss" misses

finish
