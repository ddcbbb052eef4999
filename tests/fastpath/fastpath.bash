# What the fast path's tests share. Under the kernel rig, which sets ON_HARDWARE, programs run as
# they are; otherwise on the virtual PMU.
# shellcheck shell=bash source-path=SCRIPTDIR source=../component/component.bash
. "$SOURCE/tests/component/component.bash"
# shellcheck source=bench/calls.bash
. "$SOURCE/bench/calls.bash"

launcher=()
if [ -z "${ON_HARDWARE:-}" ]; then
    needs_virtual_pmu
    launcher=("$VPMU" --)
fi

# check_with FAULTS DESCRIPTION COMMAND...: only the virtual PMU has faults on demand.
check_with() {
    local launcher=("$VPMU" --fault "$1" --)
    [ -n "${ON_HARDWARE:-}" ] || check "$1: $2" "${@:3}"
}

# on stock|drop-in|component|linked PROGRAM ARGUMENT...
on() {
    local variables
    mapfile -t variables < <(library_variables "$1" "$2")
    env "${variables[@]}" "${launcher[@]}" "${@:2}"
}

# in_scenario LIBRARY NAME: the preloaded front gets a program that knows only stock PAPI.
in_scenario() {
    local program=$BUILD/tests/fastpath/scenario
    [[ $1 != stock && $1 != drop-in ]] || program+=-stock
    on "$1" "$program" "$2"
}

# passes LIBRARY SCENARIO: and has nothing to tell.
passes() {
    exits 0 in_scenario "$@"
    lacks . err
}

# same_sequence EXPECTED ACTUAL: two outputs of `sequence` have the same codes, and counts that differ
# by less than a third of a unit of work, which is room for the calls' own cost.
same_sequence() {
    diff <(sed 's/~[-0-9.]*/~/g' "$1") <(sed 's/~[-0-9.]*/~/g' "$2")
    paste <(grep -o '~[-0-9.]*' "$1") <(grep -o '~[-0-9.]*' "$2") | tr -d '~' >pairs
    awk '$1 - $2 > 1 / 3 || $2 - $1 > 1 / 3' pairs >apart
    lacks . apart
    [ "$(grep -cE '(read|accum|stop) 0 ~[1-9]' "$2")" -gt 50 ]
}
