# What the tests that start the kernel rig share.
# shellcheck shell=bash source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

RIG=$SOURCE/tests/kernel/run
[ -n "${ALL_TESTS:-}" ] || skip_rest "it needs the kernel rig; tests/run --all builds that"

# set_up WATCHDOG: what doctor would tell a user of Debian to run.
set_up() {
    echo "modprobe msr; sysctl -q kernel.perf_event_paranoid=2 kernel.nmi_watchdog=$1"
}

# The rig has a PMU, so a check that finds none has failed.
relay() {
    local line
    while IFS= read -r line; do
        if [[ $line =~ ^((not )?ok)\ [0-9]+\ -\ (.*)$ ]]; then
            local verdict=${BASH_REMATCH[1]} description=${BASH_REMATCH[3]}
            [[ ! $description =~ \#\ SKIP\ $NO_COUNTERS ]] || verdict='not ok' description=${description/\# SKIP/but}
            checks=$((checks + 1))
            echo "$verdict $checks - $1: $description"
        elif [[ $line == '# '* ]]; then
            echo "$line"
        fi
    done
}

# ran_to_the_end STATUS SCRIPTS
ran_to_the_end() {
    cat guest.err
    [ "$1" = 0 ]
    [ "$(grep -cE '^1\.\.[1-9]' guest.tap)" = "$2" ]
}

# under_rig LABEL RIG_OPTION... -- [VARIABLE=VALUE | SCRIPT]...: runs test scripts in one boot, as
# guest/in-turn does, and reports their checks as its own.
under_rig() {
    local label=$1 options=() status=0
    while shift && [ "$1" != -- ]; do options+=("$1"); done
    shift
    if [ -z "$skip_reason" ]; then
        env -C "$BUILD" "$RIG" "${options[@]}" --timeout 1800 -- \
            "$SOURCE/tests/kernel/guest/in-turn" "BUILD=$BUILD" "SOURCE=$SOURCE" "$@" >guest.tap 2>guest.err || status=$?
        relay "$label" <guest.tap
    fi
    check "$label: the tests ran to their end" ran_to_the_end $status "$(printf '%s\n' "$@" | grep -vc =)"
}

# hardware_tests CPU KERNEL {root|user}:WATCHDOG...: in one boot.
hardware_tests() {
    local cpu=$1 kernel=$2 setting who watchdog missing words=()
    for setting in "${@:3}"; do
        who=${setting%:*} watchdog=${setting#*:} missing=''
        if [ "$who" = user ]; then
            missing='likwid.*|msr'
        elif [[ $watchdog = 1 && $cpu != zen* ]]; then
            missing='likwid.*'
        fi
        # Debian's LIKWID knows only the others, and on Ice Lake it needs the uncore's devices.
        [[ $cpu =~ ^(haswell|broadwell|skylake|zen2|zen3)$ ]] || missing+='|likwid.*'
        # Stock PAPI does not start on a CPU that its libpfm4 does not know.
        [ "$cpu" != meteor-lake ] || missing+='|papi|papi-accum|papi-hl'
        words+=("WHO=$who" "WATCHDOG=$watchdog" "SETTING=$who, watchdog $watchdog" "MAY_BE_MISSING=$missing"
            component/hardware.sh compare/hardware.sh)
    done
    under_rig "$cpu, Linux $kernel" --cpu "$cpu" --kernel "$kernel" --before "$(set_up 1)" -- LONG_REPS=1 "${words[@]}"
}
