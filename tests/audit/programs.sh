#!/usr/bin/env bash
# audit on programs as people build them, against the inline reader, and with LIKWID.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

agrees_with_inline_reader() {
    build cc workloads.c
    audit --events L1D_REPLACEMENT -- ./app "$1"
    cc -O2 -DINLINE -o inline "$AUDIT/workloads.c" -I"$BUILD/home/include" -L"$BUILD/home/lib" -lpapi
    "$COMPARE" exec --source virtual -- ./inline "$1" >exact
    row work L1D_REPLACEMENT '(.true - ($exact | median) | fabs) <= 8' --slurpfile exact exact
    # Its keys touch 941 lines, and the L1D holds 512.
    [ "$1" != scatter ] || row work L1D_REPLACEMENT '.true >= 941 - 512'
}
for work in stencil tile probe scatter; do
    check "$work: the truth is what the inline reader counts" agrees_with_inline_reader $work
done

shrinks() {
    build cc workloads.c
    needs_our_soname ./app
    audit -- ./app stencil
    row work L1D_REPLACEMENT '.pollution > 100, .lower_bound, .syscalls > 0, .advice == "drop-in"'
    row work INSTRUCTIONS '.advice == "two-copies", .lower_bound == false'
    holds result.json '.finding | test("^The worst region is .work.: PAPI reports .* L1D_.*system calls.*drop-in")'
    mv result.json stock.json
    audit --drop-in -- ./app stencil
    row work L1D_REPLACEMENT '$stock[0].results[3] as $old | .lower_bound == false, (.true - $old.true | fabs) <= 8,
        .reported > .true, 4 * (.reported - .true) < $old.reported - $old.true, .advice == "inline-reader"' --slurpfile stock stock.json
    exits 0 "$SANITIZED" report stock.json result.json
    grep 'L1D_REPLACEMENT in work' out
}
check "in drop-in mode the error shrinks, and the truth stays" shrinks

# linked OPTION...: the call, the stub and the dynamic linker are the API's, in the first call too.
linked() {
    build cc regions.c -g "$@"
    audit -- ./app start_stop
    row "$(between start stop)" PAPI_LD_INS '(.true | just_over(520)), .total_true == 9 * .true'
}
check "bound lazily" linked -Wl,-z,lazy
check "without stubs" linked -fno-plt
check "with stubs that start with endbr64" linked -fcf-protection=full -Wl,-z,ibtplt
check "not position-independent" linked -no-pie -fno-pie
check "built at -Os" linked -Os

static() {
    has_dependency stock-papi || skip "no stock libpapi is installed"
    runs_or_skips 'cannot find -l' cc -O2 -g -static -pthread -o app "$AUDIT/regions.c" -lpapi -lpfm
    audit -- ./app nested 512
    row inner LOADS '.true | just_over(512)'
    row inner L1D_LOAD_MISS '.advice == "inline-reader", (.library | endswith("/app"))'
    needs strip
    strip app
    audit -- ./app nested
    finds '^The program has no region'
    holds result.json '.notes | any(test("needs its symbols"))'
}
check "linked statically, while it has symbols" static

by_function() {
    build cc regions.c -g0
    audit -- ./app wrappers
    holds result.json '.results | map(.region) | unique | length == 5, (.[] | test("^wrappers at app\\+0x[0-9a-f]+ to 0x"))'
    needs strip
    strip app
    audit -- ./app start_stop
    holds result.json '.results[0] | (.region | test("^app\\+0x[0-9a-f]+ to 0x")), .calls == 9'
}
check "without lines a region is named by its function, and when stripped by address" by_function

cxx() {
    build g++ scoped.cpp
    audit -- ./app
    holds result.json '.results | map(.calls) == [5, 5], (.[].region | startswith("app::step(bool)")),
        (.[0].true | . >= 1000 and . <= 1016), .[1].true > 1100'
}
check "C++: a destructor ends the region, also after an exception" cxx

fortran() {
    build gfortran nested.F90 -g -I/usr/include -ffree-line-length-none
    [ $# = 0 ] || needs_our_soname ./app
    audit "$@" -- ./app
    row 'from fortran' LOADS '.calls == 5, (.true | just_over(1000))'
    audit "$@" -- ./app low
    row "$(between start stop nested.F90)" PAPI_LD_INS '.reported == $told[0], (.true | just_over(1000))' --slurpfile told out
}
check "Fortran" fortran
check "Fortran in drop-in mode" fortran --drop-in

# markers THREADS
markers() {
    [ "$(nproc)" -ge "$1" ] || skip "LIKWID needs a CPU for each thread"
    build_markers markers.c
    audit --events LOADS,L1D_LOAD_MISS -- ./app "$1"
    lacks . err
    row inner LOADS '.api == "likwid", .calls == 9 * $n, .threads == $n, (.true | just_over(520)),
        .total_reported == ($told | map(.[0]) | add)' --slurpfile told out --argjson n "$1"
    row inner L1D_LOAD_MISS '.true >= 72 and .true <= 72 + 3 * 9, .lower_bound, .advice == "drop-in",
        .total_reported == ($told | map(.[1]) | add)' --slurpfile told out
    row outer LOADS '.true >= 18 * 520 and .true <= 18 * 528'
    adds_up
}
check "LIKWID's markers nest, and agree with its own totals" markers 1
check "in two threads, which get a CPU each" markers 2

# The advice is followed. 80 false misses are the limit for four events in drop-in mode.
markers_in_drop_in_mode() {
    local prefix=${1:-}
    [ "$(nproc)" -ge 2 ] || skip "LIKWID needs a CPU for each thread"
    build_markers markers.c ${prefix:+"-I$prefix/include" "-L$prefix/lib" "-Wl,-rpath,$prefix/lib"}
    audit --drop-in --events LOADS,L1D_LOAD_MISS -- ./app 2
    lacks . err
    row inner LOADS '.api == "likwid", .calls == 18, (.true | just_over(520)), .syscalls == 0,
        .total_reported == ($told | map(.[0]) | add)' --slurpfile told out
    row inner L1D_LOAD_MISS '.true >= 72 and .true <= 72 + 3 * 9, .reported - .true <= 80, (.lower_bound | not),
        .advice != "drop-in", .total_reported == ($told | map(.[1]) | add)' --slurpfile told out
    adds_up
}
check "drop-in mode cures them" markers_in_drop_in_mode
IFS=: read -ra prefixes <<<"${OTHER_LIKWIDS:-}"
for prefix in "${prefixes[@]}"; do
    check "with ${prefix##*/} too" markers_in_drop_in_mode "$prefix"
done

fortran_markers() {
    needs gfortran
    has_dependency likwid || skip "LIKWID is not installed"
    [ -f /usr/include/likwid.mod ] || skip "this LIKWID has no module for Fortran"
    gfortran -O2 -I/usr/include -o app "$SOURCE/tests/likwid/app.F90" -llikwid
    audit --drop-in --events BRANCHES -- ./app
    read -r calls count <out
    row kept BRANCHES '.calls == $calls, .total_reported == $count' --argjson calls "$calls" --argjson count "$count"
}
check "and in Fortran, with a reset" fortran_markers

through_perfctr() {
    needs likwid-perfctr
    build_markers markers.c
    audit -- likwid-perfctr -M 0 -m -C N:0 -g MEM_LOAD_UOPS_RETIRED_L1_MISS:PMC2 ./app
    row inner L1D_LOAD_MISS '.total_reported == $told[0][0]' --slurpfile told <(grep '^\[' out)
}
check "under likwid-perfctr, with its events" through_perfctr

too_many_for_likwid() {
    build_markers markers.c
    audit --events LOADS,STORES,BRANCHES,L1D_LOAD_MISS,L1D_LOAD_HIT -- ./app
    holds result.json '.warnings == ["LIKWID has no counter for L1D_LOAD_HIT."]'
}
check "an event for which LIKWID has no counter is named" too_many_for_likwid

finish
