#!/usr/bin/env bash
# The rig's own known answers.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

echo 8 >/proc/sys/vm/nr_hugepages # for their array; a transparent one is not always to be had
while read -r name; do
    check "the rig: ${name//_/ }" "$KNOWN" "$name"
done < <("$KNOWN")

per_access() {
    watchdog 0
    "$COMPARE" study per-access --format json >result.json
    result '([.results[].placed] | unique | length == 4) and all(.results[]; .rdpmc == .placed)'
}
check "study per-access names every level, by the caches that CPUID states" per_access

finish
