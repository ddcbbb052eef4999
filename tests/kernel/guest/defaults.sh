#!/usr/bin/env bash
# A Debian just as it boots: paranoid 3, the watchdog on, and no msr driver. It ends set up.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

watchdog_is_judged_by_what_it_holds() {
    "$COMPARE" doctor --methods rdpmc --format json >result.json
    if is_amd; then
        result '.results[] | select(.check == "NMI watchdog") | .status == "problem" and (.detail | test("5 of 6"))'
    else
        result '.results[] | select(.check == "NMI watchdog") | .status == "note" and (.detail | test("fixed counter"))'
    fi
}
check "doctor calls the watchdog a problem only where it takes a general counter" watchdog_is_judged_by_what_it_holds

# The command on the report's fourth line, as root would run it.
follow_advice() {
    local command
    command=$(sed -n '4s/sudo //gp' "$1")
    [ -n "$command" ]
    bash -ec "$command"
}

one_command() {
    measure 0 --events INSTRUCTIONS
    result 'all(rows("papi|papi-accum|papi-hl"; ".*"; ".*")[]; unavailable and (.reason | test("paranoid") and (test("libpfm4") | not)))'
    "$COMPARE" report result.json >table
    follow_advice table
    measure 0 --events INSTRUCTIONS --methods "$methods"
    result 'all_ok and .remedy == null'
}
check "a run that lacks methods opens with the one command that brings them back" one_command

modprobe msr && sysctl -q kernel.perf_event_paranoid=2

ordinary_user() {
    watchdog 1
    as-user "$COMPARE" --kernels empty --reps 1 --methods rdpmc,msr,likwid --events 'LOADS - STORES' >table
    follow_advice table >again
    grep '^msr ' again
    lacks 'unavailable|Could not run' again
}
check "for an ordinary user that command also runs it again as root" ordinary_user

labelled_emulated() {
    measure 0 --methods rdpmc,perf-read --events LOADS
    result '.emulated and (.simulated | not) and all(.results[]; .lower_bound | not)'
    "$COMPARE" report result.json >table
    head -n 1 table | grep emulated
    lacks "CPU's own|hardware counters" table
}
check "results are labelled emulated" labelled_emulated

any_thread() {
    is_amd && skip "AMD has no such bit"
    exits 1 as-user "$COMPARE" --methods rdpmc --kernels empty --events cpu/event=0xc4,any/
    grep 'perf_event_paranoid=0' err
}
check "an event of both siblings needs paranoid 0, and says so" any_thread

finish
