#!/usr/bin/env bash
# The examples, and the inline reader's cost with each compiler, on the virtual PMU.
# shellcheck source-path=SCRIPTDIR source=component.bash
. "$SOURCE/tests/component/component.bash"
needs_virtual_pmu

strict=(-Wall -Wextra -Werror)

read_event() {
    [ "$(wc -l <"$SOURCE/examples/read_event.c")" -le 30 ]
    build cc read_event "${strict[@]}" "$SOURCE/examples/read_event.c"
    "$VPMU" -- ./read_event | cut -d ' ' -f 1 >out
    holds out '. >= 100000 and . < 100200'
    exits 1 "$VPMU" --fault no-pmu -- ./read_event
    grep 'cannot count: no PMU' err
}

# hit_or_miss COMPILER LANGUAGE
hit_or_miss() {
    build "$1" hit_or_miss "${strict[@]}" -x "$2" "$SOURCE/examples/hit_or_miss.c"
    "$VPMU" --fault preempt,overflow -- ./hit_or_miss >out
    [ "$(grep -c 'flushed: miss' out)" = 4 ]
    [ "$(grep -c 'warm: hit' out)" = 8 ]
}

# window COMPILER LANGUAGE L1D_KIB WAYS
window() {
    build "$1" window "${strict[@]}" -DL1D_BYTES=$(($3 * 1024)) -x "$2" \
        "$SOURCE/tests/component/window.c"
    "$VPMU" --l1d "$3K,$4" -- ./window >out
    holds out '.one_empty.instructions <= 6 and .four_empty.instructions <= 30'
    holds out '[.one_empty, .four_empty, .none, .mfence, .cpuid] | all(.loads + .stores + .misses == 0)'
    # shellcheck disable=SC2016 # jq's variable
    holds out '.lines as $lines | [.one_walk, .four_walk] | all(.loads == $lines and .stores + .misses == 0)'
    holds out '.none.instructions == .one_empty.instructions - 2'
    holds out '.mfence.instructions == .one_empty.instructions + 2'
}

check "read_event counts its loop, or says why it cannot" read_event
for pair in gcc:c clang:c g++:c++ clang++:c++; do
    compiler=${pair%:*} language=${pair#*:}
    check "$compiler: hit_or_miss tells each hit from each miss" hit_or_miss "$compiler" "$language"
    check "$compiler: a window costs 6 instructions at most (30 for four events), and no access" \
        window "$compiler" "$language" 32 8
done
check "a window evicts nothing from a full 48 KiB L1" window cc c 48 12
finish
