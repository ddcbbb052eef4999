#!/usr/bin/env bash
# What each call adds to a simulated count, against its target and against stock PAPI.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash
. "$SOURCE/tests/fastpath/fastpath.bash"

# within LIBRARY PATH EVENTS INSTRUCTIONS MISSES: a call touches at least one line, which costs the
# 8 ways of its set.
within() {
    needs jq
    calls "$1" "$2" "$3" INSTRUCTIONS_FIRST 0 >instructions
    calls "$1" "$2" "$3" MISSES_FIRST 32768 >misses
    holds instructions ". > 0 and . <= $4"
    holds misses ". >= 8 and . <= $5"
}

# never_worse PATH EVENTS
never_worse() {
    needs jq
    calls stock "$1" "$2" MISSES_FIRST "${CALL_SIZES[@]}" >theirs
    calls drop-in "$1" "$2" MISSES_FIRST "${CALL_SIZES[@]}" >ours
    [ "$(wc -l <ours)" = ${#CALL_SIZES[@]} ]
    holds ours '.[-1] >= 1024' --slurp # 64K do not fit the L1D
    worst_excess theirs ours >excess
    holds excess '. <= 2'
}

for target in "${CALL_TARGETS[@]}"; do
    read -r path events instructions misses <<<"$target"
    for library in component drop-in; do
        [[ $path != total || $library = component ]] || continue
        check "$library, $path of $events: at most $instructions instructions and $misses false misses" \
            within $library "$path" "$events" "$instructions" "$misses"
    done
    [ "$path" = total ] ||
        check "$path of $events: from 4K to 64K, never more than 2 misses worse than stock" never_worse "$path" "$events"
done

# A start touches at least the stack's line, which costs the ways of its set.
markers_within() {
    local instructions misses
    needs jq
    ! is_left_out worker-likwid || skip "built without LIKWID"
    method_cost likwid-rdpmc "$1" >cost
    read -r instructions misses <cost
    echo "$instructions instructions, $misses misses"
    [[ $instructions -gt 0 && $instructions -le $2 && $misses -ge 8 && $misses -le $3 ]]
    misses=$(loop_misses --drop-in "$1")
    echo "$misses in a loop"
    [[ $misses -ge 8 && $misses -le 80 ]]
}
for target in "${MARKER_TARGETS[@]}"; do
    read -r events instructions misses <<<"$target"
    check "drop-in, LIKWID's markers of $events: at most $instructions instructions and $misses false misses; 80 in a loop" \
        markers_within "$events" "$instructions" "$misses"
done
finish
