#!/usr/bin/env bash
# The component without the fast path, in a libpapi that PAPI's own Makefile built.
# shellcheck source-path=SCRIPTDIR source=component.bash
. "$SOURCE/tests/component/component.bash"
needs_virtual_pmu
export LD_LIBRARY_PATH=$BUILD/home/plain

is_alone() {
    needs nm
    ldd "$SCENARIO" | grep -F "$LD_LIBRARY_PATH/libpapi"
    nm "$LD_LIBRARY_PATH/libpapi.so" >symbols
    grep -q _rdpmc_vector symbols
    lacks hot_table symbols
}

own_test() {
    "$VPMU" --nominal-cycles -- "$BUILD/tests/component/$1" | tee out
    grep -q PASSED out
}

# The compiler stands in for one that targets another architecture.
other_architecture() {
    exits 2 make -f "$SOURCE/papi_component/Rules.rdpmc" CC=cc CFLAGS=-U__x86_64__
    grep 'needs Linux on x86-64' err
    exits 1 cc -fsyntax-only -U__x86_64__ -I"$BUILD/home/include" "$SOURCE/papi_component/papi_rdpmc.h"
    grep 'needs Linux on x86-64' err
}

check "these checks run without the fast path" is_alone
check "another architecture is refused by name" other_architecture
for test in rdpmc_basic rdpmc_events rdpmc_inline; do
    check "the component's $test" own_test $test
done
for name in counts presets remove-and-add failed-add several-sets reader-follows-its-set rebinding nothing-leaks \
    init-after-shutdown domains fences refusals threads other-thread borrowed-stack stop-at-thread-exit \
    exited-thread forks bare-counts; do
    check "scenario $name" scenario $name
done
check "scenario papi-reads, under every fault that lets it run" scenario papi-reads deschedule,preempt,overflow
finish
