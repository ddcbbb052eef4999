#!/usr/bin/env bash
# Wrong usage, the environment, interruption, env and exec.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

# refuses PATTERN ARGUMENT...
refuses() {
    exits 2 "$SANITIZED" "${@:2}"
    tr '\n' ' ' <err | grep -qE -- "$1"
    [ ! -s out ]
}
check "an unknown method lists the methods" refuses "'nope'.*rdpmc.*papi-hl.*msr" --methods rdpmc,nope
check "an unknown kernel lists the kernels" refuses "'nope'.*hot-loads.*one-miss" --kernels nope
check "an unknown option lists the options" refuses "--nope.*--size.*--methods" --nope
check "an unknown command lists the commands" refuses "'nope'.*doctor.*exec" nope
check "an unknown study lists the studies" refuses "hot-array.*perf-vs-papi" study nope
check "an unknown fault lists the faults" refuses "preempt.*no-pmu" exec --fault nope -- true
check "an unknown fence lists the fences" refuses "lfence.*cpuid" --fence sfence
check "a missing operand is named" refuses "METHOD is missing" blame
check "a stray operand is named" refuses "unexpected argument 'x'" run x
check "an option of another command is refused" refuses "--events" list --events LOADS
check "a CPU outside the affinity mask is refused" refuses "may run on CPUs" --cpu 60000
check "a fault needs the virtual PMU" refuses "need --source virtual" --source hardware --fault preempt

bad_numbers() {
    local size
    for size in 0 -1 0.1K 1. 1e3 32X 5G 99999999999999999999999 ''; do
        refuses "--size" --size "$size"
    done
    refuses "1 to 100000" --reps 0
    refuses "1 to 4" --group 5
    refuses "seconds" --timeout nan
}
check "numbers out of range are refused" bad_numbers

help_and_version() {
    local command
    for command in run audit count list doctor timing explain sweep blame study report env exec; do
        "$SANITIZED" "$command" --help >help
        grep -A 1 '^Examples' help | grep -q pmc-compare
        grep -q "^\.BI\? $command\b" "$SOURCE/docs/man/pmc-compare.1"
        grep -oE -- '^ +(-., )?--[a-z0-9-]+' help | grep -oE -- '--.*' | while read -r option; do
            grep -qF -- "${option//-/\\-}" "$SOURCE/docs/man/pmc-compare.1"
            grep -qF -- "$option" "$SOURCE/docs/reference/commands.md"
        done
    done
    "$SANITIZED" --help | tr -s ' \n' ' ' | grep -E 'What to count: .*--size.* How to read.*--fence.* Output: --detail.* Hardware or.*--l1d'
    "$SANITIZED" --version >version
    grep -q '^PAPI with the component: 7\.' version
    grep -q '^LIKWID: ' version
}
check "every command has examples, the manuals have every option, and --version names the libraries" help_and_version

completion() {
    # shellcheck source=harness/cli/completion/pmc-compare
    . "$SOURCE/harness/cli/completion/pmc-compare"
    completes() {
        COMP_WORDS=("$COMPARE" "${@:2}") COMP_CWORD=$(($# - 1))
        _pmc_compare
        [ "${COMPREPLY[*]}" = "$1" ]
    }
    completes doctor doc
    completes --cpu-model explain --cpu
    completes rdpmc,likwid-rdpmc --methods rdpmc,likwid-
    completes hot-array study hot
    completes mfence --fence m
    completes html --format h
    completes genoa explain LOADS --cpu-model gen
    completes --event-list count --event-l
    completes --drop-in audit --dr
    completes --stock exec --st
}
check "bash completes commands, options and their values" completion

needs_virtual_pmu
quick=(--source virtual --methods 'rdpmc,papi,papi-hl' --kernels hot-loads --reps 3 --format json)

check "an unknown event suggests a name and lists the aliases" refuses \
    "did you mean L1D_LOAD_MISS.*INSTRUCTIONS" --source virtual --events L1D_LOAD_MIS
check "a cache that cannot exist is refused" refuses "l1d" --l1d 1000,7

environment() {
    "$COMPARE" "${quick[@]}" >clean.json
    eval "$("$COMPARE" env)"
    LC_ALL=de_DE.UTF-8 PAPI_EVENTS=PAPI_TOT_CYC PAPI_MULTIPLEX=1 PAPI_RDPMC_FENCE=bad PAPI_OUTPUT_DIRECTORY=/nonexistent \
        LIKWID_FORCE=1 LIBPFM_FORCE_PMU=amd64_fam17h_zen2 HWLOC_SYNTHETIC='pu:1' "$COMPARE" "${quick[@]}" >result.json
    result '.results == $clean[0].results and .versions == $clean[0].versions' --slurpfile clean clean.json
    result 'any(.warnings[]; test("LIBPFM_FORCE_PMU"))'
}
check "the user's environment does not change a result" environment

two_at_once() {
    "$COMPARE" "${quick[@]}" >first.json &
    "$COMPARE" "${quick[@]}" >result.json
    wait $!
    result 'all_ok and .results == $first[0].results' --slurpfile first first.json
}
check "two runs at once do not collide" two_at_once

workers_in() {
    grep -lszx "TMPDIR=$1/pmc-compare.*" /proc/[0-9]*/environ
}

interrupted() {
    local folder=$PWD/tmp-$1 program status=0 tries
    mkdir "$folder"
    echo kept >saved.json
    # A background job ignores SIGINT unless told otherwise.
    TMPDIR=$folder env --default-signal=INT "$COMPARE" --source virtual --methods papi-hl,papi --reps 5000 \
        --output saved.json &
    program=$!
    for ((tries = 0; tries < 600; tries++)); do
        ! compgen -G "$folder/*/papi-hl.*" >/dev/null || break
        sleep 0.1
    done
    [ -n "$(workers_in "$folder")" ]
    kill -"$1" $program
    wait $program || status=$?
    [ $status = $((128 + $(kill -l "$1"))) ]
    for ((tries = 0; tries < 100; tries++)); do
        [ -n "$(workers_in "$folder")$(ls -A "$folder")" ] || break
        sleep 0.1
    done
    [ -z "$(workers_in "$folder")$(ls -A "$folder")" ]
    [ "$(echo saved.json* .saved*)" = 'saved.json .saved*' ]
    [ "$(<saved.json)" = kept ]
}
check "Ctrl-C leaves no worker, temporary file or half-written output" interrupted INT
check "nor does SIGKILL" interrupted KILL

exec_status() {
    exits 7 "$COMPARE" exec --source virtual -- sh -c 'exit 7'
    exits 127 "$COMPARE" exec -- ./no-such-program
    "$COMPARE" exec --source virtual printf '%s|' --help '$HOME' 'a b' >out
    [ "$(<out)" = '--help|$HOME|a b|' ]
}
check "exec passes arguments as they are, and returns its program's status" exec_status

component_is_active() {
    needs_our_soname papi_component_avail
    "$COMPARE" exec -- papi_component_avail | sed -n '/^Active components/,$p' >out
    grep -q '^Name: *rdpmc' out
}
check "the distribution's papi_component_avail lists rdpmc as active through exec" component_is_active

build_against_it() {
    needs cc pkg-config
    eval "$("$COMPARE" env)"
    eval "cc -O2 \"\$SOURCE/examples/read_event.c\" $(pkg-config --cflags --libs papi-rdpmc)"
    "$COMPARE" exec -- ./a.out | grep -q '[0-9]'
}
check "env and exec build and run a user's program" build_against_it

finish
