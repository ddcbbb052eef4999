#!/bin/bash
# Reports of real measurements: a saved format-1 file, the commands' own output, and MPI ranks.
# shellcheck source=tests/report/documents.bash
. "$SOURCE/tests/report/documents.bash"

# Written by version 1.0, with its host's name, Linux release and paths replaced. Never regenerate
# it: later versions must go on reading this very file.
fixture=$SOURCE/tests/report/format-1.json

reads_format_1() {
    local format method
    report "$fixture" | tr -d ',~' >out
    for method in $(jq -r '.options.methods[]' "$fixture"); do
        # shellcheck disable=SC2016
        says "$(jq -r --arg method "$method" '
            .results | map(select(.method == $method and .kernel == "hot-loads")) | INDEX(.event)
            | [$method, .INSTRUCTIONS.overhead, (.L1D_LOAD_MISS | .error_raw, .error_empty, .error_two_copies)]
            | join(" ")' "$fixture")" out
    done
    for format in csv md html; do
        report "$fixture" --format $format >out
        grep -Eq 'Source: virtual PMU|^virtual,true,' out
    done
    report "$fixture" --format json | cmp - "$fixture"
    report "$fixture" "$fixture" >out
    says 'agree' out
}
check "a format-1 file is read, in every format" reads_format_1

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
