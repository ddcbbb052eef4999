#!/usr/bin/env bash
# Users' own kernels and events.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

needs_virtual_pmu

example_kernel() {
    needs cc
    simulate run --methods "$methods" --kernel-file "$SOURCE/examples/kernel_columns.c" --size 4K --events LOADS,STORES
    # A load for each byte, and the return; the call stores the return address.
    result 'all_ok and all(.results[]; .kernel == "kernel_columns" and .expected == null and .reference_kind == "rdpmc")'
    result 'all(rows(".*"; ".*"; "LOADS")[]; .two_copies == 4096 + 1)'
    result 'all(rows(".*"; ".*"; "STORES")[]; .two_copies == 1)'
    result 'all(rows("rdpmc|papi-inline"; ".*"; ".*")[]; .m0 == 0)'
}
check "the example kernel gets its loads back through every method" example_kernel

cflags_and_library() {
    needs cc
    mkdir 'my dir'
    echo '#define COUNT (BASE + 3)' >'my dir/count.h'
    printf '#include <stddef.h>\n#include "count.h"\nvoid kernel(void *b, size_t n) { (void)n;
        for (int i = 0; i < COUNT; i++) (void)((volatile char *)b)[i]; }\n' >'$(touch x); a.c'
    simulate run --methods rdpmc --events LOADS --kernel-file '$(touch x); a.c' --cflags "-DBASE=40 -I'my dir'"
    result '.results[0] | .kernel == "$(touch x); a" and .two_copies == 43 + 1'
    [ ! -e x ]
    cc -O2 -shared -fPIC -DBASE=7 -I'my dir' -o built.so '$(touch x); a.c'
    simulate run --methods rdpmc --events LOADS --kernel-file built.so
    result '.results[0] | .kernel == "built" and .two_copies == 10 + 1'
}
check "--cflags, a built library, and a file name that stays text" cflags_and_library

bad_kernels() {
    needs cc
    echo 'void kernel(void) { oops }' >syntax.c
    exits 2 "$SANITIZED" --source virtual --kernel-file syntax.c
    grep -q 'syntax.c:1.*error' err
    echo 'int other(void) { return 1; }' >other.c
    exits 2 "$SANITIZED" --source virtual --kernel-file other.c
    grep -q 'void kernel(void \*buffer' err
    exits 2 "$SANITIZED" --source virtual --kernel-file missing.c
    grep -q 'missing.c: No such file' err
}
check "a kernel that does not compile, load or exist exits 2 with the cause" bad_kernels

failing_kernel() {
    needs cc
    printf '#include <stdlib.h>\nvoid kernel(void *b, size_t n) { %s }\n' "$1" >bad.c
    exits 1 "$SANITIZED" --source virtual --kernel-file bad.c --methods rdpmc,papi --timeout 2 --format json
    holds out 'all(.results[]; .status == "unavailable" and (.reason | test($why)))' --arg why "$2"
}
check "a kernel that crashes is reported" failing_kernel '*(volatile int *)0 = 1;' 'kernel crashed with signal 11'
check "a kernel that never returns is reported" failing_kernel 'for (;;) {}' 'did not return within 2 s'
check "a kernel that exits is reported" failing_kernel 'exit(0);' 'exited with status 0'

late_failure() {
    needs cc
    # It survives the first trial, and fails only in the workers that have libpapi.
    printf '#include <stdlib.h>\nextern int PAPI_read(int, long long *) __attribute__((weak));
        void kernel(void *b, size_t n) { if (PAPI_read) { %s } }\n' "$1" >late.c
    simulate run --kernel-file late.c --kernels hot-loads --methods papi,papi-hl,rdpmc --events LOADS --timeout 5
    result 'all(rows("papi|papi-hl"; "late"; ".*")[]; unavailable and (.reason | test($why)))' --arg why "$2"
    result 'all((rows(".*"; "hot-loads"; ".*") + rows("rdpmc"; ".*"; ".*"))[]; ok)'
}
check "a worker that crashes costs its own rows only" late_failure 'abort();' 'signal 6'
check "a worker that hangs costs its own rows only" late_failure 'for (;;) {}' 'did not return'

spellings() {
    simulate run --methods "$methods" --kernels cold-loads --size 1K --reps 1 \
        --events 'cpu/event=0xd0,umask=0x81/u,L1-dcache-loads,MEM_UOPS_RETIRED.ALL_LOADS,MEM_INST_RETIRED:ALL_LOADS,PAPI_LD_INS,0x4181D0,LOADS + STORES'
    result 'all_ok and all(.results[]; .expected == 16 and (.two_copies - 16 | fabs) <= (if .method == "likwid" then 8 else 0 end))'
    result '.results[0].event == "cpu/event=0xd0,umask=0x81/u"'
}
check "every spelling of one event gives its count through every method" spellings

event_file() {
    simulate run --methods rdpmc --kernels cold-loads --event-file "$SOURCE/examples/events.txt"
    result '[.results[] | [.event, .two_copies]] == [["all loads", 256], ["L1 hits", 0], ["L1 misses", 256],
        ["L1D_REPLACEMENT", 256], ["loads that did not hit", 256]]'
    jq .results result.json >plain.json
    sed 's/$/\r/' "$SOURCE/examples/events.txt" | iconv -t UTF-16 >windows.txt
    simulate run --methods rdpmc --kernels cold-loads --event-file windows.txt
    jq .results result.json | cmp - plain.json
    printf 'LOADS\nD1.GG x\n' >bad.txt
    exits 2 "$SANITIZED" --source virtual --event-file bad.txt
    grep -q "bad.txt: line 2: .*'GG'" err
}
check "an event file labels its rows, in UTF-16 too, and a bad line is named" event_file

lacking_events() {
    simulate run --methods rdpmc,papi --kernels hot-loads --events CYCLES,r01c5,LOADS:k,LOADS,'LOADS - r01c5'
    result 'all(rows(".*"; ".*"; "CYCLES|.*r01c5|LOADS:k")[]; unavailable)'
    result 'all(rows(".*"; ".*"; "LOADS")[]; .two_copies == 512)'
    echo kept >saved.json
    exits 1 "$SANITIZED" --source virtual --methods rdpmc --events CYCLES --output saved.json
    grep -q 'cycles' err
    [ "$(<saved.json)" = kept ]
}
check "an event that cannot be counted costs its own rows, and cycles are never reported" lacking_events

long_list() {
    seq -f 'r%04g' 1000 1199 >long.txt
    echo LOADS >>long.txt
    simulate run --methods rdpmc --kernels one-hit --event-file long.txt
    result '(.results | length == 201) and .results[200].two_copies == 1'
    seq -f 'LOADS name%g' 10001 >too-long.txt
    exits 2 "$SANITIZED" --source virtual --event-file too-long.txt
    grep -q 'line 10001: .*10000' err
}
check "a long list runs, and one past the limit is refused" long_list

finish
