#!/usr/bin/env bash
# The command count under Linux's Intel driver. One CPU is enough: compiling is slow there.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

under_rig skylake --cpu skylake --user --before "$(set_up 1)" -- compare/count_hardware.sh
finish
