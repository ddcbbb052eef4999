# Measures what PAPI's calls and LIKWID's markers cost; the benchmarks and the tests share this.
# It needs BUILD, and in the array `launcher` what to run the program under.
# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # shared variables; jq has $variables too

# path, events, and the most instructions and false misses at 32K
CALL_TARGETS=('read 1 50 40' 'read 4 110 64' 'num-events 1 90 48' 'start-stop 1 120 64' 'accum 1 120 64'
    'regions 1 200 80' 'total 1 28 18')
MARKER_TARGETS=('1 200 64' '4 200 80') # the same for LIKWID's markers, without a path
CALL_SIZES=()
for kilobytes in {4..64}; do
    CALL_SIZES+=($((kilobytes << 10)))
done
# Intel's codes.
INSTRUCTIONS_FIRST=(r00c0 r08d1 r81d0 r0151)
MISSES_FIRST=(r08d1 r00c0 r81d0 r0151)

FRONT=$BUILD/home/drop-in/libpapi-rdpmc.so

# library_variables LIBRARY PROGRAM: what to set in the environment, a line each. LIBRARY is stock,
# drop-in (the front preloaded before that), plain (the component alone), component (our libpapi) or
# linked (that in drop-in mode). Where the system lacks this version of PAPI, stock is PAPI's own
# build of our source.
library_variables() {
    local folder=$BUILD/home/lib
    case $1 in
    stock | drop-in)
        folder=''
        LD_LIBRARY_PATH='' ldd "$2" | grep 'libpapi.* => /' >/dev/null || folder=$BUILD/home/plain
        ;;
    plain) folder=$BUILD/home/plain ;;
    esac
    [ "$1" != drop-in ] || folder+=${folder:+:}${FRONT%/*} # LD_PRELOAD cannot hold a space
    [ "$1" != drop-in ] || echo "LD_PRELOAD=${FRONT##*/}"
    [[ $1 != drop-in && $1 != linked ]] || echo PAPI_RDPMC_DROP_IN=1
    echo "LD_LIBRARY_PATH=$folder"
}

# calls LIBRARY PATH COUNT EVENTS_ARRAY BYTES...: the median at each size, a line each.
calls() {
    local library=$1 path=$2 program=$BUILD/bench/calls-stock prefix=rdpmc::: variables events folder
    local -n all_events=$4
    events=("${all_events[@]:0:$3}")
    [[ $library = plain || $library = component ]] || prefix=perf_raw:: # PAPI 7.3 needs it
    events=("${events[@]/#/$prefix}")
    [ "$path" != total ] || program=$BUILD/bench/calls
    mapfile -t variables < <(library_variables "$library" "$program")
    folder=$(mktemp -d)
    env -u PAPI_RDPMC_DROP_IN "${variables[@]}" PAPI_OUTPUT_DIRECTORY="$folder" \
        "${launcher[@]}" "$program" "$path" "$(IFS=, && echo "${events[*]}")" "${@:5}" >"$folder/counts" || return
    [ "$path" != regions ] ||
        jq --arg event "${events[0]}" '.threads[].regions[] | select(.name != "warm-up")
            | {bytes: (.name | tonumber), count: (.[$event] | tonumber)}' \
            "$folder"/papi_hl_output/*.json >"$folder/counts" || return
    jq -s 'group_by(.bytes)[] | map(.count) | sort | .[length / 2 | floor]' "$folder/counts"
    rm -r "$folder"
}

# method_cost METHOD EVENTS: a window's simulated instructions, and its false misses at 32K, on one line.
method_cost() {
    "$BUILD/home/pmc-compare" --source virtual --caches fixed --methods "$1" --kernels hot-loads --size 32K \
        --events INSTRUCTIONS,LOADS,L1D_LOAD_MISS,L1D_REPLACEMENT --group "$2" --format json |
        jq -r '[.results[] | select(.event == "INSTRUCTIONS").m0, select(.event == "L1D_LOAD_MISS").m1] | @tsv'
}

# loop_misses --stock|--drop-in EVENTS: those of bench/marker-loop, simulated.
loop_misses() {
    local cpu events=(MEM_LOAD_UOPS_RETIRED_L1_MISS:PMC0 L1D_REPLACEMENT:PMC1 BR_INST_RETIRED_ALL_BRANCHES:PMC2
        MEM_UOPS_RETIRED_LOADS_ALL:PMC3)
    cpu=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    LIKWID_EVENTS=$(IFS=, && echo "${events[*]:0:$2}") LIKWID_THREADS=$cpu LIKWID_MODE=0 LIKWID_FORCE=1 LIKWID_PERF_PID=0 \
        LIKWID_FILEPATH=/dev/null taskset -c "$cpu" "$BUILD/home/pmc-compare" exec --source virtual --caches fixed \
        --nominal-cycles "$1" -- "$BUILD/bench/marker-loop"
}

# The most by which the misses in the second file exceed those in the first.
worst_excess() {
    paste "$1" "$2" | awk 'NR == 1 || $2 - $1 > most { most = $2 - $1 } END { print most }'
}
