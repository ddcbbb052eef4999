#!/usr/bin/env bash
# A guest whose rdpmc traps to its hypervisor.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

warned() {
    measure 0 --methods rdpmc --events L1D_LOAD_MISS
    result '.results[0].m1 > 0 and any(.warnings[]; test("reference is disturbed.*traps to a hypervisor"))'
    "$COMPARE" doctor --methods rdpmc --format json >result.json
    result 'any(.results[]; .status == "problem" and (.detail | test("^15[0-9][0-9] TSC ticks")))'
}
check "the trap is measured, and the results warn of it" warned

finish
