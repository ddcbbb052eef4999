#!/usr/bin/env bash
# The hardware tests under Linux's Intel driver.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

for who in root user; do
    for watchdog in 1 0; do
        hardware_tests skylake 6.1 $who $watchdog
    done
done
finish
