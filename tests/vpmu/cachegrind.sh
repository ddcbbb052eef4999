#!/usr/bin/env bash
# An independent simulator agrees on ordinary programs.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
# shellcheck source=tests/vpmu/ordinary.bash
. "$SOURCE/tests/vpmu/ordinary.bash"
needs_virtual_pmu

make_input 30000

within_a_percent() {
    [ $((($1 > $2 ? $1 - $2 : $2 - $1) * 100)) -le "$1" ]
}

agrees() {
    local instructions misses fetches our_instructions our_misses our_fetches
    needs "$1" jq
    both_counts "$1" | tee counts
    read -r instructions misses fetches our_instructions our_misses our_fetches <counts
    within_a_percent "$instructions" "$our_instructions"
    within_a_percent "$misses" "$our_misses"
    within_a_percent "$fetches" "$our_fetches"
}

for program in "${ORDINARY[@]}"; do
    check "instructions, L1D misses and L1I misses of $program are within 1% of cachegrind's" agrees "$program"
done
finish
