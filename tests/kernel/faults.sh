#!/usr/bin/env bash
# What goes wrong only beside a real kernel: its defaults, its use of the counters, and other tasks.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

for cpu in skylake zen3; do
    under_rig $cpu --cpu $cpu -- kernel/guest/{defaults,rig,component,bare,likwid,names}.sh
done
finish
