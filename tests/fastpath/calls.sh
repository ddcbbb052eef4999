#!/usr/bin/env bash
# PAPI's low-level calls through the fast path: on the rdpmc component, and in drop-in mode.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash
. "$SOURCE/tests/fastpath/fastpath.bash"

# passes LIBRARY SCENARIO: and has nothing to tell.
passes() {
    exits 0 on "$1" "$BUILD/tests/fastpath/scenario" "$2"
    lacks . err
}

# meets LIBRARY JQ_EXPRESSION: the scenario checks each count; this, what it met.
meets() {
    passes "$1" all-calls
    holds out ".right > 5000 and $2"
}

# left_to_papi SCENARIO REASON
left_to_papi() {
    exits 0 on drop-in "$BUILD/tests/fastpath/scenario" "$1"
    [ "$(wc -l <err)" = 1 ]
    grep "^papi-rdpmc: an event set is left to stock PAPI: .*$2" err
}

same_as_stock() {
    on stock "$BUILD/tests/fastpath/sequence" "$1" >expected
    exits 0 on drop-in "$BUILD/tests/fastpath/sequence" "$1"
    diff expected out
    lacks . err
    [ "$(grep -cE '(read|accum|stop) 0 [1-9]' out)" -gt 50 ]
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
        awk -F '\t' '/^I / && $3 !~ /\/(libpapi[^\/]*|scenario)$/ && $4 !~ /memcpy|memmove/ { sum[$3 " " $4] += $2 }
            END { for (name in sum) print name, sum[name] }' blame | sort >$run
    done
    grep ioctl idle
    diff idle busy
}

other_component() {
    runs_or_skips 'sde_lib.h|cannot find -lsde' cc -o sde "$SOURCE/tests/fastpath/sde.c" -lpapi -lsde
    needs_our_soname ./sde
    [ -f "$BUILD/papi/tree/src/components/sde/sde.pic.o" ] || skip "built without the component sde"
    exits 0 on drop-in ./sde
    [ "$(<out)" = 7 ]
    [ "$(wc -l <err)" = 1 ]
    grep 'left to stock PAPI: it belongs to another component' err
}

missing_component() {
    exits 0 on drop-in "$BUILD/tests/fastpath/scenario" missing-component
    [ "$(wc -l <err)" = 1 ]
    grep -- 'lacks the component nvml.*--with-papi-components=nvml' err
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
    check "$library: after a set's first start, counting makes no system call" quiet $library
    check "$library: sets take turns on the counters" passes $library sets-take-turns
    check "$library: a stopped set can be changed and freed" passes $library change-while-parked
    check "$library: events keep their counts when another is removed" passes $library removal
    check "$library: a stopped set leaves its counters at exec" passes $library replaced
    check "$library: threads count their own work" passes $library threads
    check "$library: another thread's read is right or an error" passes $library other-thread
    check "$library: a forked child gets an error, recovers, and leaves its parent alone" passes $library forks
    check "$library: PAPI 5's counter calls" passes $library counter-calls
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
check "a component that our libpapi lacks is named" missing_component
check "a bad PAPI_RDPMC_DROP_IN is named" bad_variable
finish
