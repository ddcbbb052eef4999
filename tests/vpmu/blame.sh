#!/usr/bin/env bash
# --blame traces exactly what the counter counted. windows.c has the code that the numbers follow.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
needs_virtual_pmu

windows=$BUILD/tests/vpmu/windows

# The dump has one window of COUNT instructions, in which `culprit` ran once.
explains() {
    awk -F '\t' '
        /^W / { windows++; total = substr($0, 3) }
        /^I / { sum += $2; own = $4 == "culprit"; if (own) { ran += $2; object = $3 }; bad += NF != 6 }
        /^L / && own { lines[$0] }
        /^E$/ { ends++ }
        END {
            for (line in lines) distinct++
            sub(".*/", "", object)
            print windows, ends, total, sum, ran, distinct, object, bad
        }' dump >found
    echo "1 1 $1 $1 42 11 windows 0" | diff - found
}

own_window() {
    rm -f dump
    explains "$("$VPMU" --blame dump -- "$windows" "$1")"
}
check "between two rdpmc" own_window by_rdpmc
check "between the middle two of four reads and resets" own_window by_read_and_reset
check "between two reads of the msr device" own_window by_msr

source_lines() {
    [ -x "$windows" ]
    grep -q .debug_line "$windows" || skip "built without debug information"
    own_window by_read_and_reset
    awk -F '\t' '$4 == "read_event" && $5 ~ /guest\.c$/ && $6 > 0' dump | grep .
}
check "instructions have their source lines" source_lines

under_perf() {
    needs perf
    rm -f dump control ack
    mkfifo control ack
    "$VPMU" --blame dump "${@:3}" -- perf stat -x ';' -o counts -e instructions:u -D "$1" \
        --control fd:8,9 "$windows" "$2" 8<>control 9<>ack
    explains "$(awk -F ';' '/instructions/ { print $1 }' counts)"
}
check "a region of perf stat --control" under_perf -1 by_perf_control
check "a whole process under perf stat, with faults" under_perf 0 unmarked --fault preempt,overflow

nothing_counted() {
    "$VPMU" --blame empty -- "$windows" unmarked
    [ -f empty ]
    [ ! -s empty ]
}
check "a process that no counter counted leaves no dump" nothing_counted

finish
