# The LIKWIDs to test with, and the programs for each. It is read after tests/tap.bash.
# shellcheck shell=bash disable=SC2034,SC2154 # shared variables

# The system's LIKWID is the empty prefix. OTHER_LIKWIDS=PREFIX:PREFIX adds others.
IFS=: read -ra prefixes <<<":${OTHER_LIKWIDS:-}"
[ -n "${ON_HARDWARE:-}" ] || has_dependency likwid || skip_rest "LIKWID is not installed"
PROGRAMS=${PROGRAMS:-$scratch/programs}

# use PREFIX: sets `label`, `perfctr`, `programs` and `with_likwid`, and whether it `uses_perf_event`.
use() {
    label=${1##*/} label=${label:-installed LIKWID}
    perfctr=${1:+$1/bin/}likwid-perfctr programs=$PROGRAMS/${label// /-}
    with_likwid=(-DLIKWID_PERFMON ${1:+"-I$1/include" "-L$1/lib" "-Wl,-rpath,$1/lib"} -llikwid)
    uses_perf_event=''
    [ -x "${1:-/usr}/sbin/likwid-accessD" ] || uses_perf_event=1
}

build_programs() {
    local program
    mkdir -p "$programs"
    for program in app cases sequence; do
        cc -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -fopenmp -I"$SOURCE" -o "$programs/$program" \
            "$SOURCE/tests/likwid/$program.c" "${with_likwid[@]}" -lm
    done
}
