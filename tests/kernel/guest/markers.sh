#!/usr/bin/env bash
# Drop-in mode for LIKWID's markers, in each of LIKWID's three modes.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"
# shellcheck source=tests/likwid/markers.bash
. "$SOURCE/tests/likwid/markers.bash"

second_group=BRANCH
ln -sfn /run /var/run # the daemon looks there at each request, and would wait for the host to read the link

as_user() {
    local folder=$prefix become=(as-user)
    while [ -n "$folder" ]; do
        chmod o+rx "$folder"
        folder=${folder%/*}
    done
    [ -n "$uses_perf_event" ] || chmod u+s "${prefix:-/usr}/sbin/likwid-accessD"
    through_perfctr
}

# In the rig the actual clock has a tick for each instruction, in the kernel too, and the nominal one half.
directly() {
    through_perfctr -M 0
    ! is_amd || awk -F , '/^TABLE,Region inner,Group 2 Raw,/ { is_inner = 1 } is_inner && $1 == "ACTUAL_CPU_CLOCK" { actual = $3 }
        is_inner && $1 == "MAX_CPU_CLOCK" { nominal = $3 }
        END { exit !(actual >= 2100000 && actual < 2 * 2100000 && nominal > 0.49 * actual && nominal < 0.51 * actual) }' out
}

whole_cpus() {
    sysctl -q kernel.perf_event_paranoid=0
    trap 'sysctl -q kernel.perf_event_paranoid=2' EXIT
    through_perfctr
}

beside_the_watchdog() {
    watchdog 1
    trap 'watchdog 0' EXIT
    passes times
}

denied() {
    sysctl -q kernel.perf_event_paranoid=3
    trap 'sysctl -q kernel.perf_event_paranoid=2' EXIT
    exits 0 as-user env LD_PRELOAD="$BUILD/home/drop-in/libpapi-rdpmc.so" "$perfctr" -O -C "$cpus" -g "${groups[0]}" -g "${groups[0]}" -m "$programs/app"
    says 'left to LIKWID: no permission: perf_event_paranoid is 3'
    grep -E "^$branches,PMC0,3[0-9]{5},6[0-9]{5}," out
}

for prefix in "${prefixes[@]}"; do
    use "$prefix"
    if [ -n "$uses_perf_event" ]; then
        check "$label: an ordinary user gets an OpenMP program's known answers" as_user
        is_amd || check "$label: so does one who may count whole CPUs" whole_cpus
        check "$label: a region that a helper shares has no counts" passes helper "'helped' has no counts"
        check "$label: a forked child counts" passes forks
    elif [ -z "$prefix" ]; then
        check "$label: an OpenMP program's known answers, directly" directly
        check "$label: and through the daemon, for an ordinary user" as_user
        is_amd || check "$label: who gets LIKWID's own under Debian's perf_event_paranoid" denied
        check "$label: a sleep keeps the counters from the watchdog" beside_the_watchdog
        check "$label: a forked child counts" passes forks
    fi
done
finish
