#!/usr/bin/env bash
# The examples, on the virtual PMU.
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

check "read_event counts its loop, or says why it cannot" read_event
for pair in gcc:c clang:c g++:c++ clang++:c++; do
    compiler=${pair%:*} language=${pair#*:}
    check "$compiler: hit_or_miss tells each hit from each miss" hit_or_miss "$compiler" "$language"
done
finish
