#!/usr/bin/env bash
# PAPI's own tests and tools, and programs built for the stock library, with the component.
# shellcheck source-path=SCRIPTDIR source=component.bash
. "$SOURCE/tests/component/component.bash"

tree=$BUILD/papi/tree/src

passes() {
    "$VPMU" --nominal-cycles -- "$@" >out 2>err || { tail out err && false; }
    grep 'PASSED' out
}

# papi_test NAME [PATTERN]: the pattern shows that the test reached the component.
papi_test() {
    build_papi_test "$1" -w "$tree/ctests/$1.c"
    passes "./$1"
    [ -z "${2:-}" ] || grep "$2" out
}

# Its theory, 2n, is for arithmetic, but holds for the inner product's loads too. -f leaves the
# verdict to us: past the first size, which binds symbols, PAPI adds the same to each count.
calibrate() {
    build_papi_test calibrate -w "$tree/ctests/calibrate.c"
    passes ./calibrate -f -e rdpmc:::LOADS -i -d
    awk 'NF == 5 && $1 ~ /^[0-9]+$/ && $1 > 1 { print $2 - $3 }' out >excess
    holds excess 'length > 100 and min == max and min >= 0 and max < 200' --slurp
}

own_test() {
    build_papi_test "$1" "$SOURCE/papi_component/tests/$1.c"
    passes "./$1"
    "$VPMU" --fault no-pmu -- "./$1" TESTS_QUIET >out
    [ "$(cat out)" = SKIPPED ]
}

command_line() {
    "$VPMU" -- "$BUILD/home/bin/papi_command_line" rdpmc:::LOADS rdpmc:::r81d0 rdpmc:::INSTRUCTIONS >out
    awk '/^rdpmc:::.* : / { print $3 }' out >counts
    holds counts 'length == 3 and .[0] > 0 and (.[0] - .[1] | fabs) < 100 and .[2] > .[0]' --slurp
}

# stock PROGRAM ARGUMENT...: a program of the distribution's, given the private library.
stock() {
    needs_our_soname "$1"
    LD_LIBRARY_PATH=$BUILD/home/lib "$VPMU" -- "$@" >out
}

component_avail() {
    stock papi_component_avail
    sed -n '/^Active components/,$p' out | grep '^Name: *rdpmc'
}

native_avail() {
    stock papi_native_avail -i rdpmc:::
    for alias in INSTRUCTIONS CYCLES BRANCHES LOADS STORES L1D_LOAD_HIT L1D_LOAD_MISS \
        L1D_REPLACEMENT L2_LOAD_MISS LLC_REFERENCE LLC_MISS; do
        grep -A 1 "rdpmc:::$alias " out | tail -n 1 | grep -E '[a-z]+ [a-z]+'
    done
}

high_level() {
    has_dependency stock-papi || skip "no stock libpapi is installed"
    cc -O2 -o region "$SOURCE/tests/component/region.c" -lpapi
    export PAPI_EVENTS=rdpmc:::STORES,rdpmc:::D0.82 PAPI_OUTPUT_DIRECTORY=$PWD
    stock ./region
    holds papi_hl_output/rank_*.json '.threads[].regions[] | [.["rdpmc:::STORES", "rdpmc:::D0.82"]]
        | map(tonumber) | length == 2 and all(. >= 100000 and . < 101000)'
}

needs_virtual_pmu
check "PAPI's all_native_events" papi_test all_native_events 'Stopped rdpmc:::L1D_LOAD_MISS succ'
check "PAPI's get_event_component" papi_test get_event_component rdpmc:::LOADS
check "PAPI's disable_component" papi_test disable_component 'Name: *rdpmc'
check "PAPI's failed_events" papi_test failed_events
check "PAPI's calibrate -e" calibrate
check "PAPI's papi_command_line" command_line
for test in rdpmc_basic rdpmc_events rdpmc_inline; do
    check "the component's $test passes, and skips without a PMU" own_test $test
done
check "the distribution's papi_component_avail lists rdpmc as active" component_avail
check "the distribution's papi_native_avail describes each alias" native_avail
check "PAPI_EVENTS reaches the component in a program built for the stock library" high_level
finish
