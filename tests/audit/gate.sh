#!/usr/bin/env bash
# audit --baseline holds true counts against saved ones, and a program without regions is one.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

EVENTS=INSTRUCTIONS,L1D_LOAD_MISS,L1D_REPLACEMENT,PAPI_L2_DCM

save() {
    audit "$@"
    mv result.json base.json
}

# gate STATUS LIMITS ARGUMENT...
gate() {
    audit_exits "$1" --baseline "$scratch/base.json" --fail-above "$2" "${@:3}"
}

# reruns COUNT OPTION...: each has a longer folder, TMPDIR and environment. Every
# other one finds the output of an earlier run.
reruns() {
    local run folder
    build cc arrays.c -g "${@:2}"
    save --events $EVENTS -- ./app
    for ((run = 1; run <= $1; run++)); do
        folder=$scratch/$(printf "%0$((7 * run))d" 0)
        mkdir -p "$folder"
        cp app "$folder"
        (
            cd "$folder"
            export TMPDIR=$folder "PADDING_$run=$folder$folder"
            [ $((run % 2)) = 0 ] || { mkdir -p papi_hl_output && touch -d yesterday papi_hl_output; }
            exits 0 "$SANITIZED" audit -o result.json --baseline "$scratch/base.json" --fail-above 0% --events $EVENTS -- ./app
            holds result.json '.results[] | .gate == "passed", .total_true == .total_baseline'
        )
    done
}
check "twenty reruns from other folders give the same true counts" reruns 20
check "so do those of a program without regions" reruns 5 -DNO_PAPI

# The region makes 5,124 misses a call, and the heap's array has 2,000 of them.
growth() {
    build cc arrays.c -g "$@"
    save --events L1D_LOAD_MISS -- ./app
    build cc arrays.c -g "$@" -DPERCENT=126
    gate 3 5% --events L1D_LOAD_MISS -- ./app
    grep -E 'grew by more than 5%: L1D_LOAD_MISS of (large|whole program) .*\(\+(9\.|10)' err
    finds '^Failed'
    holds result.json '.results | map(select(.gate == "grew") | .total_true - .total_baseline) | length == 1, (.[0] - 5 * 520 | fabs) <= 8'
    "$SANITIZED" report result.json | grep -E '^L1D_LOAD_MISS in .* grew$'
    gate 0 15% --events L1D_LOAD_MISS -- ./app
    gate 3 15%,l1d_load_miss=100 --events L1D_LOAD_MISS -- ./app
    audit --baseline base.json --events L1D_LOAD_MISS -- ./app
}
check "a growth of 10% fails a limit of 5%" growth
check "in a program without regions too" growth -DNO_PAPI

whole_program() {
    build cc arrays.c -DNO_PAPI
    audit --events LOADS -- ./app
    row 'whole program' LOADS '.api == null, .calls == 1, .reported == null, .advice == null,
        .true >= 5 * (5124 + 2 * 480) and .true < 5 * (5124 + 2 * 480) + 5000'
    mv result.json alone.json
    audit --events LOADS -- sh -c './app; ./app; :'
    row 'whole program app' LOADS '.true == 2 * $alone[0].results[0].true' --slurpfile alone alone.json
    audit -- "$REGIONS" never_stops
    finds 'no region: it called PAPI or LIKWID 4 times, but no pair'
}
check "a program without regions is one region, and a script has one for each program" whole_program

geometry() {
    save --l1d 64K,16 --policy plru -- "$REGIONS" start_stop 768
    gate 0 0% -- "$REGIONS" start_stop 768
    holds result.json '.host | .l1d == {bytes: 65536, ways: 16}, .policy == "plru"'
    gate 2 0% --l1d 32K,8 -- touch ran
    grep 'its L1D is 64K 16-way, not 32K 8-way' err
    [ ! -e ran ]
}
check "the baseline's caches are used, and others are refused" geometry

moved() {
    build cc regions.c -g
    save -- ./app wrappers
    printf '\n\n\n' | cat - "$AUDIT/regions.c" >regions.c
    cc -O2 -g -pthread -I"$AUDIT" -o app regions.c -lpapi
    gate 0 0% -- ./app wrappers
    holds result.json '.results[0].region != $saved[0].results[0].region, .results[].gate == "passed"' --slurpfile saved base.json
}
check "a region that is named by its lines is followed when they move" moved

cycles() {
    export EVENTS='PAPI_TOT_CYC PAPI_LD_INS'
    save -- "$REGIONS" named_events
    gate 0 0% -- "$REGIONS" named_events
    holds result.json '.results | map(.gate) == [null, "passed"]'
}
check "cycles, which have no truth, do not keep the gate from passing" cycles

not_passed() {
    save -- "$REGIONS" nested
    gate 2 5% -- "$REGIONS" start_stop
    grep "baseline lacks.*'audit \.\.\." err
    gate 2 LOADS=100 --events STORES -- "$REGIONS" nested
    grep 'did not count LOADS' err
    gate 7 5% -- sh -c '"$REGIONS" nested; exit 7'
    finds '^Not compared with the baseline'
    mv result.json failed.json
    gate 2 5%,STORES=1 -- touch ran
    grep 'names no event' err
    gate 2 5% --layer 'tool_*' -- touch ran
    grep 'its --layer is none' err
    mv failed.json base.json
    gate 2 5% -- touch ran
    grep 'ended with status 7' err
    cp "$SOURCE/tests/report/format-1/run.json" base.json
    gate 2 5% -- touch ran
    grep 'its command is run, not audit' err
    [ ! -e ran ]
}
check "what cannot be compared does not pass" not_passed

kept() {
    save -- "$REGIONS" nested
    cp base.json copy.json
    exits 2 "$SANITIZED" audit --baseline base.json --callgrind base.json -- true
    cmp base.json copy.json
}
check "--callgrind does not replace the baseline" kept

finish
