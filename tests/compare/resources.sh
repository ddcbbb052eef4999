#!/usr/bin/env bash
# A lack of memory, of room in TMPDIR or of file descriptors is named.
# shellcheck disable=SC2016 # the inner shells expand these
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

# limited ULIMIT_OPTION VALUE ARGUMENT... Not under ASan, which needs terabytes of addresses.
limited() (
    ulimit "$1" "$2"
    exec "$COMPARE" "${@:3}"
)

# The limits stop it at different places: while it reads, parses, decodes and draws.
no_memory() {
    local megabytes status failures=0
    needs jq
    jq -c '.results |= [range(600) as $i | .[] | .event += "\($i)"]' "$SOURCE/tests/report/format-1/run.json" >large.json
    for megabytes in 30 45 60 90 120 150 180 210; do
        status=0
        limited -v $((megabytes << 10)) report large.json --detail --format json >out 2>err || status=$?
        [ $status != 0 ] || continue
        [ $status = 1 ]
        grep '^pmc-compare: out of memory' err
        [ ! -s out ]
        failures=$((failures + 1))
    done
    [ $failures -ge 3 ]
}
check "running out of memory says so, wherever it happens" no_memory

needs_virtual_pmu
quick=(--source virtual --kernels one-hit --events LOADS --reps 1)

few_descriptors() {
    local limit
    for limit in 6 12 24 48; do
        exits 1 limited -n $limit "${quick[@]}"
        grep "too few file descriptors.*ulimit -n" err
    done
    exits 1 limited -n 12 exec --source virtual -- true
    grep "too few file descriptors" err
    # Just above the limit, every method works.
    limited -n 56 "${quick[@]}" --methods "$methods" --format json >result.json
    result all_ok
}
check "too few file descriptors are named" few_descriptors

# in_small_tmpdir SIZE COMMAND...
in_small_tmpdir() {
    mkdir -p small
    TMPDIR=$PWD/small unshare -rm sh -c 'mount -t tmpfs -o "size=$1" none "$TMPDIR" && shift && exec "$@"' - "$@"
}

full_tmpdir() {
    needs unshare cc
    runs_or_skips '(unshare|mount): .*(not permitted|[Pp]ermission denied|No space left)' in_small_tmpdir 4k true
    exits 1 in_small_tmpdir 4k "$COMPARE" "${quick[@]}"
    grep "temporary folder $PWD/small: No space left on device; free some space, or set TMPDIR" err

    # This kernel fills it in the middle of the run, and ends its worker without a word.
    printf '#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nvoid kernel(void *b, size_t n) {
        if (chdir(getenv("TMPDIR"))) abort(); FILE *f = fopen("filler", "a");
        while (fwrite(b, 1, n, f) == n) {} exit(1); }\n' >filler.c
    exits 1 in_small_tmpdir 4m "$COMPARE" --source virtual --kernel-file filler.c --methods rdpmc
    grep "temporary folder $PWD/small: No space left" err
    lacks 'exited with status' err
}
check "a full TMPDIR is named, at the start or later" full_tmpdir

finish
