#!/usr/bin/env bash
# Every method and kernel on the virtual PMU, against the known answers.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

needs_virtual_pmu

hot_loads() {
    simulate run --methods "$methods" --kernels hot-loads --size 32K
    cp result.json hot.json
    result 'all_ok and .source == "virtual" and .simulated'
    # 32768 / 64 lines; the loop is load, add, compare and branch, after two moves.
    result 'all(rows("rdpmc|papi-inline"; "hot-loads"; "LOADS")[]; .m0 == 0 and .m1 == 512 and .m2 == 1024)'
    result 'all(rows("rdpmc|papi-inline"; "hot-loads"; "L1D_.*")[]; .m0 == 0 and .m1 == 0 and .m2 == 0)'
    result 'row("rdpmc"; "hot-loads"; "INSTRUCTIONS").two_copies == 2 + 4 * 512'
    result 'all(.results[]; right)'
}
check "hot-loads: rdpmc is exact, and two-copies fixes every method" hot_loads

all_methods() {
    needs_method likwid perf-stat
    cp hot.json result.json
    result '[.results[].method] | unique | length == 13'
    # One evicted line costs its set's eight ways, and each of these APIs touches over ten lines.
    result 'all(rows("papi|papi-hl|likwid"; "hot-loads"; "L1D_LOAD_MISS")[]; .pollution > 80 and .error_empty > 80)'
}
check "all thirteen methods run, and papi, papi-hl and likwid pollute" all_methods

lower_bounds() {
    cp hot.json result.json
    # perf-read reads twice; msr reads each of four counters twice; perf is told twice, and answers.
    result '{"rdpmc": 0, "papi-inline": 0, "papi-rdpmc": 0, "papi-hl-rdpmc": 0, "papi": 0, "likwid-rdpmc": 0,
        "perf-read": 2, "msr": 8, "perf-stat-region": 4} as $known
        | all(.results[]; if $known[.method] then .syscalls == $known[.method] else .syscalls > 0 end)'
    result 'all(.results[]; .lower_bound == (.syscalls > 0))'
}
check "each row counts its window's system calls, and is a lower bound if there are any" lower_bounds

side_by_side() {
    [ "$(nproc)" -gt 1 ] || skip "there is one CPU"
    simulate run --methods rdpmc,papi-rdpmc,papi-hl-rdpmc,papi,papi-hl,msr --kernels hot-loads --size 32K \
        --cpu "$(jq .host.pinned_cpu hot.json)"
    result '[.results[].method] as $alone | .results == [$both[0].results[] | select(.method | IN($alone[]))]' --slurpfile both hot.json
}
check "workers that ran side by side counted what they count one after the other" side_by_side

silent_likwid() {
    needs_method likwid
    copy_home
    ln -sf "$BUILD/tests/compare/worker-silent" home/worker-likwid
    exits 1 home/pmc-compare --source virtual --methods likwid --kernels hot-loads --events LOADS --format json
    cp out result.json
    result '.results[0] | unavailable and (.reason | test("would count 0"))'
}
check "the zeros of a LIKWID that could not set up its counters do not become a number" silent_likwid

definitions() {
    cp hot.json result.json
    result 'def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
        all(.results[]; .m0 == (.raw.m0 | median) and .m1 == (.raw.m1 | median) and .m2 == (.raw.m2 | median)
            and .samples == (.raw.m0 | length) and .overhead == .m0 and .two_copies == .m2 - .m1
            and .pollution == .m1 - .m0 - .two_copies and .error_raw == .m1 - .reference
            and .error_empty == .m1 - .m0 - .reference and .error_two_copies == .two_copies - .reference)'
    result 'row("papi"; "hot-loads"; "L1D_LOAD_MISS") | (.raw.m1 | unique | length > 1) and .ci.two_copies == [0, 0]'
}
check "each column follows its definition, and layouts vary between repetitions only" definitions

# The known answers are arithmetic on the kernel's code; the virtual PMU runs that code.
every_kernel() {
    simulate run --methods rdpmc --reps 1 "$@" \
        --events INSTRUCTIONS,BRANCHES,LOADS,STORES,L1D_LOAD_HIT,L1D_LOAD_MISS,L1D_REPLACEMENT,L2_LOAD_MISS,LLC_REFERENCE,LLC_MISS
    result 'all_ok and ([.results[].kernel] | unique | length == 9) and ([.events[].pass] | max == 3)'
    result 'all(.results[]; .error_empty == 0 and .error_two_copies == 0)'
    result 'all(rows("rdpmc"; ".*"; "INSTRUCTIONS|BRANCHES|LOADS|STORES")[]; .reference_kind == "expected")'
}
check "every kernel gives its known answers" every_kernel
check "also at a size that overfills some sets, and is no multiple of a line" every_kernel --size 33333
check "also on a 48K 12-way L1" every_kernel --l1d 48K,12

plru() {
    simulate run --methods rdpmc --policy plru --kernels hot-loads,conflict --events L1D_LOAD_MISS
    result 'row("rdpmc"; "hot-loads"; ".*").m1 == 0'
    result 'row("rdpmc"; "conflict"; ".*") | .expected == null and .reference_kind == "rdpmc"'
}
check "under tree-PLRU an uncertain answer is not claimed" plru

reference() {
    simulate run --methods papi --kernels chase --events L2_LOAD_MISS --size 1M
    # 1M cycles through a 256K LRU L2, so each of its lines misses.
    result '.results | length == 1 and (.[0] | .expected == null and .reference_kind == "rdpmc" and .reference == 16384)'
}
check "without a known answer, direct rdpmc is the reference" reference

fences() {
    local fence
    # rdpmc, shl and lea, and perhaps a move, plus two fences of 0, 1, 2 and 2 instructions.
    for fence in none:0 lfence:1 mfence:2 cpuid:2; do
        simulate run --methods rdpmc,papi-inline --kernels hot-loads --group 1 --reps 1 --fence "${fence%:*}"
        result 'all(rows(".*"; ".*"; "INSTRUCTIONS")[]; .m0 - 2 * $n | . == 3 or . == 4)' --argjson n "${fence#*:}"
        result 'all(rows(".*"; ".*"; "L.*")[]; .error_raw == 0)'
    done
}
check "each fence adds its own instructions and no memory access" fences

needs_stock_papi() {
    grep -q "^stock PAPI: .*$BUILD" versions || return 0
    has_dependency stock-papi || skip "there is no stock libpapi to compare with"
    "$BUILD/config.status" --config | grep -E -e '--with-(papi-src|libpfm4)=|--without-stock-papi'
    skip "configured to measure PAPI's own methods in our libpapi"
}

speed_targets() {
    local group
    for group in 1:0.70:6 4:0.60:30; do
        IFS=: read -r events share inline <<<"$group"
        simulate run --methods papi-inline,papi-rdpmc,papi --kernels hot-loads --group "$events"
        result 'all(rows(".*"; ".*"; "INSTRUCTIONS")[]; .m0 > 0) and row("papi-rdpmc"; ".*"; "L1D_LOAD_MISS").m1 >= 8'
        result 'row("papi-inline"; ".*"; "INSTRUCTIONS").m0 <= $inline' --argjson inline "$inline"
        needs_stock_papi
        result 'row("papi-rdpmc"; ".*"; "INSTRUCTIONS").m0 <= $share * row("papi"; ".*"; "INSTRUCTIONS").m0' --argjson share "$share"
        result 'row("papi-rdpmc"; ".*"; "L1D_LOAD_MISS").m1 <= 0.8 * row("papi"; ".*"; "L1D_LOAD_MISS").m1'
    done
}
check "the component's simulated cost stays within its targets" speed_targets

default_table() {
    "$SANITIZED" --source virtual --methods rdpmc,papi --kernels hot-loads,stream --reps 1 >table
    head -n 3 table | grep -q simulated
    grep -q 'kernel code, prefetchers' table
    lacks '^.{101}' table
    [ "$(grep -n -m 1 '^Summary' table | cut -d: -f1)" -lt "$(grep -n -m 1 '^Errors of' table | cut -d: -f1)" ]
}
check "the table names its source, leads with the summary and fits 100 columns" default_table

finish
