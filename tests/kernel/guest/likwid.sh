#!/usr/bin/env bash
# LIKWID through the msr device, among the PMU's other users.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

[[ $methods == *likwid* ]] || skip_rest "this build cannot run likwid"
watchdog 0

beside_perf() {
    # shellcheck disable=SC2016 # for the inner shell
    perf stat -a -x , -o counted -e branches:u -- bash -c \
        '"$COMPARE" --cpu 1 --methods likwid --kernels hot-loads --events LOADS --reps 3 --format json >result.json
         taskset -c 1 "$KNOWN" ten_million_branches' || true
    [ "$(sed -n 's/,.*branches.*//p' counted)" -ge 10000000 ]
    if is_amd; then
        result 'all(.results[]; nearly_right)'
    else
        result 'all(.results[]; unavailable and (.reason | test("PMC. of CPU 1 is in use.*--likwid-force")))'
    fi
}
check "it does not stop the counters of a perf stat beside it" beside_perf

beside_a_busy_process() {
    taskset -c 1 "$KNOWN" keep_interrupting &
    trap 'kill $!' EXIT
    measure 0 --cpu 1 --methods rdpmc,likwid --size 4M --events INSTRUCTIONS --reps 1
    result 'row("rdpmc"; ".*"; ".*") | nearly_right'
    result 'row("likwid"; ".*"; ".*") | unavailable and (.reason | test("another task ran on CPU 1"))'
}
check "it is not charged with another process's instructions" beside_a_busy_process

free_counters() {
    is_amd || skip "on Intel it needs every counter idle"
    watchdog 1
    # Without rdpmc, Linux does not say which counters it would choose.
    echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
    trap 'echo 1 >/sys/bus/event_source/devices/cpu/rdpmc' EXIT
    measure 0 --methods likwid --events INSTRUCTIONS,LOADS,STORES,BRANCHES
    result 'all(.results[]; ok and (.two_copies - .expected | fabs) <= 16)'
}
check "beside the watchdog it takes the counters that are free" free_counters
watchdog 0

causes() {
    measure 0 --methods rdpmc,likwid --events INSTRUCTIONS --domain kernel
    result 'row("likwid"; ".*"; ".*") | unavailable and (.reason | test("always counts user mode.*--domain all"))'
    measure 0 --methods rdpmc,likwid --events cpu/event=0xc0,edge,cmask=2/
    result 'row("likwid"; ".*"; ".*") | unavailable and (.reason | test("counter mask"))'
}
check "kernel mode alone, and an edge whose mask it would change, are refused with the cause" causes

by_its_daemon() {
    local daemon=/usr/sbin/likwid-accessD
    [ -f $daemon ] || skip "this LIKWID is not Debian's"
    chmod u+s $daemon
    ln -sfn /run /var/run # it looks there at each request, and would wait for the host to read the link
    as-user "$COMPARE" --methods likwid --kernels hot-loads --events LOADS --reps 3 --format json >result.json
    result '.results[0] | ok and .two_copies == .expected'
    taskset -c 1 "$KNOWN" keep_interrupting &
    trap 'kill $!' EXIT
    exits 1 as-user "$COMPARE" --cpu 1 --methods likwid --kernels hot-loads --size 4M --events INSTRUCTIONS --reps 1
    grep 'another task ran on CPU 1' err
}
check "an ordinary user gets counts through a setuid daemon, and no other process's" by_its_daemon

as_a_perf_event_build() {
    is_amd && skip "AMD has no fixed counters"
    copy_home
    ln -sf "$BUILD/tests/kernel/worker-perf-likwid" home/worker-likwid
    COMPARE=home/pmc-compare measure 1 --methods likwid --events INSTRUCTIONS --domain all
    result '.results[0].reason | test(":PMC0:CONFIG=0xc0:UMASK=0x00:KERNEL$")'
    watchdog 1
    COMPARE=home/pmc-compare measure 1 --methods likwid --events LOADS,STORES,BRANCHES,L1D_LOAD_MISS
    result '.results[0].reason | test("adds cycles.*--group 3")'
}
check "a perf_event build gets no fixed counter for kernel mode, and leaves room for its cycles" as_a_perf_event_build

finish
