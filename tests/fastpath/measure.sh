#!/usr/bin/env bash
# papi_rdpmc_measure, and its example.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash
. "$SOURCE/tests/fastpath/fastpath.bash"

# passes SCENARIO [LIBRARY]: and the library prints nothing.
passes() {
    exits 0 on "${2:-component}" "$BUILD/tests/fastpath/scenario" "measure-$1"
    lacks . err
    lacks . out
}

# From the function's machine code: its instructions but for the ret, and its branches. A compiler may
# unroll the loop, which then goes round 32 times over the stores in it.
instructions_and_branches() {
    objdump -d --no-show-raw-insn --disassemble=add_to_column "$1" | awk '
        $1 !~ /^[0-9a-f]+:$/ { next }
        { place[$1] = ++count; stores += $2 ~ /^(mov|add|inc)/ && $3 ~ /\)$/ }
        $2 ~ /^j/ { rounds = 32 / stores; again = (rounds - 1) * (count - place[$3 ":"] + 1) }
        $2 ~ /^ret/ { printf "INSTRUCTIONS %d\nBRANCHES %d\n", count - 1 + again, rounds; exit }'
}

# Its 32 lines share one set of the L1, so each load misses and brings a line in.
example() {
    needs objdump
    [ "$(wc -l <"$SOURCE/examples/measure.c")" -le 20 ]
    instructions_and_branches "$1" >expected
    printf '%s 32\n' LOADS STORES L1D_LOAD_MISS L1D_REPLACEMENT >>expected
    exits 0 on component "$1"
    diff expected out
    lacks . err
}

built_example() {
    build "$1" example -Wall -Wextra -Werror "$SOURCE/examples/measure.c"
    example ./example
}

# refuses WORDS
refuses() {
    exits 1 on component "$BUILD/tests/fastpath/example"
    [ "$(wc -l <err)" = 1 ]
    grep "cannot count: $1" err
}

# caller COMPILER OPTION...: the task is the same machine code, whatever builds its caller.
caller() {
    cat >caller.c <<'END'
#include <papi_rdpmc.h>
#include <stdio.h>
void task(void *) __asm__("task");
__asm__(".pushsection .text; task: .rept 5; add (%rdi), %eax; .endr; ret; .popsection");
int main(void)
{
    int cell = 0;
    const papi_rdpmc_task_t loads = {.run = task, .argument = &cell};
    const char *const events[] = {"INSTRUCTIONS", "LOADS", "STORES"};
    papi_rdpmc_result_t results[3];
    const int status = papi_rdpmc_measure(&loads, events, 3, results);
    printf("%d %g %g %g\n", status, results[0].count, results[1].steady, results[2].count);
}
END
    build "$1" caller -Wall -Wextra -Werror "${@:2}" caller.c 2>messages
    lacks . messages
    [ "$(on component ./caller)" = '0 5 5 0' ]
}

# Two doubles, two intervals, two uint32_t, a bool, and 64 reserved bytes.
released_layout() {
    cat >layout.c <<'END'
#include <papi_rdpmc.h>
#define AT(member, offset) _Static_assert(offsetof(papi_rdpmc_result_t, member) == offset, #member);
AT(count, 0) AT(steady, 8) AT(count_interval, 16) AT(steady_interval, 32) AT(samples, 48) AT(discarded, 52) AT(locked, 56)
int main(void) { return sizeof(papi_rdpmc_result_t) != 64 + 64; }
END
    build cc layout layout.c
    on component ./layout
}

cases() {
    "$@" "the example's six counts are those of its machine code" example "$BUILD/tests/fastpath/example"
    "$@" "256 flushed lines miss in the first run, and none in the second" passes flushed
    "$@" "a sort's first run has the loads of unsorted data" passes sorted
    "$@" "a task that is slow on some calls has its mean and its maximum" passes periodic
    "$@" "70 events and presets take passes" passes many-events
    "$@" "threads measure at once, and start PAPI" passes threads
}
cases check
for fault in preempt overflow preempt,overflow watchdog; do
    cases check_with $fault
done
check_with deschedule "counters that were lost are taken again" passes many-events
check_with deschedule "a task that always loses them is an error" passes always-lost
check_with preempt "a long window changes to the locked read, and stays exact" passes preempted
check "so does one that sleeps" passes long-window
check "a short one does not" passes short-window
check "a task's own data is not evicted between windows" passes own-data
check "a task's helper threads are an error, and the program's other threads are not" passes helpers
check "bad input is named" passes bad-input
for library in component drop-in; do
    check "$library: the caller's event sets keep counting" passes beside-event-sets $library
done
check_with no-pmu "the cause is named" refuses 'no PMU'
check_with denied "the cause is named" refuses 'no permission'
check_with no-rdpmc "the cause is named" refuses 'rdpmc is turned off'
if [ -z "${ON_HARDWARE:-}" ]; then
    check "intervals have the ranks of the binomial distribution" passes intervals
    check "a preset may be a difference of events" passes difference
    check "the result's members are where the header of 1.0 has them" released_layout
    check "an event that the PMU refuses is named" passes refused-event
    for compiler in gcc clang; do
        check "$compiler: a caller built at -O0" caller $compiler -O0
        check "$compiler: the example, built as a user would" built_example $compiler
    done
    for compiler in g++ clang++; do
        check "$compiler: a caller in C++" caller $compiler -O0 -std=c++20 -x c++
    done
fi
finish
