#!/usr/bin/env bash
# Compiled programs with AVX-512, through exec, count and audit.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"
# shellcheck source=tests/vpmu/host.bash
. "$SOURCE/tests/vpmu/host.bash"

WIDE=(-O3 -g -march=skylake-avx512 -mprefer-vector-width=512)

cat >sines.c <<'END'
#include <immintrin.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
__m512d _ZGVeN8v_sin(__m512d), _ZGVeN8v_exp(__m512d), _ZGVeN8vv_pow(__m512d, __m512d);
static volatile int ticks;
static volatile __m512d noise;
static void tick(int number) { noise = _ZGVeN8v_exp(_mm512_set1_pd(number)); ticks++; }
static __m512d terms(int i) {
    const __m512d x = _mm512_set_pd(8, 7, 6, 5, 4, 3, 2, 1) + i / 1024.0;
    return _ZGVeN8v_sin(x) + _ZGVeN8vv_pow(x, x / 64);
}
int main(void) {
    static double sums[64][8];
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, 0);
    for (int round = 0; round < 1 || ticks < 50; round++) {
#pragma omp parallel for num_threads(4)
        for (int part = 0; part < 64; part++) {
            __m512d sum = {0};
            for (int i = 0; i < 200; i++) sum += terms(200 * part + i);
            if (round && _mm512_cmpneq_pd_mask(sum, _mm512_loadu_pd(sums[part]))) __builtin_trap();
            _mm512_storeu_pd(sums[part], sum);
        }
    }
    for (int i = 0; i < 64 * 8; i++) printf("%a\n", sums[i / 8][i % 8]);
}
END

# The first call of each function passes its argument through the dynamic linker. libmvec chooses
# its code by CPUID, so the native run is told to choose as on the virtual PMU.
libmvec() {
    needs_host_flag avx512bw
    needs gcc
    gcc "${WIDE[@]}" -fopenmp sines.c -Wl,-z,lazy -lmvec -lm -o sines
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512DQ,-AVX512ER,-AVX512F ./sines >native
    exits 0 env -u LD_BIND_NOW OMP_WAIT_POLICY=passive "$COMPARE" exec --source virtual -- ./sines
    [ "$(sort -u native | wc -l)" = 512 ]
    cmp native out
}
check "OpenMP, libmvec bound lazily and a timer signal give the native result" libmvec

cat >triad.c <<'END'
enum { N = 4096 };
void kernel(double (*restrict v)[N]) { for (int i = 0; i < N; i++) v[0][i] = v[1][i] + 3 * v[2][i]; }
END

# In each steady run the 96K push all else out of the L1D: the constant and the return address too.
counted() {
    needs_host_flag avx512bw
    simulate count triad.c --size 96K --cflags "${WIDE[*]} -ffp-contract=fast" \
        --events PAPI_DP_OPS,STORES,L1D_LOAD_MISS
    result '[.results[].steady] == [2 * 4096, 4096 / 8, 2 * 4096 / 8 + 2]'
}
check "count gives the FLOPs, stores and misses of a triad" counted

cat >walks.c <<'END'
#include <immintrin.h>
#include <papi.h>
#include <string.h>
enum { LINES = 2048 };
static _Alignas(64) double plain[LINES][8], masked[LINES][8], gathered[LINES][8];
volatile __m512d total;
int main(void) {
    const __m512i lines = _mm512_set_epi64(56, 48, 40, 32, 24, 16, 8, 0);
    volatile __mmask8 low = 0x0f;
    memset(gathered, 1, sizeof gathered), memset(masked, 1, sizeof masked), memset(plain, 1, sizeof plain);
    for (int i = 0; i < LINES; i++) _mm_clflush(plain[i]), _mm_clflush(masked[i]), _mm_clflush(gathered[i]);
    PAPI_hl_region_begin("walks");
    const __mmask8 half = low;
    for (int i = 0; i < LINES; i += 8) {
        __m512d a, b = {0}, c = {0};
        __asm__ volatile("vmovupd %1, %0" : "=v"(a) : "m"(*(__m512d_u *)&plain[i][4])); /* two lines */
        __asm__ volatile("vmovupd %1, %0%{%2%}" : "+v"(b) : "m"(*(__m512d_u *)&masked[i][4]), "Yk"(half)); /* one */
        __mmask8 lanes = half;
        __asm__ volatile("vgatherqpd (%2,%3,8), %0%{%1%}" : "+&v"(c), "+Yk"(lanes) : "r"(gathered[i]), "v"(lines) : "memory"); /* four */
        total = a + b + c;
    }
    PAPI_hl_region_end("walks");
}
END

audited() {
    needs_host_flag avx512bw
    has_dependency stock-papi || skip "no stock libpapi is installed"
    needs addr2line
    "${CC:-cc}" "${WIDE[@]}" walks.c -lpapi -o app
    PAPI_EVENTS=PAPI_L1_DCM audit -- ./app
    holds result.json 'def fills($list; $key; $value): [.[$list][] | select(.region == "walks" and .[$key] == $value) | .total_true];
        [fills("lines"; "line"; $first, $first + 1, $first + 3)] == [[512], [256], [1024]],
        [fills("data"; "name"; "plain", "masked", "gathered")] == [[512], [256], [1024]]' \
        --argjson first "$(grep -n 'two lines' walks.c | cut -d : -f 1)"
}
check "audit gives the misses of plain, masked and gathered loads to their lines and data" audited

# Each of the three instructions runs 256 times.
blamed() {
    needs_host_flag avx512bw
    has_dependency stock-papi || skip "no stock libpapi is installed"
    "${CC:-cc}" "${WIDE[@]}" -gdwarf-4 walks.c -lpapi -o app
    PAPI_EVENTS=PAPI_TOT_INS "$VPMU" --blame dump -- ./app
    awk -F '\t' -v first="$(grep -n 'two lines' walks.c | cut -d : -f 1)" '
        /^I / { own = $4 == "main" && $2 == 256; line = $6 - first } /^L / && own { lines[line]++ }
        END { print lines[0], lines[1], lines[3] }' dump | diff - <(echo 512 256 1024)
}
check "blame lists the lines that they touched" blamed

noted() {
    simulate count --asm nop --events INSTRUCTIONS
    result '[.notes[]? | select(test("has AVX-512.*takes its AVX2 path"))] | length == $notes' \
        --argjson notes "$(host_has avx512f && echo 1 || echo 0)"
}
check "a report says that libraries take their AVX2 path, if the host has AVX-512" noted

finish
