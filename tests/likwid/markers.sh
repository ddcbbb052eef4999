#!/usr/bin/env bash
# Drop-in mode for LIKWID's markers, with each LIKWID that there is.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
# shellcheck source=tests/likwid/markers.bash
. "$SOURCE/tests/likwid/markers.bash"

needs_virtual_pmu

in_a_job_script() {
    needs "$perfctr"
    # shellcheck disable=SC2016 # for the inner shell
    exits 0 "$COMPARE" exec "${with_pmu[@]}" --stock -- bash -c 'eval "$("$COMPARE" env --drop-in)" && "$@"' - \
        "$perfctr" -O -C "$cpus" -g "${groups[0]}" -g "${groups[1]}" -m "$programs/app"
    known_answers
}

# A round has one branch, or two as some compilers build it.
fortran() {
    needs gfortran
    gfortran -O2 -I/usr/include -o fortran "$SOURCE/tests/likwid/app.F90" "${with_likwid[@]}" 2>messages ||
        { cat messages; grep -qE "likwid.mod|undefined.*likwid_markerinit_" messages; skip "this LIKWID has no interface for this gfortran"; }
    exits 0 marked --drop-in -- ./fortran
    says
    read -r calls count <out
    [[ $calls = 3 && $count -ge 300000 && $((count % 300000)) -le 200 ]]
    [ "$(rows_of_results | cut -d '|' -f 1,3)" = 'kept-0|3' ]
}

many_regions() {
    passes many
    rows_of_results | awk -F '|' '$1 != "region " NR - 1 "-0" || $3 != (NR - 1) % 3 + 1 { exit 1 } END { exit NR != 3000 }'
}

no_file_without_close() {
    passes does_not_close
    [ ! -e results ]
}

unwritable() {
    LIKWID_FILEPATH=/dev/full passes one_region "cannot write LIKWID's results to /dev/full: No space left"
}

unmeasured_cpu() {
    LIKWID_THREADS=$second_cpu exits 0 marked --drop-in -- taskset -c "$first_cpu" env OMP_NUM_THREADS=1 "$programs/app"
    says
    [ "$(head -n 1 results)" = '1 0 2' ]
}

dropped_event() {
    LIKWID_EVENTS=NO_SUCH_EVENT:PMC1,$branches:PMC0 passes one_region
    tail -n 1 results | grep -E ' nan 200[01].. '
}

# If the fault strikes as the markers start, they are left to LIKWID.
loses_counters() {
    local seed
    for seed in {1..8}; do
        marked --drop-in --fault deschedule --seed "$seed" -- "$programs/cases" loses_counters 2>err && break
        grep 'left to LIKWID: .*too few counters are free' err
    done
    lacks 'left to LIKWID' err
    grep "region 'long' has no counts on CPU $first_cpu: its thread was without counters" err
}

under_faults() {
    exits 0 marked --drop-in --fault preempt,overflow -- "$programs/cases" deep
    says
}

# Its numbers have a decimal point.
written_by_likwid() {
    grep -E "^0 0 $first_cpu 1 [^ ]+ [0-9]+ 2\.0[0-9]+e\+05 " results
}

# left_to_likwid PATTERN PROGRAM [OPTION...]
left_to_likwid() {
    exits 0 marked --drop-in "${@:3}" -- "$2" one_region
    says "the markers are left to LIKWID: .*$1"
    written_by_likwid
}

other_counters() {
    LIKWID_EVENTS="${groups[0]}|${groups[0]},TEMP_CORE:TMP0" left_to_likwid "group 2 uses TMP0" "$programs/cases"
}

own_perfmon_calls() {
    echo 'double perfmon_getResult(int, int, int); double result(void) { return perfmon_getResult(0, 0, 0); }' >result.c
    cc -O2 -D_GNU_SOURCE -pthread -I"$SOURCE" -o both "$SOURCE/tests/likwid/cases.c" result.c "${with_likwid[@]}" -lm
    left_to_likwid 'both also calls perfmon_getResult' ./both
}

unknown_version() {
    local library
    library=$(ldd "$programs/cases" | awk '$1 ~ /^liblikwid/ { print $3 }')
    sed 's/liblikwid\.so\.5\.[0-9]/liblikwid.so.5.6/' "$library" >liblikwid.so.5.6
    sed 's/liblikwid\.so\.5\.[0-9]/liblikwid.so.5.6/' "$programs/cases" >newer
    chmod +x newer
    LD_LIBRARY_PATH=$PWD left_to_likwid 'LIKWID 5.0 to 5.5, and this is liblikwid.so.5.6' ./newer
}

turned_off() {
    exits 0 marked --drop-in -- env PAPI_RDPMC_DROP_IN=0 "$programs/cases" one_region
    says
    written_by_likwid
}

without_perfctr() {
    exits 0 "$COMPARE" exec "${with_pmu[@]}" --drop-in -- "$programs/app"
    says
    grep 'Running without Marker API' err
}

# As Python's ctypes would. With an argument it loads that LIKWID; without, it looks whether it has one.
by_dlopen() {
    cat >loader.c <<'END'
#include <dlfcn.h>
#include <stddef.h>
#define CALL(name, ...) ((int (*)(const char *))dlsym(likwid, "likwid_marker" #name))(__VA_ARGS__)
int main(int argc, char **argv)
{
    void *likwid = argc > 1 ? dlopen(argv[1], RTLD_LAZY) : RTLD_DEFAULT;
    if (argc == 1)
        return dlsym(likwid, "likwid_markerInit") != NULL;
    CALL(Init, NULL), CALL(StartRegion, "r"), CALL(StopRegion, "r"), CALL(Close, NULL);
}
END
    cc -D_GNU_SOURCE -o loader loader.c -ldl
    exits 0 marked --drop-in -- ./loader
    exits 0 marked --drop-in -- taskset -c "$first_cpu" ./loader "$(ldd "$programs/cases" | awk '$1 ~ /^liblikwid/ { print $3 }')"
    says
    grep -E "^0 0 $first_cpu 1 [0-9]+e-9 " results
}

for prefix in "${prefixes[@]}"; do
    use "$prefix"
    check "$label: the programs build" build_programs
    check "$label: likwid-perfctr prints the known answers of an OpenMP program" through_perfctr
    check "$label: a random sequence of calls gives what LIKWID gives" same_sequence $((${#prefix} % 7)) 400
    check "$label: Fortran" fortran
    [ -n "$uses_perf_event" ] || check "$label: likwid-perfctr in direct mode" through_perfctr -M 0
    [[ -z $prefix || -n $uses_perf_event ]] || continue # the rest is the front's own, in each mode
    check "$label: regions nest deeply, and overlap" passes deep
    check "$label: 3,000 regions stay apart" many_regions
    check "$label: threads come and go" passes threads_end
    check "$label: a call whose thread moved is left out" passes moves "stop of region 'r' is left out.*another CPU"
    check "$label: so is one with a switch of groups" passes switches_within "stop of region 'r' is left out.*group" 'left out of group 1'
    check "$label: a forked child counts" passes forks
    check "$label: an event that LIKWID drops has no count" dropped_event
    check "$label: a counter outside the core is left to LIKWID" other_counters
    check "$label: so is a system without rdpmc" left_to_likwid 'rdpmc is turned off' "$programs/cases" --fault no-rdpmc
    if [ -n "$uses_perf_event" ]; then
        check "$label: a region that a helper shares has no counts" passes helper "'helped' has no counts.*other threads"
        check "$label: nor has one that lost its counters" loses_counters
        check "$label: preemption and overflow change no count" under_faults
    else
        check "$label: a helper on the region's CPU is counted" passes helper
        check "$label: counters wrap, also many times in a region" passes wraps
    fi
done
use ''
check "a job script after env --drop-in" in_a_job_script
check "names of any length" passes long_names
check "times are right" passes times
check "a program that does not close leaves no file" no_file_without_close
check "a file that cannot be written is named" unwritable
check "a CPU that LIKWID does not measure has no regions" unmeasured_cpu
check "the markers start again after a close" passes starts_again "'open' is left out" "stop of region 'open'"
check "a program with perfmon calls of its own is left to LIKWID" own_perfmon_calls
check "so is a version whose file we do not know" unknown_version
check "PAPI_RDPMC_DROP_IN=0 turns it off" turned_off
check "without likwid-perfctr the markers do nothing" without_perfctr
check "a LIKWID that dlopen loads is served, and none is found where there is none" by_dlopen
finish
