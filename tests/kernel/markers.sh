#!/usr/bin/env bash
# Drop-in mode for LIKWID's markers, under Linux's Intel and AMD drivers.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"
# shellcheck source=tests/likwid/builds.bash
. "$SOURCE/tests/likwid/builds.bash"

chmod 755 .
for prefix in "${prefixes[@]}"; do
    use "$prefix"
    check "$label: the programs build" build_programs
done
for machine in skylake:6.1 zen3:6.12; do
    under_rig "${machine%:*}, Linux ${machine#*:}" --cpu "${machine%:*}" --kernel "${machine#*:}" --before "$(set_up 0)" -- \
        ON_HARDWARE=1 "PROGRAMS=$PROGRAMS" "OTHER_LIKWIDS=${OTHER_LIKWIDS:-}" kernel/guest/markers.sh
done
finish
