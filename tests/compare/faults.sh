#!/usr/bin/env bash
# The hardware path of pmc-compare, run inside the virtual PMU under each fault.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

needs_virtual_pmu

# under FAULT STATUS COMMAND...
under() {
    exits "$2" "$COMPARE" exec --source virtual --fault "$1" -- "$COMPARE" "${@:3}" --source hardware --format json
    cp out result.json
}

right_answers() {
    under "$1" 0 run --methods "$methods" --kernels hot-loads
    result '.simulated and .source == "virtual" and .options.source == "hardware"'
    # After 7.0.0 PAPI_accum itself is wrong across an overflow, and these windows hold one each.
    result '($fault == "overflow" and .versions.papi_stock != "7.0.0") as $excused | all(.results[];
        right or ($excused and .method == "papi-accum" and unavailable and (.reason | test("overflow"))))' --arg fault "$1"
    result "$2"
}
check "preempt: right answers, and disturbed samples are discarded" right_answers preempt \
    'all(rows("rdpmc|papi"; ".*"; ".*")[]; .discarded > 0)'
check "overflow: right answers" right_answers overflow 'row("rdpmc"; ".*"; ".*").discarded > 0'

beside_the_watchdog() {
    methods=${methods/,likwid-rdpmc,likwid/} right_answers watchdog 'all(.events[]; .pass == 1)'
    needs_method likwid
    grep -q '^LIKWID.*perf_event' versions && return
    under watchdog 1 run --methods likwid --kernels hot-loads
    result 'all(.results[]; unavailable) and .remedy == {methods: ["likwid"], command: "sudo sysctl kernel.nmi_watchdog=0"}'
}
check "watchdog: right answers, but LIKWID's msr mode would take its counter" beside_the_watchdog

long_window() {
    under preempt,overflow 0 run --methods rdpmc,papi-inline,papi-rdpmc,msr --kernels stream --size 400K --events INSTRUCTIONS,LOADS
    result 'all(.results[]; .read == "locked" and .error_two_copies == 0)'
}
check "a window too long to go undisturbed uses the locked read, and says so" long_window

watchdog_passes() {
    under watchdog 0 run --methods rdpmc,papi --kernels hot-loads --events LOADS,STORES,BRANCHES,L1D_LOAD_MISS
    result '[.events[].pass] == [1, 1, 1, 1] and all(.results[]; .error_two_copies == 0)'
}
check "watchdog: it leaves all four general counters" watchdog_passes

deschedule() {
    under deschedule 0 run --methods "$methods" --kernels hot-loads
    result 'all(.results[]; right or unavailable)'
    result 'all(rows("rdpmc|papi-rdpmc|papi|papi-accum|perf-read"; ".*"; ".*")[]; right)'
    # The faults fall at random, and may all miss the samples of 21 repetitions.
    under deschedule 0 run --methods rdpmc,papi-rdpmc,papi,papi-accum,perf-read --kernels hot-loads --reps 200
    result 'all(.results[]; right and .discarded > 0)'
}
check "deschedule: right answers from the methods that can open again, and no wrong one from the rest" deschedule

# Each repetition closes its set. Some do so at a moment when only a second reset lets it stop.
closes_while_descheduled() {
    under deschedule 0 run --methods papi-rdpmc --kernels hot-loads --size 8K --reps 3000
    result 'all(.results[]; right)'
}
check "deschedule: a set of the component is closed whenever the counters come back" closes_while_descheduled

no_rdpmc() {
    under no-rdpmc 0 run --methods "$methods" --kernels hot-loads
    result 'all(.results[]; if .method | test("rdpmc|inline") then unavailable and (.reason | test("/rdpmc")) else right end)'
    result '.remedy.methods == ["rdpmc", "papi-inline", "papi-rdpmc", "papi-hl-rdpmc"] and (.remedy.command | test("^echo 1 . sudo tee .*/rdpmc$"))'
    under no-rdpmc 0 doctor --methods rdpmc,perf-read,papi-rdpmc
    result 'any(.results[]; .check == "rdpmc" and .status == "problem" and (.remedy | test("tee .*/rdpmc$")))'
    result '[.methods[].status] == ["not ready", "ready", "not ready"]
        and all(.methods[0, 2]; (.remedy | test("^echo 1 . sudo tee .*/rdpmc$")) and (.detail | test("sudo") | not))'
}
check "no-rdpmc: only the methods that need no rdpmc, and doctor names it" no_rdpmc

# refused FAULT CHECK REMEDY
refused() {
    under "$1" 1 run
    grep -q "$3" err
    [ ! -s out ]
    under "$1" 1 doctor
    result '[.results[] | select(.status == "problem" and (.detail + .remedy | test($remedy))).check] == [$check]' \
        --arg check "$2" --arg remedy "$3"
    result 'all(.methods[]; .status == "not ready")'
}
check "denied: exit 1 with the remedy, and doctor names it" refused denied 'paranoid level' 'kernel.perf_event_paranoid=2'
check "no-pmu: exit 1 with the remedy, and doctor names it" refused no-pmu PMU 'passed through'

doctor_watchdog() {
    under watchdog 0 doctor --methods rdpmc
    result 'any(.results[]; .check == "NMI watchdog" and .status == "note" and (.detail | test("fixed counter"))
        and .remedy == "sudo sysctl kernel.nmi_watchdog=0")'
    result '.known_answer[0] | .expected == 2 + 4 * 512 and .counted == .expected'
}
check "watchdog: doctor names it, and ends with a known answer" doctor_watchdog

other_geometry() {
    "$COMPARE" exec --source virtual --l1d 48K,12 -- "$COMPARE" --source hardware --methods rdpmc \
        --kernels hot-loads,conflict --format json >result.json
    result '.host.l1d == {bytes: 49152, ways: 12} and all(.results[]; .error_raw == .m0)'
    result 'row("rdpmc"; "hot-loads"; "LOADS").m1 == 768 and row("rdpmc"; "conflict"; "L1D_LOAD_MISS").m1 == 1300'
}
check "the geometry comes from hwloc, and the known answers follow it" other_geometry

# Programs counter 0 of CPU $1 for loads, in the virtual msr device, and runs the rest.
with_counter_in_use='printf "\xd0\x81\x41\0\0\0\0\0" | dd of=/dev/cpu/$1/msr bs=8 seek=$((0x186)) oflag=seek_bytes conv=notrunc,nocreat status=none && exec "${@:2}"'
cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)

bare_counter() {
    "$COMPARE" exec --source virtual -- bash -c "$with_counter_in_use" - "$cpu" "$COMPARE" --cpu "$cpu" \
        --methods rdpmc,papi-inline,papi-rdpmc,msr,papi --kernels hot-loads --events PMC0 --format json >result.json
    result 'all(.results[]; if .method == "papi" then unavailable else .two_copies == 512 end)'
}
check "a bare counter reads what was programmed into it" bare_counter

likwid_force() {
    needs_method likwid
    # Linux leaves the fixed counters' control alone unless it uses them; here someone has one on.
    local in_use='printf "\x20\0\0\0\0\0\0\0" | dd of=/dev/cpu/$1/msr bs=8 seek=$((0x38d)) oflag=seek_bytes conv=notrunc,nocreat status=none && exec "${@:2}"'
    local run=("$COMPARE" exec --source virtual -- bash -c "$in_use" - "$cpu" "$COMPARE" --cpu "$cpu" --methods likwid
        --kernels hot-loads --events LOADS --format json)
    "$COMPARE" --version | grep -q '^LIKWID.*perf_event' && skip "this LIKWID leaves the counters to Linux"
    exits 1 "${run[@]}"
    grep -q -- '--likwid-force' err
    "${run[@]}" --likwid-force >result.json
    result 'all(.results[]; right)'
}
check "LIKWID takes a counter in use only with --likwid-force" likwid_force

finish
