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

# under_rig LABEL RIG_OPTION... -- [VARIABLE=VALUE]... SCRIPT...: runs test scripts in one boot, and
# reports their checks as its own.
under_rig() {
    local label=$1 options=() variables=("BUILD=$BUILD" "SOURCE=$SOURCE") status=0
    while shift && [ "$1" != -- ]; do options+=("$1"); done
    while shift && [[ $1 == *=* ]]; do variables+=("$1"); done
    if [ -z "$skip_reason" ]; then
        # shellcheck disable=SC2016 # for the guest
        env -C "$BUILD" "$RIG" "${options[@]}" --timeout 1800 -- env "${variables[@]}" \
            bash -c 'for script; do "$SOURCE/tests/$script" || exit; done' - "$@" >guest.tap 2>guest.err || status=$?
        relay "$label" <guest.tap
    fi
    check "$label: the tests ran to their end" ran_to_the_end $status $#
}

# hardware_tests CPU KERNEL root|user WATCHDOG
hardware_tests() {
    local user=() missing=''
    if [ "$3" = user ]; then
        user=(--user) missing='likwid|msr'
    elif [[ $4 = 1 && $1 != zen* ]]; then
        missing=likwid
    fi
    # Debian's LIKWID knows only the others, and on Ice Lake it needs the uncore's devices.
    [[ $1 =~ ^(haswell|broadwell|skylake|zen2|zen3)$ ]] || missing+='|likwid'
    # Stock PAPI does not start on a CPU that its libpfm4 does not know.
    [ "$1" != meteor-lake ] || missing+='|papi|papi-accum|papi-hl'
    under_rig "$1, Linux $2, $3, watchdog $4" --cpu "$1" --kernel "$2" "${user[@]}" --before "$(set_up "$4")" -- \
        "MAY_BE_MISSING=$missing" LONG_REPS=1 component/hardware.sh compare/hardware.sh
}
