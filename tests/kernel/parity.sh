#!/usr/bin/env bash
# The same programs on the virtual PMU and under Linux must give the same output and exit status.
# shellcheck source=tests/kernel/rig.bash
. "$SOURCE/tests/kernel/rig.bash"
needs_virtual_pmu

# These assert what docs/reference/virtual-pmu.md lists as differences: its refusals, and its clock.
DIFFERENT='what_is_not_modelled_is_refused|too_many_events_take_turns|a_stopped_page_has_the_final_time'

# Leaves in the file cases a line for each: the program, the case, and perhaps --fault watchdog.
list_cases() {
    local program
    for program in kernel/probes vpmu/events vpmu/tasks; do
        "$BUILD/tests/$program" | grep -vE "^($DIFFERENT) " | sed "s|^|$program |"
    done >cases
    [ -s cases ]
}

ask_linux() {
    list_cases
    # shellcheck disable=SC2016 # for the guest
    "$RIG" --cpu broadwell --before "$(set_up 0)" -- bash -c '
        while read -r program name options; do
            [ -z "$options" ]; echo $? >/proc/sys/kernel/nmi_watchdog
            "$1/tests/$program" "$name" </dev/null 2>&1 | sed "s/^/$name $options|/"
            echo "$name $options|status ${PIPESTATUS[0]}"
        done <cases' - "$BUILD" >linux
}
check "Linux answers the probes" ask_linux

# same_answer PROGRAM CASE [OPTION...]
same_answer() {
    local status=0
    "$VPMU" --nominal-cycles "${@:3}" -- "$BUILD/tests/$1" "$2" >virtual 2>&1 || status=$?
    [ $status != 77 ] || skip "$(<virtual)"
    echo "status $status" >>virtual
    sed -n "s/^$2 ${*:3}|//p" linux | diff - virtual
    [ $status = 0 ]
}

same_syscalls() {
    local run=("$COMPARE" --kernels empty --reps 1 --format json)
    local calls='[.results[] | select(.event == "LOADS" and .status == "ok" and .method != "perf-stat") | {(.method): .syscalls}] | add'
    "${run[@]}" --source virtual | jq "$calls" >simulated
    "$RIG" --cpu broadwell --before "$(set_up 0)" -- "${run[@]}" | jq "$calls" | diff - simulated
    holds simulated '.msr > 0'
}
check "each method makes as many system calls on the virtual PMU as on Linux" same_syscalls

touch cases
while read -r -a words; do
    check "as on Linux: ${words[1]//_/ }${words[2]:+ (${words[*]:2})}" same_answer "${words[@]}"
done <cases
finish
