#!/usr/bin/env bash
# PAPI's low-level calls through the fast path: on the rdpmc component, and in drop-in mode.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash
. "$SOURCE/tests/fastpath/fastpath.bash"

# meets LIBRARY JQ_EXPRESSION: the scenario checks each count; this, what it met.
meets() {
    passes "$1" all-calls
    holds out ".right > 5000 and $2"
}

# left_to_papi SCENARIO REASON
left_to_papi() {
    exits 0 in_scenario drop-in "$1"
    [ "$(wc -l <err)" = 1 ]
    grep "^papi-rdpmc: an event set is left to stock PAPI: .*$2" err
}

same_as_stock() {
    on stock "$BUILD/tests/fastpath/sequence" "$1" >expected
    exits 0 on drop-in "$BUILD/tests/fastpath/sequence" "$1"
    same_sequence expected out
    lacks . err
    [ "$(grep -oE ' -[0-9]+' out | sort -u | wc -l)" -ge 6 ]
}

# Counts what runs outside PAPI and the scenario; malloc and the system calls' wrappers are there.
quiet() {
    [ -z "${ON_HARDWARE:-}" ] || {
        passes "$1" without-system-calls
        return
    }
    local run prefix=rdpmc:::
    [ "$1" = component ] || prefix=''
    for run in idle busy; do
        rm -f blame
        launcher=("$VPMU" --fault "preempt,overflow" --blame blame --)
        PAPI_EVENTS=${prefix}PAPI_TOT_INS passes "$1" $run
        awk -F '\t' '/^I / && $3 !~ /\/(libpapi[^\/]*|scenario[^\/]*)$/ && $4 !~ /memcpy|memmove/ { sum[$3 " " $4] += $2 }
            END { for (name in sum) print name, sum[name] }' blame | sort >$run
    done
    grep ioctl idle
    diff idle busy
}

other_component() {
    runs_or_skips 'sde_lib.h|cannot find -lsde' cc -o sde "$SOURCE/tests/fastpath/sde.c" -lpapi -lsde
    exits 0 on drop-in ./sde
    [ "$(<out)" = 7 ]
    [ "$(wc -l <err)" = 1 ]
    grep 'left to stock PAPI: it belongs to another component' err
}

many_terms() {
    local weight
    for weight in {1..9}; do
        echo "EVENT,SUM_$weight,DERIVED_POSTFIX,N0|N1|+|N2|$weight|*|+|N3|+|,PAPI_TOT_INS,PAPI_LD_INS,PAPI_SR_INS,PAPI_BR_INS"
    done | cat <(printf 'CPU,%s\n' bdw skl) - >sums.csv
    PAPI_USER_EVENTS_FILE=sums.csv passes drop-in many-terms
}

bad_variable() {
    with PAPI_RDPMC_DROP_IN=yes exits 0 "${launcher[@]}" "$BUILD/tests/fastpath/scenario" plain-counts
    grep "drop-in mode is off: PAPI_RDPMC_DROP_IN is 'yes'" err
}

# fails_as_stock: PAPI finds no counters, and neither crashes nor counts.
fails_as_stock() {
    on stock "$BUILD/tests/fastpath/sequence" 1 >expected
    on drop-in "$BUILD/tests/fastpath/sequence" 1 | diff expected -
    lacks 'start 0' expected
}

for library in component drop-in; do
    check "$library: a running set refuses changes" passes $library running-set-refuses-changes
    check "$library: counting makes no system call" quiet $library
    [ -n "${ON_HARDWARE:-}" ] || check "$library: a set's first start leaves the data warm" passes $library first-window-is-warm
    check "$library: sets take turns on the counters" passes $library sets-take-turns
    check "$library: a stopped set can be changed and freed" passes $library change-while-parked
    check "$library: events keep their counts when another is removed" passes $library removal
    check "$library: a stopped set leaves its counters at exec" passes $library replaced
    check "$library: threads count their own work" passes $library threads
    check "$library: another thread's read is right or an error" passes $library other-thread
    check "$library: a forked child gets an error, recovers, and leaves its parent alone" passes $library forks
    check "$library: every call is right" meets $library '.lost == 0'
    [ -z "${ON_HARDWARE:-}" ] ||
        check "$library: counters that Linux took away are an error, until a reset" passes $library counters-taken
    for fault in preempt overflow preempt,overflow watchdog; do
        check_with $fault "$library: every call is right" meets $library '.lost == 0'
    done
    for fault in deschedule deschedule,preempt,overflow; do
        check_with $fault "$library: every call is right or an error" meets $library '.lost > 0'
    done
    check_with preempt,overflow "$library: threads stay right" passes $library threads
    check_with preempt,overflow "$library: so do children" passes $library forks
done
check "stock PAPI refuses the same changes" with PAPI_RDPMC_DROP_IN=0 passes stock running-set-refuses-changes
check "another thread's reset holds while the owner reads" passes drop-in reset-by-other-thread
check "a set of 36 terms is served" many_terms
check "our libpapi in drop-in mode: sets of both components take turns" passes linked sets-take-turns
check "our libpapi in drop-in mode: a forked child recovers" passes linked forks
for library in component linked; do
    check "$library: PAPI 5's counter calls" passes $library counter-calls
    check "$library: they follow the default domain" passes $library counters-follow-domain
done
for seed in 1 2 3; do
    [[ -z ${ON_HARDWARE:-} || $seed = 1 ]] || break
    check "random calls give stock PAPI's codes and counts, seed $seed" same_as_stock $seed
done
for fault in denied no-pmu; do
    check_with $fault "drop-in mode fails as stock PAPI does" fails_as_stock
done
check "a multiplexed set is left to PAPI, and one line says so" left_to_papi multiplexed multiplexed
check "so is an attached one" left_to_papi attached attached
check "an inherited one" left_to_papi inherited inherited
check "one that samples" left_to_papi sampling samples
check "one with a software event" left_to_papi software-event 'rdpmc cannot read'
check_with no-rdpmc "so is any set" left_to_papi plain-counts 'rdpmc is turned off'
[ -n "${ON_HARDWARE:-}" ] || check "and one of another component" other_component
check "and one that would use up the program's descriptors" left_to_papi few-descriptors 'ulimit -n'
check "the line comes before the first window" left_to_papi first-window 'rdpmc cannot read'
check "a bad PAPI_RDPMC_DROP_IN is named" bad_variable
finish
