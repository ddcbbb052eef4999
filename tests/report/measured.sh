#!/bin/bash
# Reports of real measurements: the commands' own output, and MPI ranks.
# shellcheck source=tests/report/documents.bash
. "$SOURCE/tests/report/documents.bash"

# The date and the command line differ between two runs.
without_origin() {
    sed '/^Measured /,/^  pmc-compare/d'
}

# redrawn COMMAND...: one whose figures are the same every time.
redrawn() {
    "$SANITIZED" "$@" | without_origin >direct
    "$COMPARE" "$@" --output saved.json
    report saved.json | without_origin | cmp - direct
    [ -s direct ]
}
check "report draws what list drew" redrawn list
check "report draws what explain drew" redrawn explain D1.08 --cpu-model skylake

needs_virtual_pmu
small=(--source virtual --methods rdpmc --kernels hot-loads --cpu "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)")
check "report draws what run drew" redrawn run "${small[@]}"
check "report draws what sweep drew" redrawn sweep "${small[@]}" --events LOADS

two_ranks() {
    needs mpirun
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    local host
    host=$(uname -n)
    mkdir survey
    mpirun -n 2 "$COMPARE" --source virtual --methods rdpmc --kernels hot-loads --output 'survey/%h-%r.json'
    [ "$(ls -A survey)" = "$host-0.json"$'\n'"$host-1.json" ]
    report survey/*.json --format json >out
    # shellcheck disable=SC2016
    holds out '[.results[] | [.run, .rank, .odd]] == [["\($host)/0", 0, false], ["\($host)/1", 1, false]]' \
        --arg host "$host"
}
check "two ranks under mpirun write a file each, and are compared" two_ranks

finish
