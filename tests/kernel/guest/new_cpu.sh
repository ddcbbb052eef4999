#!/usr/bin/env bash
# A CPU that Debian 12's LIKWID does not know.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

too_new() {
    needs_method likwid
    grep -q '^LIKWID: 5\.2\.' versions || skip "this LIKWID may know the CPU"
    measure 0 --cpu 0 --methods rdpmc,likwid
    result 'all(rows("likwid"; ".*"; ".*")[]; unavailable and (.reason | test("newer than LIKWID")))'
    result 'all(rows("rdpmc"; ".*"; "INSTRUCTIONS|LOADS")[]; .two_copies == .expected) and .remedy == null'
}
check "the likwid rows say that the CPU is newer than LIKWID" too_new

finish
