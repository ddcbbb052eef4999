#!/usr/bin/env bash
# The distribution's tools, unmodified. Event 41d0 counts the test programs' loads across two lines.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
needs_virtual_pmu

guests=$BUILD/tests/vpmu

# field EVENT COLUMN, of perf's output
field() {
    awk -F ';' -v event="$1" -v column="$2" '$3 == event { print $column }' counts
}

# Start-up and libraries add a few such loads to the million.
is_about_a_million() {
    [ "$1" -ge 1000000 ]
    [ "$1" -lt 1010000 ]
}

perf_groups() {
    needs perf jq
    "$VPMU" --summary summary -- perf stat -x ';' -o counts \
        -e '{instructions:u,r41d0:u,r81d0:u},cpu/event=0xd1,umask=0x08/u,branch-misses:u' \
        "$guests/tasks" a_million_split_loads
    cat counts
    is_about_a_million "$(field r41d0:u 1)"
    [ "$(field r41d0:u 5)" = 100.00 ]
    [ "$(field branch-misses:u 1)" = '<not supported>' ]
    holds summary "any(.instructions == $(field instructions:u 1) and
        .loads == $(field r81d0:u 1) and
        .l1d_load_misses == $(field cpu/event=0xd1,umask=0x08/u 1))" --slurp
}
check "perf stat counts a group, from exec to exit" perf_groups

perf_repeats() {
    needs perf
    "$VPMU" -- perf stat -r 3 -x ';' -o counts -e r41d0:u,instructions:u \
        "$guests/tasks" a_million_split_loads
    cat counts
    is_about_a_million "$(field r41d0:u 1)"
    [ "$(field instructions:u 4)" = 0.00% ]
}
check "perf stat -r gets the same count each time" perf_repeats

perf_control() {
    needs perf
    mkfifo control ack
    "$VPMU" -- perf stat -r 5 -x ';' -o counts -e r41d0:u,instructions:u -D -1 --control fd:8,9 \
        "$guests/windows" by_perf_control 8<>control 9<>ack
    cat counts
    [ "$(field r41d0:u 1)" = 1000 ]
    [ "$(field instructions:u 4)" = 0.00% ]
}
check "perf stat --control counts the region alone, repeatably" perf_control

perf_mixed() {
    needs perf
    runs_or_skips 'Access to performance monitoring.*is limited|No permission to enable' perf stat -e page-faults:u true
    "$VPMU" -- perf stat -x ';' -o counts -e '{r41d0:u,page-faults:u},{minor-faults:u,r81d0:u}' \
        "$guests/tasks" a_million_split_loads
    cat counts
    is_about_a_million "$(field r41d0:u 1)"
    [ "$(field r81d0:u 1)" -gt 1000000 ]
    [ "$(field page-faults:u 1)" -gt 0 ]
    [ "$(field minor-faults:u 1)" -gt 0 ]
}
check "perf stat groups software with hardware events" perf_mixed

likwid_markers() {
    needs likwid-perfctr
    ! is_left_out worker-likwid || skip "built without LIKWID"
    "$VPMU" -- likwid-perfctr "$@" -O -m -C N:0 -g MEM_UOPS_RETIRED_LOADS_SPLIT:PMC0 \
        "$guests/markers" >counts 2>err || {
        cat err
        # It reads a name with %139c, which glibc 2.43 no longer lets match fewer characters.
        grep -q 'not a valid region description: region-0$' err
        skip "this likwid-perfctr cannot read a valid marker file with this libc"
    }
    cat counts
    is_about_a_million "$(awk -F , '/^MEM_UOPS_RETIRED_LOADS_SPLIT,/ { print $3 + 0 }' counts)"
}
check "likwid-perfctr -m, in its default mode" likwid_markers
check "likwid-perfctr -m, in direct mode" likwid_markers -M 0

papi_command_line_counts() {
    needs papi_command_line
    "$VPMU" -- papi_command_line PAPI_LD_INS PAPI_L1_DCM PAPI_L1_LDM PAPI_L2_TCM PAPI_BR_MSP >counts 2>&1
    cat counts
    grep 'Failed adding: PAPI_BR_MSP' counts
    awk '$2 == ":" { n[$1] = $3 + 0 }
        END { exit !(n["PAPI_LD_INS"] > n["PAPI_L1_DCM"] && n["PAPI_L1_DCM"] >= n["PAPI_L1_LDM"] &&
                     n["PAPI_L1_LDM"] > 0 && n["PAPI_L1_DCM"] >= n["PAPI_L2_TCM"] &&
                     "PAPI_L2_TCM" in n) }' counts
}
check "papi_command_line counts presets, and refuses one that is not modelled" papi_command_line_counts

lscpu_sees_geometry() {
    needs lscpu
    "$VPMU" --l1d 48K,12 -- lscpu --bytes --caches=NAME,ONE-SIZE,WAYS | grep -E '^L1d +49152 +12$'
    "$VPMU" -- lscpu | grep -E '^Model: +71$'
}
check "lscpu sees the virtual CPU" lscpu_sees_geometry

finish
