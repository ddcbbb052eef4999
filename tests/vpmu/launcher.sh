#!/usr/bin/env bash
# pmc-vpmu's options, and how it stands in for its program.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
needs_virtual_pmu

guests=$BUILD/tests/vpmu
mkdir "temporary files"
export TMPDIR="$scratch/temporary files"

is_clean() {
    [ -z "$(ls -A "$TMPDIR")" ]
}

refuses() {
    exits 2 "$VPMU" "${@:2}" --check
    grep -F -- "$1" err
}

bad_options() {
    refuses BYTES,WAYS --l1d 32K
    refuses BYTES,WAYS --l1d -32K,8
    refuses BYTES,WAYS --llc 99999999999999999G,8
    refuses 'from 1 to 64' --l2 256K,0
    refuses 'from 1K to 1G' --llc 2G,16
    refuses 'multiple of 768' --l1d 32K,12
    refuses '12 or a power of two' --l1d 40K,10 --policy plru
    refuses 'multiple of 4K' --l1i 16K,8
    refuses 'lru, plru' --policy fifo
    refuses 'preempt, overflow' --fault preempt,typo
    refuses "unknown fault ''" --fault preempt,
    refuses 'whole number' --seed 1x
    refuses --unheard-of --unheard-of
    exits 2 "$VPMU"
    exits 2 "$VPMU" --blame missing/file -- true
    grep missing/file err
}
check "bad options exit 2 with the cause" bad_options

only_checks() {
    exits 0 "$VPMU" --l1d 48k,12 --llc 30M,20 --fault preempt,no-pmu --blame never --check
    [ ! -e never ]
    [ ! -s out ]
    [ ! -s err ]
    "$VPMU" --version | grep -E '^valgrind-[0-9]+\.[0-9]+'
}
check "--check only validates, and --version names Valgrind" only_checks

statuses() {
    exits 42 "$VPMU" -- sh -c 'exit 42'
    exits 127 "$VPMU" -- no-such-program
    grep no-such-program err
    touch plain
    exits 126 "$VPMU" -- ./plain
    exits 126 "$VPMU" -- /
    is_clean
}
check "it returns the program's status, or 127 or 126" statuses

dies_alike() {
    ulimit -S -c hard
    # xargs tells death by a signal (125) from an exit status (123).
    exits 125 xargs "$VPMU" -- "$guests/counts" trap
    grep 'signal 4' err
    lacks 'Valgrind|==' err
    [ -z "$(find . -name '*core*')" ]
    is_clean
}
check "it dies by the program's signal, quietly and without a core file" dies_alike

passes_through() {
    echo --unheard-of >.valgrindrc
    # shellcheck disable=SC2016
    echo in | HOME=$PWD VALGRIND_OPTS=--unheard-of LD_LIBRARY_PATH=/one "$VPMU" -- \
        sh -c 'cat; printf "[%s]" "$@" "$LD_LIBRARY_PATH" "$LD_PRELOAD" >&7' sh '$x y' --l1d '' \
        >out 2>err 7>seven
    rm .valgrindrc
    [ "$(cat out)" = in ]
    [ ! -s err ]
    # shellcheck disable=SC2016
    [ "$(cat seven)" = '[$x y][--l1d][][/one][]' ]
}
check "arguments, descriptors and the environment arrive unchanged" passes_through

# Starts a program that spins; sets `launcher` and `program` to the process ids.
start_waiting() {
    rm -f ready
    mkfifo ready
    # shellcheck disable=SC2016
    "$VPMU" -- sh -c 'trap "exit 9" TERM; ulimit -t 30; echo $$; while :; do :; done' >ready &
    launcher=$!
    exec 5<ready
    read -r program <&5
}

forwards() {
    local status=0
    start_waiting
    kill -TERM "$launcher"
    wait "$launcher" || status=$?
    [ "$status" = 9 ]
    is_clean
}
check "signals are forwarded" forwards

takes_child_along() {
    TMPDIR=$scratch start_waiting
    kill -KILL "$launcher"
    # The pipe ends when the program does.
    timeout 20 cat <&5 || { kill -KILL "$program" && false; }
}
check "the program dies with a killed launcher" takes_child_along

unusable_places() {
    TMPDIR=$scratch/missing exits 1 "$VPMU" -- true
    grep 'set TMPDIR' err
    exits 2 "$VPMU" -- "$VPMU" -- true
    grep 'already on the virtual PMU' err
}
check "a missing TMPDIR and a nested start are explained" unusable_places

moved() {
    mkdir "new: home"
    cp -R "$VPMU" "$BUILD/home/vpmu" "new: home"
    exits 0 "new: home/pmc-vpmu" -- env grep -c GenuineIntel /proc/cpuinfo
    [ "$(cat out)" = "$(grep -c ^processor /proc/cpuinfo)" ]
    [ ! -s err ]
}
check "it finds its tool wherever it is moved" moved

history() {
    "$VPMU" --fault preempt,overflow,deschedule --seed "$1" -- "$guests/faults" print_history
}

seeds() {
    history 5 >first
    history 5 >again
    history 6 >other
    cmp first again
    exits 1 cmp first other
}
check "a seed repeats its faults exactly, and another differs" seeds

finish
