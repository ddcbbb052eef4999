# What the tests of LIKWID's markers share. They run on the virtual PMU; or under the kernel rig, which
# sets ON_HARDWARE and gives the programs, built on the host, in PROGRAMS.
# shellcheck shell=bash source=tests/likwid/builds.bash
. "$SOURCE/tests/likwid/builds.bash"

# The first two CPUs that the tests may use.
IFS=, read -r first_cpu second_cpu _ < <(awk '/^Cpus_allowed_list/ { n = split($2, parts, ",")
    for (i = 1; i <= n; i++) { m = split(parts[i], ends, "-"); for (c = ends[1]; c <= ends[m]; c++) printf "%d,", c }
    print "" }' /proc/self/status)
cpus=$first_cpu,$second_cpu
[ -n "$second_cpu" ] || skip_rest "there is one CPU"

branches=BR_INST_RETIRED_ALL_BRANCHES instructions=INSTR_RETIRED_ANY
groups=("$branches:PMC0" "$branches:PMC0,$branches:PMC1")
if [ -z "${ON_HARDWARE:-}" ]; then
    with_pmu=(--source virtual --nominal-cycles)
elif with_pmu=(--source hardware) && grep -q AuthenticAMD /proc/cpuinfo; then
    branches=RETIRED_BRANCH_INSTR instructions=RETIRED_INSTRUCTIONS
    groups=("$branches:PMC0,$instructions:PMC1" "$branches:PMC0,$instructions:PMC3")
fi

# marked --stock|--drop-in [OPTION...] -- PROGRAM...: with the variables that likwid-perfctr -m would
# set. The results go to the file `results`.
marked() {
    rm -f results
    LIKWID_MODE=0 LIKWID_FORCE=1 LIKWID_PERF_EXECPID=1 LIKWID_PERF_PID=0 LIKWID_FILEPATH=${LIKWID_FILEPATH:-results} \
        LIKWID_THREADS=${LIKWID_THREADS:-$cpus} LIKWID_EVENTS=${LIKWID_EVENTS:-"${groups[0]}|${groups[1]}"} \
        "$COMPARE" exec "${with_pmu[@]}" "$@"
}

# says PATTERN...: the front's lines in the file `err`.
says() {
    local line
    grep '^papi-rdpmc: ' err >said || true
    cat said
    [ "$(wc -l <said)" = $# ]
    while IFS= read -r line; do
        [[ $line =~ $1 ]]
        shift
    done <said
}

# passes CASE [PATTERN...]
passes() {
    exits 0 marked --drop-in -- "$programs/cases" "$1"
    says "${@:2}"
}

# Its rows with calls, as NAME-GROUP|CPU|CALLS|~UNITS.
rows_of_results() {
    awk 'NR == 1 { next } /^[0-9]+:/ { id = $0 + 0; sub(/^[0-9]+:/, ""); name[id] = $0; next }
        $4 > 0 { printf "%s|%d|%d|~%.2f\n", name[$1], $3, $4, $7 / 100000 }' results
}

# The front and LIKWID give the same codes, regions and calls. LIKWID's counts have more of its own
# branches, but not half a unit more.
same_sequence() {
    local mode
    for mode in stock drop-in; do
        exits 0 marked --$mode -- "$programs/sequence" "$1" "$2"
        cat out <(rows_of_results) >$mode
    done
    lacks 'left to LIKWID' err
    diff <(sed 's/~.*//' stock) <(sed 's/~.*//' drop-in)
    paste <(grep -o '~.*' stock) <(grep -o '~.*' drop-in) | tr -d '~' >pairs
    awk '$1 - $2 > 0.5 || $2 > $1' pairs >apart
    lacks . apart
    [ "$(grep -c '~[1-9]' drop-in)" -ge $(($2 / 40)) ]
}

# The tables of likwid-perfctr for app.c, in the file `out`. A unit of
# work has 100,000 branches and 700,000 instructions. A call of a region adds at most 200 instructions,
# and an outer one also has the bookkeeping of the three inner ones.
known_answers() {
    says
    awk -F , -v branches="$branches" -v instructions="$instructions" '
        function expect(value, least, slack) { checked++; if (value < least || value > least + slack) { print "wrong: " $0; wrong = 1 } }
        /^TABLE,Region/ { is_raw = $3 ~ /Raw$/; is_inner = $2 == "Region inner"; tables += is_raw; next }
        !is_raw { next }
        $1 == "call count" { expect($2, is_inner ? 3 : 1, 0); expect($3, is_inner ? 3 : 1, 0) }
        $1 == branches || $1 == instructions {
            for (thread = 1; thread <= 2; thread++)
                expect($(2 + thread), (3 * thread + !is_inner) * ($1 == branches ? 100000 : 700000), is_inner ? 600 : 20000)
        }
        END { exit wrong || tables != 4 || checked < 4 * 6 }' out || { cat out && false; }
}

# through_perfctr [OPTION...]
through_perfctr() {
    needs "$perfctr"
    exits 0 "${become[@]}" "$COMPARE" exec "${with_pmu[@]}" --drop-in -- \
        "$perfctr" "$@" -f -O -C "$cpus" -g "${groups[0]}" -g "${second_group:-${groups[1]}}" -m "$programs/app"
    ! grep -q 'not a valid region description: outer-0$' err || skip "this likwid-perfctr cannot read a valid marker file with this libc"
    known_answers
}
become=()
