#!/usr/bin/env bash
# Vendors' names and LIKWID's groups, for the CPU that Linux shows.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

watchdog 0

# 256 lines, each with a load and a branch.
count() {
    "$COMPARE" count --source hardware --kernels cold-loads --size 16K --reps 3 --format json "$@" >result.json
}

likwids_groups() {
    local groups=/usr/share/likwid/perfgroups/skylake branches=BR_INST_RETIRED_ALL_BRANCHES
    local lacking='[]'
    if is_amd; then
        groups=${groups%/*}/zen3 branches=RETIRED_BRANCH_INSTR lacking='["ACTUAL_CPU_CLOCK", "MAX_CPU_CLOCK"]'
    fi
    [ -d "$groups" ] || skip "LIKWID's groups are not installed"
    needs_method perf-stat
    count --event-file "$groups/L2.txt" --event-file "$groups/L3.txt" --event-file "$groups/BRANCH.txt"
    result 'INDEX(.results[]; .event)[$name].count == 256' --arg name "$branches"
    result '[.results[] | select(.status != "ok") | .event | select(test("^[A-Z0-9]+_\\w+$"))] == $lacking' \
        --argjson lacking "$lacking"
}
check "LIKWID's L2, L3 and BRANCH groups count, but for the events out of reach" likwids_groups

extra_register() {
    is_amd && skip "AMD's events have no extra register"
    needs_method perf-stat
    measure 0 --methods rdpmc,papi-rdpmc,papi-hl-rdpmc,papi --events FRONTEND_RETIRED.L1I_MISS
    result 'all(.results[]; ok)'
    measure 0 --methods rdpmc,papi-hl-rdpmc,papi --events OFFCORE_RESPONSE.DEMAND_DATA_RD.L3_MISS.ANY_SNOOP
    result 'all(.results[]; if .method == "papi" then unavailable and (.reason | test("libpfm4")) else ok end)'
}
check "an event with an extra register opens by every method that can name it" extra_register

finish
