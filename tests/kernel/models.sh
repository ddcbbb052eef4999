#!/usr/bin/env bash
# CPUs that need a word of their own: new ones, hybrids, one with an erratum, and a guest.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"

for cpu in sapphire-rapids zen4; do
    under_rig $cpu --cpu $cpu --before "$(set_up 0)" -- kernel/guest/new_cpu.sh
done
for kernel in 6.1 6.12; do
    under_rig "meteor-lake, Linux $kernel" --cpu meteor-lake --kernel $kernel --before "$(set_up 0)" -- \
        kernel/guest/{new_cpu,hybrid}.sh
done
under_rig "haswell" --cpu haswell --smt --rdpmc-traps --before "$(set_up 0)" -- kernel/guest/{smt,trap}.sh
finish
