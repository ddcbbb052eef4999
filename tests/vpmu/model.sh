#!/usr/bin/env bash
# What programs get from the model through exec, audit and count. Each answer follows from the code.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/kernels.bash
. "$SOURCE/tests/compare/kernels.bash"
needs_virtual_pmu

# with_papi NAME: builds NAME.c against our libpapi, which exec then offers it.
with_papi() {
    "${CC:-cc}" -O2 -g -I"$BUILD/home/include" "$1.c" "$BUILD/home/lib/libpapi.so" -Wl,-rpath,"$BUILD/home/lib" -o "$1"
}

run() {
    exits 0 "$COMPARE" exec --source virtual "$@"
}

cat >gemm.c <<'END'
enum { N = 32 };
void kernel(REAL (*restrict m)[N][N]) {
    for (int i = 0; i < N; i++) for (int k = 0; k < N; k++) for (int j = 0; j < N; j++)
        m[2][i][j] += m[0][i][k] * m[1][k][j];
}
END
cat >stencil.c <<'END'
enum { N = 34 };
void kernel(REAL (*restrict m)[N][N]) {
    for (int i = 1; i < N - 1; i++) for (int j = 1; j < N - 1; j++)
        m[1][i][j] = m[0][i][j] * (REAL)0.3 + (m[0][i - 1][j] + m[0][i + 1][j] + m[0][i][j - 1] + m[0][i][j + 1]);
}
END

# flops DOUBLES_PER_INSTRUCTION FLAGS: the product has 2 operations for each i, j and k, and the
# stencil 5 for each of its 32 by 32 points. An FMA counts twice among the instructions too.
flops() {
    local precision real=(DP double SP float)
    [[ $2 != *fma* ]] || grep -qw fma /proc/cpuinfo || skip "the host has no FMA"
    for precision in 0 2; do
        simulate count gemm.c stencil.c --cflags "-O3 -DREAL=${real[precision + 1]} $2" \
            --events "PAPI_${real[precision]}_OPS,PAPI_VEC_${real[precision]},PAPI_${real[2 - precision]}_OPS"
        counts '[.results[].count] == [2 * 32 * 32 * 32, 5 * 32 * 32 | ., . / $width, 0]' \
            --argjson width $(($1 > 1 && precision ? 2 * $1 : $1))
    done
}
check "scalar FLOPs are those of the arithmetic" flops 1 '-fno-tree-vectorize -fno-tree-slp-vectorize'
check "so are those with SSE" flops 2 -msse2
check "and those with AVX2 and FMA" flops 4 '-mavx2 -mfma -ffp-contract=fast'

likwid_flops() {
    needs likwid-perfctr
    needs_method likwid
    grep -q '^LIKWID.*perf_event' versions && skip "this LIKWID opens its cycles through perf_event"
    cat >axpy.c <<'END'
#include <likwid-marker.h>
static volatile double x[64], y[64];
int main(void) {
    LIKWID_MARKER_INIT;
    for (int call = 0; call < 50; call++) {
        LIKWID_MARKER_START("axpy");
        for (int i = 0; i < 64; i++) y[i] += 3 * x[i];
        LIKWID_MARKER_STOP("axpy");
    }
    LIKWID_MARKER_CLOSE;
}
END
    runs_or_skips 'likwid' "${CC:-cc}" -O2 -DLIKWID_PERFMON axpy.c -llikwid -o axpy
    exits 0 "$COMPARE" audit --output result.json -- likwid-perfctr -O -C N:0 -g FLOPS_DP -m ./axpy
    result 'any(.results[]; .event == "r01c7" and .total_true == 50 * 64 * 2)
        and any(.notes[]; test("cycles.*mean nothing"))'
    run -- likwid-perfctr -O -C N:0 -g FLOPS_DP -m ./axpy
    # LIKWID does some arithmetic of its own between its readings.
    grep "^FP_ARITH_INST_RETIRED_SCALAR_DOUBLE,PMC1,$(jq '.results[] | select(.event == "r01c7").total_reported' result.json)\b" out
    grep '^CPU_CLK_UNHALTED_CORE,FIXC1,0\b' out
    [ "$(grep -c 'cycles read 0.*--nominal-cycles' err)" = 1 ]
    run --nominal-cycles -- likwid-perfctr -O -C N:0 -g FLOPS_DP -m ./axpy
    grep '^CPU_CLK_UNHALTED_CORE,FIXC1,[1-9]' out
    lacks cycles err
}
check "LIKWID's FLOPS_DP counts, and its cycles read 0 with one line" likwid_flops

presets() {
    cat >presets.c <<'END'
#include <papi.h>
#include <stdio.h>
int main(void) {
    int code = PAPI_PRESET_MASK;
    PAPI_event_info_t info;
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_enum_event(&code, PAPI_ENUM_FIRST);
    do {
        int set = PAPI_NULL;
        if (PAPI_get_event_info(code, &info) != PAPI_OK || !info.count) continue;
        PAPI_create_eventset(&set);
        printf("%s %s\n", info.symbol, PAPI_add_event(set, code) == PAPI_OK ? "added" : "refused");
        PAPI_cleanup_eventset(set);
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
}
END
    with_papi presets
    local option cause
    for option in --nominal-cycles --source=virtual; do
        run $option -- sh -c 'papi_avail -a'
        awk '/^PAPI_/ { print $1 }' out >listed
        run $option -- ./presets
        awk '$2 == "added" { print $1 }' out | diff - listed
    done
    [ "$(wc -l <listed)" -ge 43 ]
    for cause in 'cycles; .*--nominal-cycles' TLBs 'branch prediction' 'the pipeline' snoops write-backs; do
        [ "$(grep -c "does not simulate $cause" err)" = 1 ]
    done
    lacks 'every event' err
    awk '$2 == "refused" { print $1 }' out >refused
    exits 1 "$SANITIZED" count --source virtual --kernels empty --event-file refused --format json
    holds out 'all(.results[]; .reason | test("does not simulate (?!every)"))'
}
check "papi_avail lists the presets that can be added, and the others are refused with their cause" presets

cycles() {
    cat >ipc.c <<'END'
#include <papi.h>
#include <stdio.h>
int main(void) {
    float real, own, ipc;
    long long instructions;
    if (PAPI_ipc(&real, &own, &instructions, &ipc) != PAPI_OK) return puts("refused") < 0;
    for (volatile int i = 0; i < 100000; i++) continue;
    return PAPI_ipc(&real, &own, &instructions, &ipc) != PAPI_OK || printf("%.2f\n", ipc) < 0;
}
END
    with_papi ipc
    run -- ./ipc
    [[ $(<out) = refused && $(grep -c -- --nominal-cycles err) = 1 ]]
    run --nominal-cycles -- ./ipc
    [ "$(<out)" = 1.00 ]
    lacks . err
    exits 0 "$COMPARE" audit --output result.json -- ./ipc
    result '[.results[].status] == ["ok", "unavailable"] and any(.warnings[]; test("own figures of cycles mean nothing"))'
    exits 2 "$COMPARE" exec --source virtual --counter 0=CYCLES -- true
    grep -- --nominal-cycles err
}
check "cycles are refused under exec unless they are asked for, and an audit runs on" cycles

cat >walk.c <<'END'
#include <papi.h>
#include <stdlib.h>
static volatile char array[256 << 10] __attribute__((aligned(4096))), sweep[8 << 20];
static void touch(volatile char *data, size_t bytes, int writes) {
    for (size_t i = 0; i < bytes; i += 64) if (writes) data[i] = 0; else (void)data[i];
}
/* Its arguments stay in registers, so the window loads nothing from the stack. */
static __attribute__((noipa)) void window(int set, int copies) {
    long long count;
    touch(sweep, sizeof sweep, 1);
    PAPI_start(set);
    touch(array, sizeof array, 0);
    if (copies) { void *to = (void *)sweep, *from = (void *)array; size_t bytes = sizeof array;
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory"); }
    PAPI_stop(set, &count);
}
int main(int argc, char **argv) {
    int set = PAPI_NULL;
    const int copies = getenv("COPIES") != NULL;
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    touch(array, sizeof array, getenv("WRITTEN") != NULL);
    for (int i = 1; i < argc; i++) {
        if (PAPI_add_named_event(set, argv[i]) != PAPI_OK) return 1;
        window(set, copies);
        PAPI_cleanup_eventset(set);
    }
}
END

cache_presets() {
    with_papi walk
    WRITTEN=1 exits 0 "$COMPARE" audit --output result.json -- ./walk PAPI_L1_DCM PAPI_L2_DCM PAPI_L1_TCM PAPI_L1_ICM
    # The first event's run has fetched the loop's code.
    result 'all(.results[:3][].true; . == 4096) and .results[3].true == 0 and .warnings == []'
    exits 0 "$COMPARE" audit --output result.json -- ./walk PAPI_L1_DCM
    result '.results[0].true - 4096 / 64 | . == 0 or . == 1'
    COPIES=1 exits 0 "$COMPARE" audit --output result.json -- ./walk PAPI_LD_INS
    result 'any(.warnings[]; test("rep instructions make many of .* walk.c.*CPUs differ"))'
}
check "an array misses on each line once it is written, and before that on those of the zero page" cache_presets

large_code() {
    printf '.globl kernel\n.p2align 6\nkernel: .fill %d, 1, 0x90\nret\n' $(((64 << 10) - 1)) >nops.s
    simulate count nops.s --events PAPI_L1_ICM,PAPI_L2_ICH,PAPI_L2_ICM,PAPI_L1_DCM --size 1K
    # The window's own lines are evicted too: up to 6 from one reading to the next.
    counts '(.results[0].count - 1024 | . >= 0 and . <= 6) and [.results[1:][].count] == [.results[0].count, 0, 0]'
    simulate count nops.s --events PAPI_L1_ICM --l1i 128K,8
    counts '.results[0].count == 0 and .host.l1i.bytes == 131072'
}
check "code that is larger than the L1I misses on each line" large_code

repeats() {
    simulate count --asm 'mov ecx, 1000; rep stosb' --asm 'mov ecx, 1000; l: mov [rdi], al; loop l' --events STORES
    result '.warnings | length == 1 and (.[0] | test("^rep instructions make 9[0-9]% .*rep stosb.*CPUs differ"))'
    simulate run --asm 'mov ecx, 1000; rep stosb' --methods rdpmc --reps 1 --events STORES
    result '.warnings | length == 1 and (.[0] | test("CPUs differ"))'
}
check "a kernel whose accesses are those of rep is pointed out" repeats

# Linux's own description of a level, as [bytes, ways].
host_level() {
    local folder=/sys/devices/system/cpu/cpu$2/cache/index$1
    echo "[$(($(tr -d K <"$folder/size") * 1024)), $(<"$folder/ways_of_associativity")]"
}

host_caches() {
    local cpu geometry='[.host.l1d, .host.l1i, .host.l2 | [.bytes, .ways]]'
    unset PMC_COMPARE_CACHES
    [ -r /sys/devices/system/cpu/cpu0/cache/index2/ways_of_associativity ] || skip "Linux does not describe the caches"
    [ ! -d /sys/bus/event_source/devices/cpu_atom ] || skip "the cores have different caches"
    simulate run --methods rdpmc --kernels hot-loads --events L1D_LOAD_MISS --reps 1
    cpu=$(jq .host.pinned_cpu result.json)
    local host
    host="[$(host_level 0 "$cpu"), $(host_level 1 "$cpu"), $(host_level 2 "$cpu")]"
    result "$geometry == $host and .results[0].size == .host.l1d.bytes and .results[0].two_copies == 0"
    "$SANITIZED" report result.json >out
    says "L2 $(jq -r '.host.l2 | if .bytes % 1048576 == 0 then "\(.bytes / 1048576)M" else "\(.bytes / 1024)K" end' result.json)" out
    run -- getconf LEVEL2_CACHE_SIZE
    [ "$(<out)" = "$(jq .host.l2.bytes result.json)" ]
    with_papi walk
    exits 0 "$COMPARE" audit --output result.json -- ./walk PAPI_L1_DCM
    result "$geometry == $host"
    simulate count --kernels empty --events LOADS
    result "$geometry == [[32768, 8], [32768, 8], [262144, 8]]"
    simulate count --kernels empty --events LOADS --caches host --l2 1M,16
    result "$geometry == ${host}[:2] + [[1048576, 16]]"
    PMC_COMPARE_CACHES=mine exits 2 "$SANITIZED" --source virtual
    grep 'must be host or fixed' err
}
check "run, exec and audit take the host's caches, and count its fixed ones" host_caches

doctor_knows() {
    "$COMPARE" exec --source virtual --fault no-pmu -- "$COMPARE" doctor --methods rdpmc --format json >result.json || true
    result '[.results[] | select(.check == "PMU" or .check == "libpfm4").status] == ["problem", "ok"]'
}
check "doctor does not blame libpfm4 for a missing PMU" doctor_knows

finish
