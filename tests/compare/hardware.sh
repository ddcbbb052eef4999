#!/usr/bin/env bash
# The known answers on the real PMU. Without one, each check counts as skipped.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

# A caller that knows the machine may set these. The first is a regular expression of the only methods
# that may be unavailable, and the second the repetitions of the long kernels.
missing=${MAY_BE_MISSING-.*} reps=(${LONG_REPS:+--reps "$LONG_REPS"})

# What a machine may lack for a method; the others need only what rdpmc needs. On a server CPU LIKWID
# crashes without the uncore's PCI devices.
cause_for() {
    local msr='/dev/cpu/[0-9]+/msr( needs root|: No such file)'
    case $1 in
    msr) echo "$msr" ;;
    likwid*) echo "$msr|CPU is newer than LIKWID|LIKWID would (take the NMI watchdog|stop it)|find pci devices failed" ;;
    papi | papi-accum | papi-hl) echo 'component is disabled: .*libpfm4|reach only the P-cores|refuses perf_event_paranoid 3' ;;
    *) echo '^$' ;;
    esac
}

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

# One run serves all methods.
gets_instructions() {
    local reason
    if [ ! -f methods.json ]; then
        measure --methods "$methods" --kernels hot-loads --events INSTRUCTIONS --size 1M "${reps[@]}"
        cp result.json methods.json
    fi
    jq --arg method "$1" '.results |= map(select(.method == $method))' methods.json >result.json
    reason=$(jq -r '.results[].reason // empty' result.json)
    [[ -z $reason || ! $1 =~ ^($missing)$ || ! $reason =~ $(cause_for "$1") ]] || skip "$reason"
    result '.results[] | nearly_right and (.lower_bound | not)'
}
for method in ${methods//,/ }; do
    check "$method gets the instructions back" gets_instructions "$method"
done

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
