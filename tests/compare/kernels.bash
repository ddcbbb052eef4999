# Users' kernels with known answers, written into the test's folder.
# shellcheck shell=bash source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

# One run misses on each line, and a second straight after it on none.
cat >flushed.c <<'END'
#include <emmintrin.h>
#include <stddef.h>
void kernel_prepare(void *buffer, size_t bytes) { for (size_t i = 0; i < bytes; i += 64) _mm_clflush((char *)buffer + i); }
void kernel(void *buffer, size_t bytes) { for (size_t i = 0; i < bytes; i += 64) (void)((volatile char *)buffer)[i]; }
END

# Of n numbers in reverse, an insertion sort loads number i and the i before it: (n - 1) (n + 2) / 2
# loads. Of sorted ones it loads number i and one more: 2 (n - 1).
cat >sort.c <<'END'
#include <stddef.h>
void kernel_prepare(void *buffer, size_t bytes) { for (size_t i = 0; i < bytes / 4; i++) ((int *)buffer)[i] = (int)(bytes - i); }
void kernel(void *buffer, size_t bytes)
{
    volatile int *a = buffer;
    for (size_t i = 1; i < bytes / 4; i++) {
        size_t j = i;
        int value = a[i], before;
        for (; j && (before = a[j - 1]) > value; j--)
            a[j] = before;
        a[j] = value;
    }
}
END
export SORT_FIRST=$((255 * 258 / 2)) SORT_STEADY=$((2 * 255)) # at 1K

# loads FILE COUNT: a kernel of that many loads, and no other instruction.
loads() {
    printf '.globl kernel\nkernel:\n.rept %d\nmov (%%rdi), %%eax\n.endr\nret\n' "$2" >"$1"
}

# Two threads load 1,000 times each, and none is left afterwards.
cat >joined.c <<'END'
#include <pthread.h>
static void *work(void *buffer) { for (int i = 0; i < 1000; i++) (void)*(volatile char *)buffer; return 0; }
void kernel(void *buffer, size_t bytes) { pthread_t other; pthread_create(&other, 0, work, buffer); work(buffer); pthread_join(other, 0); }
END

cat >openmp.c <<'END'
#include <stddef.h>
void kernel(void *buffer, size_t bytes)
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 40000; i++)
        (void)*(volatile char *)buffer;
}
END

# says TEXT FILE: however its lines are wrapped and its columns spaced.
says() {
    tr -s ' \n' ' ' <"$2" | grep -qF -- "$1" || { echo "missing: $1" && cat "$2" && false; }
}

# counts JQ_EXPRESSION: of result.json, in which of(KERNEL; EVENT) is a row of count.
counts() {
    # shellcheck disable=SC2016 # jq's variables
    result 'def of($kernel; $event): [.results[] | select(.kernel == $kernel and .event == $event)]
        | if length == 1 then .[0] else error("\(length) rows for \($kernel), \($event)") end; '"$1" "${@:2}"
}
