#!/usr/bin/env bash
# The harness's windows with each compiler and set of flags, and its check of its own reference.
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"
# shellcheck source=tests/component/compilers.bash
. "$SOURCE/tests/component/compilers.bash"
needs_virtual_pmu

# The objects take the place of their namesakes in the libraries.
every_flag_set() {
    local flags unit objects
    find_compiler "$1"
    for flags in "${FLAG_SETS[@]}"; do
        echo "with $flags"
        objects=()
        for unit in rdpmc_windows inline_windows reader_windows papi_set; do
            # shellcheck disable=SC2086 # several flags
            compile $unit.o $flags -std=gnu11 -D_GNU_SOURCE -I"$SOURCE"/{harness,} \
                "$SOURCE/harness/methods/$unit.c"
            objects+=("$unit.o")
        done
        cc -o windows "${objects[@]}" "$BUILD"/{tests/compare/libwindows.a,libworker.a,libcomponent.a} \
            "$BUILD/home/lib/libpapi.so" -Wl,-rpath,"$BUILD/home/lib" -ldl -lm
        "$VPMU" -- ./windows >out
        # 6 sets of events for 2 readers with 4 fences and for the locked read, and 3 for PAPI_read;
        # each with 10 kernels and 3 numbers of copies.
        echo "$(((6 * (2 * 4 + 1) + 3) * 10 * 3)) windows" | diff - out | head -n 20
    done
}
for name in "${COMPILERS[@]}"; do
    check "$name ${levels[*]}: every window adds no load or store, and the same instructions to each number of copies" every_flag_set "$name"
done

clean_reference() {
    simulate doctor --methods papi
    result 'any(.results[]; .check == "reference" and .status == "ok" and (.detail | test("0 loads and 0 stores")))'
    simulate run --methods rdpmc --kernels empty
    result '.warnings == []'
}
check "doctor finds the reference clean" clean_reference

# The window of spilling_windows.c has one load and two stores.
spilling_reference() {
    local command
    copy_home
    ln -sf "$BUILD/tests/compare/worker-spilling" home/worker-direct
    for command in 'run --methods rdpmc --kernels hot-loads' 'run --methods papi --kernels chase --events L2_LOAD_MISS' \
        'sweep --methods rdpmc --events LOADS' 'doctor --methods papi'; do
        # shellcheck disable=SC2086 # several words
        home/pmc-compare $command --source virtual --format json >result.json
        result '[.warnings[] | select(test("reference is disturbed.* 1 loads and 2 stores"))] | length == 1'
    done
    result 'any(.results[]; .check == "reference" and .status == "problem") and (.finding | test("Problems:.*reference"))'
    home/pmc-compare --source virtual --methods rdpmc --kernels empty | grep 'reference is disturbed'
    exits 0 home/pmc-compare --source virtual --methods rdpmc --kernels empty --format csv
    grep 'reference is disturbed' err
}
check "a reference that touches memory is named in the results and by doctor" spilling_reference

finish
