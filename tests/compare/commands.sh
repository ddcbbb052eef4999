#!/usr/bin/env bash
# explain, sweep, blame, doctor and the studies.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

explain() {
    "$SANITIZED" explain "$@" --format json >result.json
}

one_encoding() {
    local name
    for name in 0x4108D1 D1.08 r08d1:u cpu/event=0xd1,umask=0x08/u; do
        explain "$name"
        result '.config == "0x8d1" and .user and (.kernel | not) and .evtsel == "0x4108d1"'
    done
    # Intel's manual: IA32_PERFEVTSEL0 is 0x186. AMD's: PERF_CTL0 is 0xc0010200.
    explain MEM_LOAD_RETIRED.L1_MISS --cpu-model intel-6-55
    result '.msr == "0x186" and (.wrmsr | endswith("0x186 0x4108d1")) and .nanobench == "D1.08" and .perf == "r08d1:u"
        and .papi == "perf_raw::r08d1"
        and .likwid == "BR_INST_RETIRED_ALL_BRANCHES:PMC0:CONFIG=0xd1:UMASK=0x08" and (.notes[0] | test("ECX picks a counter"))
        and any(.notes[]; test("borrows an event.s name"))'
    has_released_fields explain
    explain L1D_LOAD_MISS:k --cpu-model zen3
    result '.evtsel == "0x425f43" and .msr == "0xc0010200" and .approximate and (.user | not)'
    explain FIXED1 --cpu-model skylake
    result '.ecx == "0x40000001" and .msr == "0x30a"'
}
check "explain: four spellings give one encoding, with its registers" one_encoding

really_counts() {
    local case
    for case in PAPI_L1_DCM:skylake:0x151 PAPI_L1_LDM:skylake:0xe124 PAPI_L2_TCM:skylake:0x4f2e \
        L1-dcache-load-misses:skylake:0x151 L1-dcache-load-misses:sapphirerapids:0xe124 cache-misses:skylake:0x412e \
        L1-dcache-load-misses:lioncove:0xe124 L1D_LOAD_MISS:intel-18-1:0x10d1 LOADS:intel-19-1:0x81d0; do
        IFS=: read -r name core config <<<"$case"
        explain "$name" --cpu-model "$core"
        result '.config == $config and (.finding | contains($config))' --arg config "$config"
    done
    explain PAPI_L1_LDM --cpu-model redwoodcove
    result '.status == "unavailable" and any(.results[]; .core == "skylake")'
    has_released_fields explain-preset
    exits 2 "$SANITIZED" explain LOADS --cpu-model pentium
    grep -q 'skylake.*zen3' err
}
check "explain: what PAPI's presets and perf's names really count" really_counts

released_fields() {
    "$SANITIZED" list --format json >result.json
    has_released_fields list
    "$SANITIZED" report "$SOURCE"/tests/report/format-1/{run,run-unavailable,doctor}.json --format json >result.json
    has_released_fields report
}
check "list and report have the fields of version 1.0" released_fields

flushed_line() {
    runs_or_skips "this host's clock cannot tell a hit from a miss" "$COMPARE" study flushed-line --format json
    cp out result.json
    has_released_fields flushed-line
    result '(.simulated | not) and all(.results[]; .trials == 1000000) and (.histograms[0].series | length == 4)'
    result 'all(.histograms[0].series[]; [.bins[][1]] | add == 1000000)'
    result '(.results[3].miss_percent - .results[1].miss_percent > 10) == (.finding | test("Write your buffers first"))'
    result '.results[3].misses > .results[1].misses'
}
check "study flushed-line: written pages miss, and the finding follows the numbers" flushed_line

# static_array WHERE_THE_SECOND_LINE_IS AWK_CONDITION CC_OPTION...: the first load always misses.
static_array() {
    runs_or_skips 'cannot find -lc' cc -O2 -Wall -Wextra -Werror "${@:3}" -o static_array "$SOURCE/examples/static_array.c"
    runs_or_skips 'cannot read /proc/self/pagemap' ./static_array
    grep '^first load: .* in the zero page' out
    grep "^second load: .* in $1" out
    awk "{ ticks[NR] = \$3 } END { exit !(ticks[2] $2 * ticks[1]) }" out
}
check "a static array's flushed last line hits" static_array 'the zero page' '< 0.6'
check "and with -static it misses" static_array 'a page of its own' '> 0.6' -static

needs_virtual_pmu

hot_array() {
    simulate study hot-array --methods rdpmc,papi
    has_released_fields hot-array
    result 'row("papi"; ".*"; ".*") as $papi | $papi.pollution > 80 and $papi.error_two_copies == 0
        and (.finding | contains("papi counts \($papi.m1) more") and contains("\($papi.pollution) are pollution"))'
    simulate study hot-array --methods rdpmc,papi --size 4K
    result '.finding | contains("not the main cause")'
}
check "study hot-array: pollution is the cause, and only where the numbers say so" hot_array

# The fast path's PAPI_read touches four or five sets of 8 ways, and makes no system call.
hot_array_cure() {
    simulate study hot-array
    result '[.drop_in[].method] == ["papi", "papi-accum", "papi-hl"] and all(.drop_in[]; .syscalls == 0)'
    result '.drop_in[0].m1 | . >= 4 * 8 and . <= 5 * 9'
    result 'row("papi-accum"; ".*"; ".*") as $stock | .drop_in[1].m1 as $cured | $stock.lower_bound and $cured >= 8 and $cured < $stock.m1 / 2
        and (.finding | contains("papi-accum from at least \($stock.m1) to \($cured)") and endswith("papi_rdpmc.h leaves 0."))'
}
check "study hot-array: it ends with the cure, measured in drop-in mode" hot_array_cure

single_load() {
    simulate study single-load --methods papi,papi-hl,perf-read --reps 40
    has_released_fields single-load
    result '[.results[] | select(.source == "virtual")] | length == 7 and all(.miss - .hit == 1 and .error_percent == 0)'
    result 'all(.results[:4][]; .full_hit == 0 and .full_miss == 1 and .full_error_percent == 0)'
    # Stock PAPI_read touches a third of the sets, and so evicts as many of the lines that should hit.
    result '.results[4:7] | .[0].full_error_percent > 5 and map(.lower_bound) == [false, true, true]'
    result '.finding | startswith("The virtual PMU") and test("only on hardware.*lower bounds for papi-hl, perf-read. Yes: ")'
    result 'any(.results[]; .source == "clock")'
}
check "study single-load: every reader is right in an idle L1, and only a light one in a full L1" single_load

per_access() {
    simulate study per-access
    has_released_fields per-access
    result '([.results[].placed] | unique | length == 4) and all(.results[]; .rdpmc == .placed and (.rdpmc_counts | endswith(" of 1")))'
    result 'all(.results[]; .lower_bound and (.msr_counts | contains("+") and (endswith(" of 1") | not)))'
    result '.finding | startswith("The virtual PMU cannot show") and contains("16 of 16") and endswith("gave trap 13 (#GP) and SIGSEGV.")'
}
check "study per-access: rdpmc names each level, the msr device's counts are lower bounds, and wrmsr faults" per_access

perf_vs_papi() {
    needs_method perf-stat
    simulate study perf-vs-papi
    has_released_fields perf-vs-papi
    # The loop misses L1 once on each of its 16,384 lines. The process also fills and warms them.
    result '.results[0].count == null and all(.results[2:5][]; .count == 16384) and .results[1].count > 3 * 16384'
    result '.results[3].difference == 0 and .results[4].really != .results[3].really'
    # Filling the array brings each line in by a store, which is no load request.
    result '.results[5].difference <= -16384'
    # The array fits the last level.
    result '.results[6] | .event == "cache-misses" and .count == 0'
    result '. as $all | .finding | startswith("Mostly because perf stat counts the whole process") and contains("cache-misses is not an L1 event")
        and (gsub(","; "") | contains("\($all.results[1].count - $all.results[2].count) for the scope"))'
}
check "study perf-vs-papi: it leads with the cause, and splits the gap into scope and event" perf_vs_papi

sweep() {
    simulate sweep --methods rdpmc,papi --events LOADS,L1D_LOAD_MISS --reps 3
    has_released_fields sweep
    result '[.results[] | select(.axis == "size").size] | min == 64 and max == 4 * 32768'
    result '[.results[] | select(.axis == "events").events_read] | unique == [1, 2]'
    result 'def smallest($m): first(.smallest[] | select(.method == $m and .event == "LOADS"));
        row("papi"; ".*"; "LOADS").m0 as $overhead
        | ([.results[].size | select($overhead <= 0.05 * . / 64)] | min) == smallest("papi").raw
          and smallest("rdpmc").raw == 64 and smallest("papi").two_copies == 64'
}
check "sweep: both axes, and the smallest kernel within 5%" sweep

blame() {
    needs_method "$1"
    simulate blame "$1"
    has_released_fields blame
    result '([.results[].instructions] | add) == .m0 and ([.objects[].instructions] | add) == .m0'
    result 'any(.results[]; .function + " " + .object | test($name))' --arg name "$2"
    result '.lines <= ([.results[].lines] | add) and .lines >= ([.results[].lines] | max)'
    [ "$1" != papi-rdpmc ] || result 'any(.results[]; .source // "" | test("^(counting.c|hot_set.h):"))'
    [ "$1" != rdpmc ] || result '.lines == 0'
    local m0
    m0=$(jq .m0 result.json)
    simulate run --methods "$1" --kernels empty
    has_released_fields run
    result 'row(".*"; ".*"; "INSTRUCTIONS").m0 | if $method == "likwid" then (. - $m0 | fabs) < . / 50 else . == $m0 end' \
        --argjson m0 "$m0" --arg method "$1"
}
for case in rdpmc:worker papi-inline:worker papi-rdpmc:PAPI_read papi-hl-rdpmc:PAPI_hl_region_end \
    papi:PAPI_read papi-accum:PAPI_accum papi-hl:malloc \
    likwid-rdpmc:likwid_markerStopRegion likwid:liblikwid perf-stat:ld-linux perf-stat-region:write perf-read:read msr:pread; do
    check "blame ${case%:*}: the instructions sum to m0" blame "${case%:*}" "${case#*:}"
done

doctor() {
    "$SANITIZED" doctor --methods rdpmc,papi --format json >result.json
    has_released_fields doctor
    result '["PMU", "paranoid level", "rdpmc", "NMI watchdog", "msr device", "prefetchers", "hypervisor", "SMT",
        "core kinds", "reference", "our libpapi", "stock libpapi", "LIKWID", "perf", "libpfm4"] - [.results[].check] == []'
    result '.methods[0].status == "ready" and .known_answer[0].verdict == "exact"'
}
check "doctor checks this machine, and ends with a known answer" doctor

finish
