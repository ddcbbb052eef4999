#!/usr/bin/env bash
# The command count under Linux's Intel and AMD drivers.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

for cpu in skylake zen3; do
    under_rig "$cpu" --cpu $cpu --user --before "$(set_up 1)" -- compare/count_hardware.sh
done
finish
