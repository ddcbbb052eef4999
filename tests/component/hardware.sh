#!/usr/bin/env bash
# The component on this machine's own PMU, or its reason for having none.
# shellcheck source-path=SCRIPTDIR source=component.bash
. "$SOURCE/tests/component/component.bash"

cpu=$(taskset -pc $$ | grep -oE ': [0-9]+' | tr -d ': ')

disabled_with_reason() {
    why_disabled >reason
    [ -s reason ] || skip "this machine has a PMU"
    "$SCENARIO" disabled >out
    if compgen -G '/sys/bus/event_source/devices/cpu*' >/dev/null; then
        grep -E '^(no PMU|no permission|rdpmc is turned off).*; ' out
    else
        grep '^no PMU.*; ' out
    fi
}

known_answers() {
    needs_real_pmu
    "$BUILD/tests/component/$1" | tee out
    grep '^PASSED' out
}

# An interrupt can evict a line, so one run in ten has to be perfect, not each.
hits_and_misses() {
    needs_real_pmu
    for _ in {1..10}; do
        runs_or_skips '.*no event close to it' taskset -c "$cpu" "$BUILD/tests/component/hit_or_miss"
        [ "$(grep -cE 'flushed: miss|warm: hit' out)" != 12 ] || return 0
    done
    cat out
    return 1
}

updates() {
    needs_real_pmu
    runs_or_skips '.*no event close to it' taskset -c "$cpu" "$SCENARIO" updates
}

check "without a usable PMU the component is disabled, with the reason" disabled_with_reason
check "hardware: PAPI's calls count a known loop" known_answers rdpmc_basic
check "hardware: every alias counts" known_answers rdpmc_events
check "hardware: the inline reader counts a short loop exactly" known_answers rdpmc_inline
check "hardware: the inline reader tells hit from miss" hits_and_misses
check "hardware: an instruction that updates memory is a load and a store" updates
finish
