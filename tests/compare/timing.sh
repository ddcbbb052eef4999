#!/usr/bin/env bash
# The command timing, and the real figures of a default run. How near the clock comes to the truth
# depends on the host, and is shown by `make bench-timing`.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

timing() {
    runs_or_skips 'the host is too noisy' "$SANITIZED" timing --seconds 0.05 --format json "$@"
    cp out result.json
}

has_pmu() {
    "$COMPARE" --source hardware --methods perf-read --kernels empty --events INSTRUCTIONS --reps 1 &>/dev/null
}

# Within a check, after timing.
needs_stand_in() {
    ! has_pmu || skip "this machine has a PMU"
    ! grep -oE 'software event: no permission[^;]*|a security policy forbids that' result.json >cause ||
        skip "$(head -n 1 cause)"
}

rows() {
    timing
    cp result.json all.json
    has_released_fields timing
    result '.source == "clock" and (.simulated | not) and .options.group == 1'
    result '[.results[] | select(.control).call][:6] == ["none", "getppid", "evict-10", "evict-37", "evict-100", "sets-16"]'
    result '[.results[] | select(.control | not).call] == .options.methods - ["perf-stat"]'
    result 'def within($ci): $ci[0] <= . and . <= $ci[1];
        all(.results[]; . as $row | all("ns", "lines", "false_misses"; . as $key | $row[$key]
            | if . != null then within($row[$key + "_ci"])
              else ($row.reason | length > 0) or ($key == "lines" and $row.saturated)
                   or ($row.call | startswith(if $key == "false_misses" then "evict" else "sets" end)) end))'
    result 'all(.results[]; ok == ([.ns, .lines, .false_misses, .counted_misses] != [null, null, null, null] or .saturated))'
    result '.host.l1d.bytes as $l1 | all(.results[]; .size == $l1 and .false_misses <= $l1 / 64)'
}
check "timing: every method with a call has each figure with its interval, or says why not" rows

# A probe is made only after the library has opened, and a rdpmc that faults would end the worker.
stand_in() {
    [ -f all.json ] || skip "the host is too noisy"
    cp all.json result.json
    needs_stand_in
    result 'all(.results[] | select(.call | test("^(?!likwid).*(rdpmc|inline|perf-read)")); .stand_in and .samples + .discarded > 0)'
    result 'all(.results[] | select(.call | test("^papi(-accum|-hl)?$")); .stand_in or (.reason | test("paranoid|libpfm4")))'
    local msrs='msr|likwid'
    grep -q '^LIKWID.*msr device' versions || msrs=msr
    result 'all(.results[] | select(.call | test($msrs)); (ok or .stand_in | not) and (.reason | test($cause)))' \
        --arg cause "$NO_COUNTERS" --arg msrs "$msrs"
    result 'all(.results[]; .counted_misses == null) and all(.results[] | select(.control); .stand_in | not)'
    needs_method perf-stat-region
    result '.results[] | select(.call == "perf-stat-region") | .stand_in'
}
check "without a PMU the libraries run on the stand-in, whose values are no counts" stand_in

only_in_workers() {
    local file
    grep -qa 'stand-in for a counter' "$BUILD/home/worker-component"
    for file in "$BUILD"/home/{lib/libpapi.so,include/*.h,perf-subject,pmc-compare}; do
        exits 1 grep -qa 'stand-in for a counter' "$file"
    done
}
check "only the workers have the stand-in" only_in_workers

# forbidden WHAT REASON
forbidden() {
    timing --methods rdpmc
    needs_stand_in
    runs_or_skips 'no seccomp|the host is too noisy' "$BUILD/tests/compare/forbid" "$1" "$COMPARE" timing \
        --seconds 0.05 --methods rdpmc,papi-rdpmc,papi --format json
    cp out result.json
    result '[.results[] | select(.control | not) | .status == "unavailable" and .ns == null and .false_misses == null
        and (.stand_in | not) and (.reason | test($reason))] == [true, true, true]' --arg reason "$2"
}
check "where perf_event_open is forbidden, the rows say so" forbidden events 'software event: no permission'
check "and where changing code is" forbidden code "must change the worker's code, and a security policy"

size_and_group() {
    timing --methods papi-rdpmc --size 4000 --group 3
    result '.options.size == 4000 and (.results[] | select(.call == "papi-rdpmc") | .size == 4000
        and .events_read == 3 and .false_misses <= 63)'
    exits 2 "$SANITIZED" timing --size 129K
    grep "at most this CPU's L1" err
    exits 2 "$SANITIZED" timing --seconds 11
    grep 'at most 10' err
}
check "timing takes a size up to the L1's, and a number of events" size_and_group

needs_virtual_pmu

default_run() {
    ! has_pmu || skip "this machine has a PMU"
    "$COMPARE" --reps 1 --size 16K --group 2 --events LOADS,L1D_LOAD_MISS --format json >result.json
    result '.simulated and .timing.source == "clock" and (.timing.simulated | not)'
    result '[.timing.results[] | select(.control | not)] | length == 12 and all(.size == 16384 and .events_read == 2)'
}
check "a default run times the same array and number of events as it simulates" default_run

finish
