#!/usr/bin/env bash
# One preloaded front before several PAPIs: the system's, and each prefix in OTHER_PAPIS, a list with
# colons. Each program has a run path to its libpapi, and a shell starts it.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash disable=SC2016 # for the inner shell, and jq
. "$SOURCE/tests/fastpath/fastpath.bash"

tests=$SOURCE/tests/fastpath

# PAPI 5 has none.
has_regions() {
    [ -z "$prefix" ] || grep -q PAPI_hl_region_begin "$prefix/include/papi.h"
}

# link COMPILER OUTPUT ARGUMENT...: against the PAPI in $prefix.
link() {
    needs "$1"
    has_regions || set -- "$@" -DWITHOUT_REGIONS -DPAPI_hl_{region_begin,read,region_end}=atoi -w
    "$1" -O2 -D_GNU_SOURCE -o "$2" ${prefix:+-I"$prefix/include" -L"$prefix/lib" -Wl,--disable-new-dtags,-rpath,"$prefix/lib"} \
        "${@:3}" -lpapi -pthread
}

# run --stock|--drop-in PROGRAM ARGUMENT...
run() {
    rm -rf papi_hl_output
    exits 0 "$COMPARE" exec --source virtual "$1" -- sh -c 'exec "$@"' sh "${@:2}"
}

# false_misses PATH MOST
false_misses() {
    link cc calls -I"$SOURCE"{,/harness} -idirafter "$BUILD/home/include" "$SOURCE/bench/calls.c"
    run --drop-in ./calls "$1" perf_raw::r08d1 32768
    holds out "map(.count) | sort | .[length / 2 | floor] | . > 0 and . <= $2" --slurp
    lacks . err
}

same_as_stock() {
    local seed
    link cc sequence "$tests/sequence.c"
    for seed in 4 5; do
        run --stock ./sequence $seed
        mv out expected
        run --drop-in ./sequence $seed
        same_sequence expected out
        lacks . err
    done
}

scenarios() {
    local name
    link cc scenario -DWITHOUT_COMPONENT -I"$SOURCE/papi_component" "$SOURCE/tests/component/scenarios/scenario.c" \
        "$tests"/{faults,scenarios,sets,sharing,tasks}.c
    for name in change-while-parked removal running-set-refuses-changes threads own-event-after; do
        run --drop-in ./scenario $name
        lacks . err
    done
}

fortran() {
    [[ -z $prefix || -f $prefix/include/f90papi.h ]] || skip "this PAPI was built without Fortran"
    link gfortran fortran -DWITHOUT_COUNTER_CALLS -I/usr/include "$tests/counters.F90"
    PAPI_EVENTS=PAPI_TOT_INS run --drop-in ./fortran
    holds out '. > 0 and . <= 70'
}

# Either stock's file, or stock's own regions and a line.
regions() {
    local mode
    has_regions || skip "this PAPI has no regions"
    link cc regions "$tests/regions.c"
    for mode in stock drop-in; do
        PAPI_EVENTS=PAPI_LD_INS run --$mode ./regions repeated
        sed -E 's/"[0-9]{4,}"/N/; /"id"/d' papi_hl_output/* >$mode.layout
    done
    diff stock.layout drop-in.layout
    if grep -q '"papi_version":"7\.' stock.layout; then
        lacks . err
    else
        [ "$(wc -l <err)" = 1 ]
        grep 'regions are left to stock PAPI: .* PAPI 7' err
    fi
}

# same_events PMU NAME...: for each preset and each name, the front opens first what PAPI opened first.
# It then finds that rdpmc cannot read the software event in its place.
same_events() {
    link cc each_event "$tests/each_event.c"
    cc -O2 -D_GNU_SOURCE -shared -fPIC -o log_opens.so "$tests/log_opens.c"
    { grep -oE '^#define PAPI_[A-Z0-9_]+ +\(PAPI_' "$BUILD/home/include/papiStdEventDefs.h" | cut -d ' ' -f 2 &&
        printf '%s\n' "${@:2}"; } >names
    LIBPFM_FORCE_PMU=$1 LD_PRELOAD=${FRONT##*/}:$PWD/log_opens.so LD_LIBRARY_PATH=${FRONT%/*} ./each_event <names >opens
    awk '$1 == "add" { name = $2; papi = front = "" } $1 == "start" { started = 1 }
        $1 == "open" && !started && !papi { papi = $0 } $1 == "open" && started && !front { front = $0 }
        $1 == "end" && started { print (papi == front ? "same" : "differs: " papi " / " front), name; started = 0 }' opens >verdicts
    lacks differs verdicts
    [ "$(wc -l <verdicts)" -gt 40 ]
    printf '%s\n' "${@:2}" | while read -r name; do grep -Fx "same $name" verdicts; done
}

# As Ubuntu builds it.
bound_within() {
    [ -n "${ALL_TESTS:-}" ] || skip "slow; tests/run --all runs it"
    local prefix=$PWD/bound
    mkdir -p bound/lib
    cp -a "$BUILD/papi/tree/src" bound/include
    rm -f bound/include/libpapi.so*
    env -u MAKEFLAGS make -s -C bound/include F77= OPTFLAGS='-O1 -Wl,-Bsymbolic-functions' shared
    cp -P bound/include/libpapi.so* bound/lib
    objdump -R bound/lib/libpapi.so >slots
    lacks PAPI_start slots
    same_as_stock
    fortran
    regions
}

IFS=: read -r -a prefixes <<<"${OTHER_PAPIS:-}"
[ ${#prefixes[@]} != 0 ] || check "other versions of PAPI" skip "OTHER_PAPIS names none; .ci/run gets two"
! has_dependency stock-papi || prefixes+=('')
for prefix in "${prefixes[@]}"; do
    label=${prefix##*/}
    label=${label:-"the system's PAPI"}
    check "$label: at most 48 false misses by read" false_misses read 48
    check "$label: at most 64 by start and stop" false_misses start-stop 64
    check "$label: random calls give stock's codes and counts" same_as_stock
    check "$label: sets change, threads count, and others keep their counts" scenarios
    check "$label: Fortran's calls are served" fortran
    check "$label: regions come out in its own format" regions
    check "$label: the front opens the events that PAPI does" same_events skx \
        MEM_LOAD_RETIRED:L1_MISS{,:u=0:k=1,:k=1,:u=1:k=0,:c=2:i=1,:k} skx::INST_RETIRED:ANY_P OFFCORE_RESPONSE_0:DMND_RFO
done
check "a libpapi that was linked with -Bsymbolic-functions is served, from Fortran too" bound_within
finish
