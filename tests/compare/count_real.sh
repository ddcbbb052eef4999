#!/usr/bin/env bash
# The command count on kernels as real programs have them.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/real_kernels.bash
. "$SOURCE/tests/compare/real_kernels.bash"

needs_virtual_pmu

counted() {
    exits "$1" "$SANITIZED" count "${@:2}" --source virtual --format json
    cp out result.json
}
real_kernel_checks

shown_and_not_dropped() {
    periodic k.s 8
    counted 0 k.s --events INSTRUCTIONS --fault preempt
    counts '.results[0] | .read == "locked" and .count == 2002 and (.mean - 127002 | fabs) < 20'
    counted 0 k.s --events INSTRUCTIONS,STORES
    "$SANITIZED" report result.json >out
    says 'The runs of k differ: INSTRUCTIONS has a mean of 127,002, and reaches 1,002,004.' out
    says 'mean max varies' out
    says '127,002 1,002,004 yes' out
    "$SANITIZED" report result.json --format csv | grep -F ',127002.25,1002004,true,'
    cp result.json slow.json
    periodic k.s 1000000
    counted 0 k.s --events INSTRUCTIONS,STORES
    "$SANITIZED" report result.json slow.json >out
    says 'INSTRUCTIONS (mean) is 127,002, not 2,002' out
}
check "slow calls show in every format and comparison, though only they are preempted" shown_and_not_dropped

runs_no_more_often() {
    cat >tally.c <<'END'
#include <fcntl.h>
#include <unistd.h>
void kernel(void) { int file = open("calls", O_WRONLY | O_APPEND | O_CREAT, 0600); if (write(file, ".", 1) != 1 || close(file)) _exit(1); }
END
    counted 0 tally.c --reps 7
    [ "$(wc -c <calls)" = $((3 + 3 * 7)) ]
}
check "four events take three runs per repetition, and three to warm up" runs_no_more_often

never_negative() {
    loads less.s 10
    printf '.globl kernel_empty\nkernel_empty: .rept 50; nop; .endr; ret\n' >>less.s
    counted 0 less.s --events 'INSTRUCTIONS,LOADS,INSTRUCTIONS / LOADS,STORES - LOADS'
    counts '[.results[].count] == [null, 10, null, -10] and all(.results[0, 2]; (.reason | test("below 0")) and .mean == null and .varies == null)'
    # Its return misses, where that of the empty call hits.
    counted 0 table.s --size 128K --events L1D_LOAD_HIT
    counts '.results[0] | [.count, .steady, .mean, .ci.count[]] == [0, 0, 0, 0, 0]'
}
check "a count is never negative, though a difference that the user writes may be" never_negative

built_in_answers() {
    local options=(--kernels 'empty,hot-loads,hot-stores,cold-loads,chase,conflict,one-hit,one-miss'
        --events 'INSTRUCTIONS,LOADS,L1D_LOAD_HIT,L1D_LOAD_MISS')
    simulate run --methods rdpmc --reps 1 "${options[@]}"
    mv result.json known.json
    counted 0 "${options[@]}"
    counts '[.results[] | [.count, .steady, .mean, .max, .varies]] == [$known[0].results[].expected | [., ., ., ., false]]' \
        --slurpfile known known.json
}
check "the built-in kernels get their known answers" built_in_answers

any_surroundings() {
    local length folder
    needs c++
    cat >spread.cpp <<'END'
#include <cassert>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>
static std::vector<char> early(3000), late;
static const volatile char table[1500] = {1};
static void walk(const volatile char *data, size_t bytes) { for (size_t i = 0; i < bytes; i += 64) (void)data[i]; }
void kernel_setup(void *, size_t) { late.resize(200 << 10); }
void kernel(void *buffer, size_t bytes)
{
    static unsigned calls;
    char text[1000];
    assert(bytes);
    snprintf(text, sizeof text, "%d %s", errno, std::string(getenv("UNSET") ? 1 : 900, 'x').c_str());
    walk((char *)buffer, bytes), walk(early.data(), early.size()), walk(table, sizeof table);
    walk(late.data(), ++calls % 4 ? 0 : late.size());
}
END
    local options=(--size 25K --events 'INSTRUCTIONS,L1D_LOAD_MISS,L1D_REPLACEMENT,L2_LOAD_MISS' --source virtual --format json)
    "$COMPARE" count spread.cpp "${options[@]}" --output base.json
    holds base.json '.results[1].count > 0'
    for length in 1 23 70 200; do
        folder=$PWD/$(printf "%0${length}d" 0)
        mkdir "$folder"
        cp -a spread.cpp "$BUILD/home" "$folder"
        TMPDIR=$folder PATH=$PATH:/$(printf "%0$((30 * length))d" 0) LD_LIBRARY_PATH=$(seq -s : -f "$folder/%g" "$length") \
            "$folder/home/pmc-compare" count "$folder/spread.cpp" "${options[@]}" --baseline base.json --fail-above 0% >result.json
        result 'def figures: [.results[] | [.count, .steady, .mean, .max]]; figures == ($base[0] | figures)' --slurpfile base base.json
        rm -r "$folder"
    done
}
check "the heap, the stack and libc's data stay in place, whatever the folders and the environment" any_surroundings

limits() {
    local events=(--size 1K --events 'LOADS,STORES,L1D_LOAD_HIT,cpu/event=0xc4,umask=0/' --baseline base.json --fail-above)
    loads k.s 100
    "$SANITIZED" count k.s --source virtual "${events[@]:0:4}" --output base.json
    loads k.s 110
    sed -i 's/^ret/mov %eax, (%rdi); mov %eax, (%rdi); ret/' k.s
    counted 3 k.s "${events[@]}" 10%
    counts '[.results[].gate] == ["passed", "grew", "passed", "passed"] and .options.fail_above == 10'
    counted 0 k.s "${events[@]}" '5%, stores = 2, LOADS=10 %,L1D_LOAD_HIT=-0%,cpu/event=0xc4,umask=0/=0'
    counts '[.results[].limit] == ["10%", "2", "-0%", "0"]'
    counted 3 k.s "${events[@]}" STORES=1,BRANCHES=0%
    counts '[.results[].gate] == [null, "grew", null, "passed"] and .options.fail_above == null'
    loads k.s 95
    counted 0 k.s "${events[@]}" 0%,L1D_LOAD_HIT=-5%
    counted 3 k.s "${events[@]}" 0%,L1D_LOAD_HIT=-4
    grep -F 'L1D_LOAD_HIT of k from 100 to 95 (-5%)' err
    counts '[.results[].gate] == ["passed", "passed", "fell", "passed"]'
    while IFS='|' read -r cause list; do
        counted 2 k.s "${events[@]}" "$list"
        grep -F -- "$cause" err
    done <<'END'
'LOAD=5%' names no event of this run; they are LOADS, STORES|LOAD=5%
LOADS has two limits|LOADS=1,loads=2
the default has two limits|1%,2%
'LOADS=' is not a percentage|LOADS=
'LOADS=1k' is not a percentage|LOADS=1k
large numbers without commas|LOADS=1,000
'' is not a percentage|
END
}
check "each event may have its own limit: relative, absolute, or one that it must not fall by" limits

# 29K fill a quarter of the sets. Two of the stack's eight places are among those.
unlucky_layout() {
    sed '/^1:/d' table.s >k.s
    counted 0 k.s --size 16K --events L1D_LOAD_MISS
    jq '.results[0].size = 29 * 1024' result.json >base.json
    counted 0 k.s --size 29K --events L1D_LOAD_MISS --baseline base.json --fail-above 0%
    counts '.results[0] | .count == 0 and .steady == 0 and .mean > 0 and .varies == false and .gate == "within noise"'
}
check "misses in one layout of the stack do not trip the gate by the mean" unlucky_layout

other_build() {
    printf '#!/bin/sh\ncase "$*" in *--version) cat "%s/version" ;; *) exec cc "$@" ;; esac\n' "$PWD" >wrapped
    chmod +x wrapped
    loads k.s 100
    echo 'mycc 1.0' >version
    CC=./wrapped counted 0 k.s --events LOADS --cflags -DA
    counts '.results[0] | .compiler == "./wrapped" and .compiler_version == "mycc 1.0"'
    cp result.json base.json
    CC=./wrapped counted 0 k.s --events LOADS --cflags -DA --baseline base.json --fail-above 0%
    result '.warnings == [] and (.finding | startswith("Passed"))'
    echo 'mycc 2.0' >version
    CC=./wrapped counted 0 k.s --events LOADS --cflags -DB --baseline base.json --fail-above 0%
    result '.finding | startswith($start)' \
        --arg start "The baseline was built with the version 'mycc 1.0', not 'mycc 2.0' and the flags '-DA', not '-DB'. Passed"
    counted 0 k.s --events LOADS --cflags -DA --baseline base.json
    "$SANITIZED" report result.json >out
    says "the compiler './wrapped', not '${CC:-cc}'" out
    says 'No count that could be compared differs from that of the baseline' out
    # As 1.0 saved it.
    jq 'del(.results[] | .mean, .max, .varies, .compiler, .compiler_version, .ci.mean)' base.json >old.json
    counted 0 k.s --events LOADS --cflags -DA --baseline old.json --fail-above 0%
    grep 'The baseline has no mean' err
}
check "a baseline of another compiler, version or flags is named first" other_build

largest_change() {
    cp table.s before.s
    sed 's/^    ret/.rept 1000; mov %eax, (%rsp, %rdx, 1); .endr; ret/; s/add %rdi, %rsi/&; mov $-8, %rdx/' table.s >after.s
    counted 0 before.s after.s --size 64K --events L1D_LOAD_MISS,INSTRUCTIONS,STORES
    "$SANITIZED" report result.json >out
    says 'One run of after counts STORES 1,000, against 0 for before.' out
}
check "the headline names the largest change" largest_change

several_files() {
    needs c++ ar
    mkdir -p include 'my libs'
    echo '#define TIMES 7' >include/times.h
    cat >main.c <<'END'
#include <times.h>
void from_c(volatile int *), from_cpp(volatile int *), from_archive(volatile int *), from_shared(volatile int *);
void kernel(volatile int *cell) { from_c(cell), from_cpp(cell), from_archive(cell), from_shared(cell); for (int class = TIMES; class; class--) *cell = 0; }
END
    part() { echo "void from_$1(volatile int *cell) { for (int i = $2; i; i--) *cell = 0; }"; }
    part c 10 >old.c
    part c 20 >new.c
    echo "#include <string>
extern \"C\" { $(part cpp 100) } std::string needs_the_runtime(int n) { return std::to_string(n); }" >part.cpp
    part archive 1000 | cc -O2 -fPIC -xc -c -o archive.o -
    ar rc libarchive.a archive.o
    part shared 10000 | cc -O2 -fPIC -shared -xc -o 'my libs/libshared.so' -
    counted 0 main.c,old.c,part.cpp,libarchive.a main.c,new.c,part.cpp,libarchive.a --events STORES \
        --cflags "-I include -L 'my libs' -lshared -std=c++17"
    # Each of the four calls stores its return address, and the kernel may save registers.
    counts '.results[1].count - .results[0].count == 10 and (.results[0].count - 11117 - 4 | . >= 0 and . <= 3)
        and (.results[0].compiler | test(", "))'
    counted 0 'main.c,old.c,part.cpp,archive.o,my libs/libshared.so' --events STORES --cflags -Iinclude
    counts '.results[0] | .kernel == "main" and .count >= 11121'
    counted 2 main.c,missing.c
    grep 'missing.c: No such file' err
    cp old.c kept.c
    exits 2 "$SANITIZED" count main.c,old.c --format json --output old.c
    cmp old.c kept.c
}
check "a kernel of several files and languages, with include paths and libraries" several_files

finish
