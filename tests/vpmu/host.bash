# What the real CPU has. Programs on the virtual PMU learn it from the environment.
# shellcheck shell=bash

HOST_FLAGS="$(grep -m 1 ^flags /proc/cpuinfo) "
export HOST_FLAGS

host_has() {
    [[ $HOST_FLAGS = *" $1 "* ]]
}

# Within a check: needs_host_flag FLAG
needs_host_flag() {
    host_has "$1" || skip "the host has no $1"
}
