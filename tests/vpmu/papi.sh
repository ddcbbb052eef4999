#!/usr/bin/env bash
# PAPI's own counting tests, compiled from its source against the distribution's libpapi. Each
# runs with that library, and in drop-in mode.
# tests/run --all adds those that take from five seconds to a minute each.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
needs_virtual_pmu

QUICK=(validation_tests/papi_br_{ins,cn,ntk,tkn,ucn} validation_tests/papi_l2_dc{r,w}
    ctests/{zero,zero_named,zero_flip,zero_fork,zero_pthreads,zero_attach,multiattach2}
    ctests/{first,reset,remove_events,johnmay2,low-level,inherit,forkexec,branches}
    ctests/{case1,case2,derived,tenth}
    ctests/{serial_hl,pthread_hl,multiplex2,max_multiplex,reset_multiplex})
SLOW=(validation_tests/papi_{tot_ins,ld_ins,sr_ins,l1_dcm} ctests/{multiplex1,sdsc2})

tree=$BUILD/papi/tree/src
read -r -a compile <<<"${CC:-cc} -O1 -w"
# The tree comes last, so that papi.h is the distribution's.
compile+=(-I"$tree/testlib" -I"$tree/validation_tests" -idirafter "$tree")

if [[ -f $tree/papi.h && ! -d $tree/ctests ]]; then
    skip_rest "PAPI's source has no tests"
elif ! has_dependency stock-papi; then
    skip_rest "the distribution's libpapi is not installed"
elif [ -z "$skip_reason" ]; then
    "${compile[@]}" -c "$tree"/testlib/{test_utils,do_loops}.c \
        "$tree"/validation_tests/{branches,cache,flops,instructions}_testcode.c \
        "$tree"/validation_tests/{cache_helper,display_error,matrix_multiply}.c && ar rc support.a ./*.o
fi

passes() {
    [ -f "$tree/$1.c" ] || skip "this PAPI does not have it"
    "${compile[@]}" "$tree/$1.c" support.a -o program -lpapi -lm -pthread
    exits 0 "$VPMU" --nominal-cycles -- ./program
    cat out
    grep -q PASSED out
    exits 0 "$COMPARE" exec --source virtual --drop-in --nominal-cycles -- ./program
    cat out
    grep -q PASSED out
}

passes_slowly() {
    [ -n "${ALL_TESTS:-}" ] || skip "slow; tests/run --all runs it"
    passes "$1"
}

for name in "${QUICK[@]}"; do
    check "PAPI's $name" passes "$name"
done
for name in "${SLOW[@]}"; do
    check "PAPI's $name" passes_slowly "$name"
done
finish
