#!/usr/bin/env bash
# Ratios and other formulas, from corrected counts.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/kernels.bash
. "$SOURCE/tests/compare/kernels.bash"

needs_virtual_pmu

in_run() {
    # 64 lines: 1 + 4 x 64 instructions, and a load that misses for each.
    simulate run --methods rdpmc,papi,perf-read --kernels cold-loads --size 4K --group 1 --events \
        'LOADS,INSTRUCTIONS,1000 * LOADS / INSTRUCTIONS,cpu/event=0xd1,umask=0x08//LOADS,(LOADS - L1D_LOAD_HIT) * 64'
    result 'all_ok and all(.results[]; .error_two_copies == 0)'
    result '[rows("papi"; ".*"; ".*")[2:][].two_copies] as [$share, $misses, $bytes]
        | ($share - 1000 * 64 / 257 | fabs) < 1e-9 and $misses == 1 and $bytes == 4096'
    result 'rows("papi"; ".*"; ".*") as [$loads, $instructions, $ratio]
        | ($ratio.m1 - 1000 * $loads.m1 / $instructions.m1 | fabs) < 1e-9 and ($ratio.error_raw | fabs) > 1
        and ($ratio.overhead + $ratio.pollution - $ratio.error_raw | fabs) < 1e-9 and $ratio.m0 == null and $ratio.formula'
    result '.events[4].encoding == "(r81d0:u - r01d1:u) * 64" and .events[2].alias == null'
    "$SANITIZED" report result.json --detail >out
    grep '^- ?: a formula of lower bounds' out
}
check "run takes a ratio of corrected counts, and shows what a plain read makes of it" in_run

division_by_0() {
    simulate run --methods rdpmc,papi --kernels empty,one-hit --events 'STORES / LOADS'
    result 'all(rows(".*"; "empty"; ".*")[]; unavailable and (.reason | test("divides by a count of 0")))'
    result 'all(rows(".*"; "one-hit"; ".*")[]; ok and .two_copies == 0)'
    simulate run --methods rdpmc --kernel-file flushed.c --size 16K --events 'LOADS / L1D_LOAD_MISS'
    result '.results[0] | ok and .reference == 257 / 256 and .two_copies == null and .first_run_differs'
    simulate count flushed.c --size 16K --events 'LOADS / STORES,LOADS / L1D_LOAD_MISS'
    counts '[.results[] | [.status, .count, .steady]] == [["unavailable", null, null], ["ok", 1, null]]
        and all(.results[]; .reason | test("divides by a count of 0"))'
}
check "a division by 0 is unavailable" division_by_0

in_count_and_files() {
    printf 'L1D_LOAD_MISS / LOADS   miss rate\r\n100.0 * (LOADS - L1D_LOAD_MISS) / LOADS\thits in %%\r\n' >events.txt
    simulate count flushed.c --size 16K --event-file events.txt
    counts '[.results[] | [.event, .count, .steady]] == [["miss rate", 1, 0], ["hits in %", 0, 100]]
        and .results[0].ci.count == [1, 1]'
}
check "count takes the call out before it divides, and event files label ratios" in_count_and_files

explained() {
    "$SANITIZED" explain '2 * LOADS / (STORES + 1)' --cpu-model skylake --format json >result.json
    result '(.finding | test("is 2 \\* \\[.*\\] / \\(\\[.*\\] \\+ 1\\)")) and (.terms | length == 2)'
}
check "explain keeps a formula's shape" explained

finish
