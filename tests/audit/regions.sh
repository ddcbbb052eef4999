#!/usr/bin/env bash
# audit finds each kind of region, repeats what PAPI told the program, and knows the truth.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

MISS=MEM_LOAD_UOPS_RETIRED:L1_MISS

# is_as_told REGION API: the figures are those that the program printed, and the truth is walk.h's.
is_as_told() {
    row "$1" PAPI_LD_INS '.api == $api, .calls == ($told | length), (.true | just_over(520)), .pollution == 0,
        .overhead > 0, .reported == ($told | map(.[0]) | median), .total_reported == ($told | map(.[0]) | add)' \
        --slurpfile told out --arg api "$2"
    row "$1" $MISS '.true >= 72 and .true <= 72 + 3 * 9,
        .reported == ($told | map(.[1]) | median), .total_reported == ($told | map(.[1]) | add)' --slurpfile told out
    adds_up
}

# low_level PROGRAM API MARK MARK [OPTION...]
low_level() {
    needs addr2line
    audit "${@:5}" -- "$REGIONS" "$1"
    is_as_told "$(between "$3" "$4")" "$2"
}
check "start to stop" low_level start_stop papi-start-stop start stop
check "read to read" low_level reads papi-read first-read second-read
check "accum to accum" low_level accum papi-accum first-accum second-accum
check "the same while Linux moves the counters" low_level reads papi-read first-read second-read --fault preempt,overflow
check "in both processes after fork" low_level forks papi-start-stop start stop
check "in a thread of a thread's child" low_level thread_forks papi-start-stop start stop

in_drop_in_mode() {
    needs_our_soname "$REGIONS"
    low_level "$@" --drop-in
    holds result.json '.results[] | .syscalls == 0 or .calls == 1'
}
check "start to stop in drop-in mode" in_drop_in_mode start_stop papi-start-stop start stop
check "accum to accum in drop-in mode" in_drop_in_mode accum papi-accum first-accum second-accum

changed_set() {
    low_level changed_set papi-start-stop start stop
    holds result.json '(.results | length) == 2, (.warnings | length == 1 and (.[0] | test("did not add PAPI_BR_MSP")))'
}
check "events are followed through cleanup, add and remove" changed_set

# In a circle of 768 lines, a set of 8 ways has 12: all miss. A set of 16 ways holds them.
lru_arithmetic() {
    audit -- "$REGIONS" start_stop 768
    holds result.json '.results[1].true | . >= 768 and . <= 768 + 2'
    audit --l1d 64K,16 -- "$REGIONS" start_stop 768
    holds result.json '.results[1].true == 0, .host.l1d == {bytes: 65536, ways: 16}'
}
check "the truth follows from LRU arithmetic, in the cache that was asked for" lru_arithmetic

wrappers() {
    needs addr2line
    audit -- "$REGIONS" wrappers
    row "$(between first-tick second-tick)" PAPI_LD_INS '.true | just_over(100)'
    row "$(between first-inlined second-inlined)" PAPI_LD_INS '.true | just_over(200)'
    row "$(between second-inlined third-inlined)" PAPI_LD_INS '.true | just_over(300)'
}
check "a region behind a wrapper, inlined or not, is named after the wrapper's callers" wrappers

# nested OPTION...
nested() {
    local name
    [ $# = 0 ] || needs_our_soname "$REGIONS"
    audit --events PAPI_LD_INS,L1D_LOAD_MISS "$@" -- "$REGIONS" nested
    holds result.json '(.results | length) == 6, .results[].api == "papi-hl"'
    row inner PAPI_LD_INS '.true | just_over(520)'
    row outer PAPI_LD_INS '.true >= 2 * 520 and .true <= 2 * 520 + 16'
    # After a PAPI_hl_read, PAPI's file has an object in place of the count.
    for name in inner outer; do
        row $name PAPI_LD_INS '[$papi[0].threads[].regions[] | select(.name == $region) | .PAPI_LD_INS |
            (.region_value? // .) | tonumber] as $told |
            .calls == ($told | length), .reported == ($told | median), .total_reported == ($told | add)' \
            --slurpfile papi papi_hl_output/rank_*.json
    done
    row 'outer until PAPI_hl_read' PAPI_LD_INS '(.true | . >= 2 * 520 and . <= 2 * 520 + 16),
        .total_reported == ([$papi[0].threads[].regions[].PAPI_LD_INS.read_1? | tonumber] | add)' \
        --slurpfile papi papi_hl_output/rank_*.json
    adds_up
}
check "high-level regions nest, and agree with PAPI's own file" nested
check "also in drop-in mode" nested --drop-in

# In shared caches each thread would miss all its 384 lines.
threads() {
    audit --events LOADS,L1D_LOAD_MISS -- "$REGIONS" threads
    row thread L1D_LOAD_MISS '.threads == 3, .calls == 27, .true < 8'
    row thread LOADS '.true >= 384 and .true < 384 + 100'
    adds_up
}
check "each thread has its own counts and its own L1D" threads

# spelt 'EVENT...' OPTION...: each counts the walk's loads or its misses.
spelt() {
    EVENTS=$1 audit "${@:2}" -- "$REGIONS" named_events 1000
    holds result.json '(.results | map(.event) | join(" ")) == $events,
        (.results[] | .status == "ok" and .true >= 1000 and .true <= 1008)' --arg events "$1"
}
check "libpfm4's and perf's names" spelt 'bdw::MEM_UOPS_RETIRED:ALL_LOADS:u=1 perf::L1-DCACHE-LOAD-MISSES perf_raw::r08d1'
check "generic and derived events" spelt 'PERF_COUNT_HW_CACHE_L1D:READ:ACCESS PAPI_LST_INS PAPI_BR_INS'

component() {
    needs_our_soname "$REGIONS"
    eval "$("$COMPARE" env)"
    spelt 'rdpmc:::LOADS rdpmc:::L1D_LOAD_MISS'
}
check "the component's names" component

without_truth() {
    EVENTS='PAPI_TOT_CYC perf::PAGE-FAULTS PAPI_LD_INS' audit -- "$REGIONS" named_events
    holds result.json '(.results[:2][] | .status == "unavailable" and .reported == null and .true == null),
        (.results[0].reason | test("does not simulate")), (.results[1].reason | test("real kernel")),
        .results[2].status == "ok"'
}
check "cycles and software events are unavailable, not 0" without_truth

inherited() {
    audit -- "$REGIONS" inherited
    holds result.json '.results[0] | .status == "unavailable", (.reason | test("inherited")), .overhead == null,
        .reported > .true + 20 * 1000, .cause == null'
}
check "other threads' counts are not blamed on the API" inherited

# Call n makes n loads and a few, so the median is that of 1 to 5,001.
growing() {
    needs addr2line
    audit -- "$REGIONS" growing 5001
    row "$(between before-growing after-growing)" PAPI_LD_INS '.rounded, .calls == 5001, .true >= 2501 - 3 and .true <= 2501 + 11,
        (.total_true - 5001 * 5002 / 2 | . >= 0 and . <= 8 * 5001), .overhead > 0 and .overhead < 500'
    adds_up
}
check "very many different counts give a rounded median, and exact totals" growing

finish
