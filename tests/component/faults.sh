#!/usr/bin/env bash
# Every fault of the virtual PMU against PAPI_read and the inline reader.
# shellcheck source-path=SCRIPTDIR source=component.bash
. "$SOURCE/tests/component/component.bash"
needs_virtual_pmu

# meets SCENARIO FAULTS JQ_EXPRESSION: the scenario checks each count; this, what it met.
meets() {
    for seed in 1 2; do
        scenario "$1" "$2" $seed >out
        holds out ".right > 1000 and $3"
    done
}

# disabled_by FAULT CAUSE REMEDY
disabled_by() {
    scenario disabled "$1" >out
    grep "^$2.*$3" out
}

for fault in preempt overflow preempt,overflow; do
    check "$fault: PAPI_read and PAPI_reset stay right" meets papi-reads $fault '.lost == 0'
    check "$fault: an inline window is exact or disturbed" \
        meets inline-windows $fault '.disturbed > 0 and .lost == 0'
    check "$fault: a long window stays right" meets long-windows $fault '.lost == 0'
done
check "preempt,overflow: threads stay right" scenario threads preempt,overflow
for fault in deschedule deschedule,preempt,overflow; do
    for reader in papi-reads inline-windows long-windows; do
        check "$fault: $reader are right or an error, and recover" meets $reader $fault '.lost > 0'
    done
done
check "watchdog: a set that cannot run is an error" scenario watchdog watchdog
check "watchdog: inline windows of a set that fits are exact" \
    meets inline-windows watchdog '.lost == 0'
check "no-rdpmc: disabled, with the remedy" disabled_by no-rdpmc 'rdpmc is turned off' 'echo 1'
check "no-rdpmc: the fall-back counts, and the inline reader is refused" \
    with PAPI_RDPMC_FALLBACK=read scenario without-rdpmc no-rdpmc
check "no-rdpmc: the fall-back does not admit bare counters" \
    with PAPI_RDPMC_FALLBACK=read scenario bare-without-rdpmc no-rdpmc
check "no-rdpmc,deschedule: the fall-back is right or an error" \
    with PAPI_RDPMC_FALLBACK=read meets papi-reads no-rdpmc,deschedule '.lost > 0'
check "denied: disabled, with the remedy" disabled_by denied 'no permission' 'paranoid=2'
check "no-pmu: disabled, with the remedy" disabled_by no-pmu 'no PMU' 'virtual machine'
finish
