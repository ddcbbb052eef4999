#!/usr/bin/env bash
# Counters that were programmed with wrmsr before the program started.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

if is_amd; then
    export COUNTER=PMC0
    CONTROL=0xc0010200 COUNTING=0x4100c0
else
    export COUNTER=FIXED0
    CONTROL=0x38d COUNTING=0x222
fi
watchdog 0

# counts COMMAND...: what it puts before the program.
counts() {
    write_msr $CONTROL $COUNTING
    taskset -c 0 "$@" "$SCENARIO" bare-instructions
}
check "$COUNTER survives PAPI's start" counts
check "also for an ordinary user" counts as-user
check "and through exec" counts "$COMPARE" exec --
check "through exec as an ordinary user too" counts as-user "$COMPARE" exec --

compared() {
    write_msr $CONTROL $COUNTING
    measure 0 --cpu 0 --methods rdpmc,papi-inline,papi-rdpmc,msr --events $COUNTER
    result 'all(.results[]; .two_copies == 2 + 4 * 512)'
}
check "compare reads it with every method that can" compared

beside_other_events() {
    write_msr $CONTROL $COUNTING
    measure 0 --cpu 0 --methods rdpmc --events $COUNTER,INSTRUCTIONS
    result '(.results[0] | unavailable and (.reason | test("reprogrammed"))) and (.results[1] | nearly_right)'
}
check "beside an event that Linux puts on that counter it is unavailable, not 0" beside_other_events

# refused WORDS COMMAND...
refused() {
    exits 1 taskset -c 0 "${@:2}" "$SCENARIO" bare-instructions
    grep PAPI_start err
    grep "$1" err
}

wiped() {
    write_msr $CONTROL $COUNTING
    taskset -c 0 perf stat -e instructions:u true
    refused "$COUNTER is not counting.*write MSR $CONTROL"
    # Without the msr device, a general counter that rests may be one of a rare event.
    is_amd || refused "$COUNTER is not counting" as-user
}
check "one that Linux has wiped is refused, with what to do" wiped

with_the_watchdog() {
    watchdog 1
    if is_amd; then
        write_msr $CONTROL $COUNTING
        refused 'belongs to the NMI watchdog' as-user
        COUNTER=PMC1 CONTROL=0xc0010202
    fi
    counts as-user
}
check "beside the watchdog it counts, unless it is the watchdog's own" with_the_watchdog

# The commands that it prints are run as they stand, but for sudo and wrmsr, which the guest lacks.
own_rdpmc() {
    local command=(taskset -c 0 "$COMPARE" exec --counter "2=L1D_LOAD_MISS" -- "$BUILD/tests/audit/own-rdpmc" 2)
    # shellcheck disable=SC2317 # the printed commands call these
    sudo() { "$@"; }
    # shellcheck disable=SC2317
    wrmsr() { write_msr "$2" "$3"; }
    watchdog 1
    exits 1 "${command[@]}"
    grep 'permits rdpmc only to' err
    sed -n 's/^  //p' err >commands
    eval "$(grep -v wrmsr commands)"
    exits 1 "${command[@]}"
    grep 'counter 0x2 of CPU 0 is not set to that event' err
    eval "$(<commands)"
    exits 0 "${command[@]}"
    [ "$(<out)" = '0 1' ]
    lacks 'set the counters up' err
    exits 0 as-user "${command[@]}"
    [ "$(<out)" = '0 1' ]
    grep 'not checked, since /dev/cpu/0/msr needs root' err
}
check "exec --counter prints the commands that make a program's own rdpmc work" own_rdpmc

echo 1 >/sys/bus/event_source/devices/cpu/rdpmc
if is_amd; then write_msr 0xc0010204 0; else write_msr 0x188 0; fi
write_msr $CONTROL 0
! is_amd || write_msr 0xc0010202 0
finish
