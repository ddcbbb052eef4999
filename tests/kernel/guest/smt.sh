#!/usr/bin/env bash
# Haswell with SMT, on which Linux works around an erratum.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

two_counters() {
    exits 1 taskset -c 0 "$SCENARIO" counts
    grep 'with SMT, Linux allows two general counters' err
    lacks watchdog err
    measure 0 --methods rdpmc
    result '[.events[].pass] == [1, 1, 1, 2] and all(.results[]; .two_copies == .expected)'
}
check "a third general event is refused with the cause, and compare takes another pass" two_counters

finish
