#!/usr/bin/env bash
# Kernel files as people write them.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/kernels.bash
. "$SOURCE/tests/compare/kernels.bash"

needs_virtual_pmu

first_run_is_the_reference() {
    simulate run --kernel-file flushed.c --size 16K --methods rdpmc,papi-inline,papi,perf-read --events LOADS,L1D_LOAD_MISS
    # Half of the L1D is free, so no method evicts a line of the array.
    result 'all(rows(".*"; ".*"; "L1D_LOAD_MISS")[]; .reference == 256 and .steady == 0 and .first_run_differs
        and .error_empty == 0 and .pollution == 0)'
    result 'all(rows(".*"; ".*"; "LOADS")[]; .reference == 256 + 1 and (.first_run_differs | not) and .error_two_copies == 0)'
    "$SANITIZED" report result.json | tr -s ' \n' ' ' >out
    grep -F 'is, by direct rdpmc, 256 in its first run. A plain read is off by 0.' out
    grep -F 'Two-copies does not apply to flushed: its first run differs from its second in L1D_LOAD_MISS (256, then 0).' out
    lacks 'use two-copies|two-copies leaves|-256' out

    simulate run --kernel-file sort.c --size 1K --methods papi --events LOADS
    result '.results[0] | .reference == (env.SORT_FIRST | tonumber) + 1 and .steady == (env.SORT_STEADY | tonumber) + 1
        and .pollution == 0 and .error_raw == .overhead'
    simulate sweep --kernel-file flushed.c --methods rdpmc --events L1D_LOAD_MISS --reps 1
    result 'all(.results[] | select(.size <= 16384); .reference == .size / 64 and .pollution == 0)'
    "$SANITIZED" report result.json | grep 'Two-copies does not apply'
}
check "the reference is the first run, and a second that differs is no pollution" first_run_is_the_reference

pollution_remains() {
    # A warm array that fills the L1D, and one more load in the first run only.
    cat >mixed.c <<'END'
#include <emmintrin.h>
#include <stddef.h>
static volatile char cold[64] __attribute__((aligned(64)));
void kernel_prepare(void *b, size_t n) { for (size_t i = 0; i < 2 * n; i += 64) (void)((volatile char *)b)[i % n]; _mm_clflush((void *)cold); }
void kernel(void *b, size_t n) { for (size_t i = 0; i < n; i += 64) (void)((volatile char *)b)[i]; (void)cold[0]; }
END
    simulate run --kernel-file mixed.c --size 28K --methods rdpmc,papi-hl --events L1D_LOAD_MISS
    result 'all(.results[]; .first_run_differs and .overhead + .pollution == .error_raw)
        and .results[0].pollution == 0 and .results[1].pollution > 8'
}
check "what an API evicts is still pollution there" pollution_remains

# counts_loads FILE LOADS [OPTION...]: in count, and with the return in run.
counts_loads() {
    simulate count "$1" --events LOADS "${@:3}"
    counts '.results[0].count == $loads and .warnings == []' --argjson loads "$2"
    simulate run --kernel-file "$1" --methods rdpmc,papi --events LOADS --reps 1 "${@:3}"
    result 'all(.results[]; .two_copies == $loads + 1)' --argjson loads "$2"
}

cpp() {
    needs c++
    cat >vector.cpp <<'END'
#include <vector>
static std::vector<int> numbers;
void kernel_setup(void *, std::size_t bytes) { numbers.resize(bytes / 64); }
void kernel(void *, std::size_t) { for (volatile int &number : numbers) { int copy = number; (void)copy; } }
END
    counts_loads vector.cpp $((2 + 64)) --size 4K # the vector's two ends, and its numbers
    sed 's/^void/extern "C" void/' vector.cpp >linked.cc
    counts_loads linked.cc $((2 + 64)) --size 4K
    sed 's/kernel_setup(void/kernel_setup(int/' vector.cpp >overloaded.cpp
    simulate count overloaded.cpp --events LOADS 2>err
    grep 'seems to have a kernel_setup, which is not run' err
}
check "C++, with or without extern \"C\"" cpp

fortran() {
    needs gfortran
    cat >plain.f90 <<'END'
subroutine kernel(a, bytes)
  integer(8) :: a(*)
  integer(8) :: bytes, i
  do i = 1, bytes / 8
    a(i) = a(i) + 1
  end do
end subroutine
END
    counts_loads plain.f90 $((1 + 128)) --size 1K --cflags -fno-tree-vectorize # its size comes by reference
    {
        echo 'module mine; contains'
        sed 's/(a, bytes)/& bind(C)/; s/integer(8) :: bytes, i/integer(8), value :: bytes; integer(8) :: i/' plain.f90
        echo 'end module'
    } >bound.F90
    counts_loads bound.F90 128 --size 1K --cflags -fno-tree-vectorize
    [ ! -e mine.mod ]
    FC=no-such-compiler exits 1 "$SANITIZED" count plain.f90 --source virtual
    grep 'plain.f90: cannot start no-such-compiler.*install gfortran, set FC' err
}
check "Fortran, plain or with bind(C); a missing compiler is named" fortran

assembly() {
    loads seven.s 7
    counts_loads seven.s 7
    sed 's/\.rept 7/.rept COUNT/' seven.s >defined.S
    counts_loads defined.S 9 --cflags -DCOUNT=9
    cp seven.s seven.asm
    exits 2 "$SANITIZED" count seven.asm --source virtual
    grep 'its extension names no language; use one of .c .*\.f90 .*\.so' err
}
check "assembly, and an extension of no language" assembly

snippets() {
    simulate count --events LOADS,STORES --asm 'mov rax, [r14]' --asm 'mov %rax, (%r14) # AT&T' \
        --asm 'mov ecx, 5; l: add rbx, [rdi]; dec ecx; jnz l; xor ebp, ebp; xor r12, r12; xor r13, r13; xor r14, r14; xor r15, r15'
    counts '[.results[].count] == [1, 0, 0, 1, 5, 0] and .results[0].kernel == "asm: mov rax, [r14]"'
    simulate run --asm 'nop' --methods rdpmc,papi --events INSTRUCTIONS,BRANCHES,LOADS,STORES
    # The call and return, six pushes and pops, and the move to R14.
    result '[rows("papi"; ".*"; ".*")[].two_copies] == [1 + 4 + 13, 2, 1 + 6, 1 + 6] and .options.asm == "nop"
        and any(.notes[]; test("17 instructions, 2 branches, 7 loads and 7 stores"))'
    exits 2 "$SANITIZED" count --source virtual --asm 'nonsense rax'
    grep 'no such instruction.*nonsense\|invalid instruction mnemonic' err
}
check "snippets in either syntax may overwrite any register" snippets

parameters_and_setup() {
    cat >reads.c <<'END'
#include <stdio.h>
#include <stdlib.h>
static int count, calls;
void kernel_setup(void *buffer, size_t bytes)
{
    FILE *file = fopen(getenv("INPUT"), "r");
    if (calls++ || !file || fscanf(file, "%d", &count) != 1)
        abort();
}
void kernel(void *buffer, size_t bytes) { for (int i = count; i; i--) (void)*(volatile char *)buffer; }
END
    mkdir -p place
    cd place
    echo 300 >'my input.dat'
    "$SANITIZED" --source virtual --kernel-file ../reads.c --param 'INPUT=my input.dat' --methods "$methods" \
        --events LOADS --reps 3 --format json >../result.json
    [ "$(ls -A)" = 'my input.dat' ]
    cd ..
    # The count, the loads and the return.
    result 'all_ok and all(.results[]; .reference == 1 + 300 + 1 and (.two_copies - .reference | fabs) <= (if .method == "likwid" then 8 else 0 end))'
    result '.options.params == ["INPUT=my input.dat"]'
    for case in 'N|not NAME=VALUE' 'PAPI_EVENTS=x|would also affect' 'LD_PRELOAD=x|would also affect' 'A=2|A is given twice'; do
        exits 2 "$SANITIZED" count reads.c --param A=1 --param "${case%|*}"
        grep "${case#*|}" err
    done
}
check "every method runs the set-up once, with its parameters, in the user's folder, and leaves nothing there" parameters_and_setup

libraries() {
    printf '#include <math.h>\nvoid kernel(double *b) { b[0] = sin(b[1] + 1); }\n' >sine.c
    cc -O2 -shared -fPIC -o unlinked.so sine.c
    for file in sine.c unlinked.so; do
        simulate run --kernel-file $file --methods "$methods" --events STORES --reps 1
        result 'all_ok and all(.results[]; .two_copies >= 3)' # two return addresses, and the sine
    done
    echo 'int PAPI_num_components(void); void kernel(void) { PAPI_num_components(); }' >borrows.c
    exits 2 "$SANITIZED" --source virtual --kernel-file borrows.c --methods papi
    grep 'undefined.*PAPI_num_components' err
    # libc has a variable of this name too.
    echo 'int opterr = 5; void kernel(volatile char *b) { for (int i = opterr; i; i--) b[0] = 0; }' >shadows.c
    simulate count shadows.c --events STORES
    counts '.results[0].count == 5'
}
check "sin() works in every method, and a missing function in none, with the linker's message" libraries

messages() {
    printf '#include <stdio.h>\n#include <stdlib.h>\nvoid kernel(void) {
        fprintf(stderr, "first line\\ncannot open input: %%05000d\\n", 0); exit(4); }\n' >long.c
    exits 1 "$SANITIZED" count long.c --source virtual --format json
    holds out '.results[0].reason | test("exited with status 4: cannot open input: 0+\\.\\.\\.$")'
    grep -x 'first line' err
    echo 'void kernel(volatile char *b) { for (int i = 0; i < 96 << 10; i++) b[i] = 1; }' >large.c
    exits 1 "$SANITIZED" count large.c --source virtual
    grep 'signal 11.*a buffer of more than 32K, give --size' err
}
check "a kernel's message keeps its start, and one that overruns its buffer is told of --size" messages

refused_for() {
    exits 1 "$SANITIZED" --source virtual --methods rdpmc,perf-read --format json --kernel-file "${@:2}"
    holds out 'all(.results[]; .status == "unavailable" and .reference == null and (.reason | test($why)))' --arg why "$1"
}

threads() {
    loads alone.s 1
    refused_for 'several threads' joined.c --cflags -pthread
    sed 's/pthread_join(other, 0);//' joined.c >left.c
    refused_for 'several threads' left.c --cflags -pthread
    printf '#include <stdlib.h>\nvoid kernel(void) { if (system("true")) abort(); }\n' >child.c
    refused_for 'other processes' child.c
    sed 's/void kernel(/void kernel_prepare(/; $a void kernel(volatile char *b) { (void)*b; }' joined.c >prepares.c
    simulate count prepares.c joined.c --cflags -pthread --events LOADS
    counts '[.results[].count] == [1, null]'
    sed 's/pthread_t other;/if (bytes <= 32768) return; &/' joined.c >large.c
    simulate sweep --kernel-file large.c --cflags -pthread --methods rdpmc --events LOADS --reps 1
    result 'all(.results[]; ok == (.size <= 32768))'
}
check "a kernel that starts threads or processes is detected; one that only prepares with them is counted" threads

openmp() {
    runs_or_skips 'omp' cc -fopenmp -shared -fPIC -o openmp.so openmp.c
    refused_for 'several threads' openmp.c --cflags -fopenmp
    simulate count openmp.c --cflags -fopenmp --param OMP_THREAD_LIMIT=1 --events LOADS
    counts '.results[0].count | . >= 40000 and . < 41000'
}
check "OpenMP's threads are detected, and the remedy counts all of the work" openmp

built_in_name() {
    loads stream.s 5
    simulate run --kernel-file stream.s --kernels stream --size 64 --methods rdpmc --events LOADS,LOADS
    result '[.results[] | [.kernel, .two_copies]] == [["stream", 8], ["stream.s", 5 + 1]]'
    printf 'D1.08 misses\n51.01 misses\n' >twice.txt
    exits 2 "$SANITIZED" --source virtual --event-file twice.txt
    grep "line 2: two different events have the label 'misses'" err
}
check "a file named as a built-in kernel keeps its extension, and one label for two events is refused" built_in_name

finish
