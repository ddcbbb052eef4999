#!/usr/bin/env bash
# The inline reader's windows with each compiler, language and set of flags, on the virtual PMU.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source-path=SCRIPTDIR source=component.bash
. "$SOURCE/tests/component/component.bash"
# shellcheck source=compilers.bash
. "$SOURCE/tests/component/compilers.bash"
needs_virtual_pmu

# counts_nothing_of_its_own L1D_KIB WAYS FLAG...
counts_nothing_of_its_own() {
    echo "with ${*:3}"
    compile window.o -DL1D_BYTES=$(($1 * 1024)) "${@:3}" "$SOURCE/tests/component/window.c"
    build cc window window.o
    "$VPMU" --l1d "$1K,$2" -- ./window >out
    holds out '.one_empty.instructions <= 6 and .four_empty.instructions <= 30'
    holds out '[.one_empty, .none, .mfence, .cpuid, .four_empty, .four_cpuid, .two_empty, .three_empty,
        .one_after_call, .four_after_call] | all(.loads == 0 and .stores == 0 and .misses == 0)'
    holds out '.lines as $lines | [.one_walk, .four_walk] | all(.loads == $lines and .stores == 0 and .misses == 0)'
    holds out '.none.instructions == .one_empty.instructions - 2'
    holds out '.mfence.instructions == .one_empty.instructions + 2'
}

every_flag_set() {
    local flags
    find_compiler "$1"
    [ -n "${NEEDS_COMPILERS:-}" ] || runs_or_skips "cannot execute .*cc1plus" "$compiler" -fsyntax-only -x "$2" /dev/null
    for flags in "${FLAG_SETS[@]}"; do
        # shellcheck disable=SC2086 # several flags
        counts_nothing_of_its_own 32 8 -x "$2" $flags
    done
}

# notices COUNT FLAG...
notices() {
    "$compiler" -c -o notice.o -fPIE -Wall -Wextra -Werror -I"$BUILD/home/include" "${@:2}" 2>messages
    cat messages
    [ "$(grep -ciE 'warning: papi_rdpmc.h: a window is kept in memory' messages)" = "$1" ]
}

notice() {
    local example=$SOURCE/examples/hit_or_miss.c
    find_compiler "$1"
    notices 1 -O0 "$SOURCE/tests/component/window.c"
    notices 0 -O0 -DPAPI_RDPMC_NO_NOTICE "$example"
    notices 0 -O0 "$SOURCE/examples/read_event.c"
    sed 's/^    papi_rdpmc_window_t window;//; s/^static char array/papi_rdpmc_window_t window;\n&/' "$example" >global.c
    notices 1 -O2 global.c
    notices 1 -O0 "$example"
    build cc unoptimised notice.o
    "$VPMU" -- ./unoptimised >out
    [ "$(grep -c 'flushed: miss' out)" = 4 ]
}

for name in "${COMPILERS[@]}"; do
    for language in c c++; do
        check "$name, $language: a window makes no access, and runs 6 instructions at most (30 for four events)" \
            every_flag_set "$name" $language
    done
    check "$name: a window in memory gets one notice, which -Werror lets pass" notice "$name"
done
compiler=cc
check "a window evicts nothing from a full 48 KiB L1" counts_nothing_of_its_own 48 12 -O2
finish
