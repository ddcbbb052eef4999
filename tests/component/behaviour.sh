#!/usr/bin/env bash
# The component's behaviour through PAPI, on the virtual PMU.
# shellcheck source-path=SCRIPTDIR source=component.bash
. "$SOURCE/tests/component/component.bash"
needs_virtual_pmu

fence_from_environment() {
    scenario default-fence >out
    grep -qx lfence out
    for fence in none mfence cpuid; do
        with PAPI_RDPMC_FENCE=$fence scenario default-fence >out
        grep -qx $fence out
        lacks lfence out
    done
}

bad_environment() {
    with PAPI_RDPMC_FENCE=sfence scenario disabled >out
    grep "PAPI_RDPMC_FENCE is 'sfence'; use none" out
    with PAPI_RDPMC_FALLBACK=0 scenario disabled >out
    grep "PAPI_RDPMC_FALLBACK is '0'" out
}

openmp() {
    runs_or_skips 'omp\.h.*(No such file|not found)|cannot find -lg?omp' \
        cc -fopenmp -include omp.h -x c - <<<'int main(void) {}'
    build cc openmp -Wall -Wextra -Werror -fopenmp "$SOURCE/tests/component/openmp.c"
    OMP_WAIT_POLICY=passive "$VPMU" -- ./openmp >out
    holds out 'length == 3 and all(.counted >= .made and .counted < .made + 1000)' --slurp
}

# Leaves in the files idle and busy how many instructions ran in other libraries' functions, malloc
# and the system call wrappers among them. __tls_get_addr finds the thread's error text.
trace_libraries() {
    for run in idle busy; do
        rm -f blame
        "$VPMU" --fault "$1" --blame blame -- "$SCENARIO" $run
        awk -F '\t' '/^I / && $3 !~ /\/(libpapi[^\/]*|scenario)$/ && $4 != "__tls_get_addr" {
            sum[$3 " " $4] += $2 } END { for (name in sum) print name, sum[name] }' blame | sort >$run
    done
    grep ioctl idle
}

quiet() {
    needs objdump
    # That function stands in for libc's syscall only until the library's constructor has run.
    objdump -d "$BUILD/home/lib/libpapi.so" | sed '/<call_kernel>:/,/^$/d' >code
    lacks $'\t(syscall|sysenter|int +.0x80)' code
    trace_libraries preempt,overflow
    diff idle busy
}

fallback_is_not_quiet() {
    with PAPI_RDPMC_FALLBACK=read trace_libraries no-rdpmc
    exits 1 diff idle busy
}

likwid_programs_a_counter() {
    needs likwid-perfctr
    cpu=$(taskset -pc $$ | grep -oE ': [0-9]+' | tr -d ': ')
    printf '#!%s\n%q bare-loads && touch counted\n' "$BASH" "$SCENARIO" >program
    chmod +x program
    "$VPMU" -- likwid-perfctr -M 0 -C "$cpu" -g MEM_UOPS_RETIRED_LOADS_ALL:PMC0 ./program
    [ -f counted ]
}

check "start, read, reset, accum and stop count a known loop" scenario counts
check "every spelling counts the same event" scenario spellings
check "codes and aliases work when libpfm4 has no tables" \
    with LIBPFM_FORCE_PMU=no-such-cpu scenario codes-alone
check "events keep their counts when others are removed and added" scenario remove-and-add
check "a refused event leaves its set as it was" scenario failed-add
check "presets count, derived ones too, and share counters" scenario presets
check "each preset has the encoding that stock PAPI gives it" scenario preset-encodings
check "several sets take turns" scenario several-sets
check "no descriptor or mapping leaks" scenario nothing-leaks
check "binding again and again takes no more pages" scenario rebinding
check "PAPI starts again after shutdown" scenario init-after-shutdown
check "PAPI's domains and the modifiers reach the kernel" scenario domains
check "each fence counts, and takes effect" scenario fences
check "PAPI_RDPMC_FENCE chooses the fence" fence_from_environment
check "a bad variable disables the component and says why" bad_environment
check "attach, inherit, system-wide, sampling and top-down are refused" scenario refusals
check "multiplexing and overflow are refused, and not advertised" scenario no-imitations
check "a software event counts once the fall-back is asked for" \
    with PAPI_RDPMC_FALLBACK=read scenario software-event-by-read
check "an inline reader follows its set, or says that it is stale" scenario reader-follows-its-set
check "a window can be closed twice" scenario closed-twice
check "binding refuses what it cannot read" scenario bind-refusals
check "pthreads count their own work" scenario threads
check "OpenMP threads count their own work" openmp
check "only its thread reads a running set; any thread starts a stopped one" scenario other-thread
check "a thread whose stack lies inside the owner's is not taken for it" scenario borrowed-stack
check "a thread's own destructor can still stop its set" scenario stop-at-thread-exit
check "the set of an exited thread is an error, and can be taken over" scenario exited-thread
check "a forked child gets an error, recovers, and leaves its parent alone" scenario forks
check "a thread must keep to one kind of core" scenario two-kinds-of-core
check "read, reset and accum make no system call and allocate nothing, even when preempted" quiet
check "the same trace sees the fall-back's system calls" fallback_is_not_quiet
check "bare counters read what the msr device programmed" scenario bare-counts
check "bare counters read what LIKWID programmed" likwid_programs_a_counter
check "a bare counter that is off is refused, and one of a rare event is not" scenario bare-idle
check "bare counters need a pinned thread and an index that exists" scenario bare-refusals
finish
