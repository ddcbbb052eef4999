#!/usr/bin/env bash
# Each kind of advice is given for its cause, and following it makes the error go. programs.sh does
# that for drop-in mode and the inline reader.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

# advises ADVICE: first of all.
advises() {
    holds result.json '.advice[0] as $first | $first.advice == $advice, (.finding | contains($first.text))' --arg advice "$1"
}

removed_event() {
    local region
    needs addr2line
    region=$(between after-removal last-stop mistakes.c)
    audit -- "$MISTAKES" removed_event
    [ "$(tail -n 1 out)" -lt 7000000 ] || skip "this PAPI counts right after PAPI_remove_event"
    row "$region" PAPI_TOT_INS '.reported == $told[1], (.true | just_over(7000000)), .cause == "removed-event"' --slurpfile told out
    finds "^The worst region is '$region': PAPI reports [0-9]+ PAPI_TOT_INS, where the truth is 7,000,00"
    advises new-set
    audit -- "$MISTAKES" removed_event cured
    row "$region" PAPI_TOT_INS '.advice == "nothing", .reported >= 7000000'
}
check "a count that PAPI's work cannot explain leads; a new set cures it" removed_event

multiplexed() {
    local region
    needs addr2line
    region=$(between before-phases after-phases mistakes.c)
    audit -- "$MISTAKES" multiplexed
    row "$region" PAPI_BR_UCN '.reported == $told[0], (.reported | fabs) > 1000, .true == 0, .cause == "multiplexed"' --slurpfile told out
    finds 'PAPI_BR_UCN, where the truth is 0. The set is multiplexed'
    advises fewer-events
    audit -- "$MISTAKES" multiplexed cured
    row "$region" PAPI_BR_UCN '.status == "ok", (.reported | fabs) < 100'
}
check "multiplexing is named; fewer events cure it" multiplexed

# set_up PROGRAM PATTERN OPTION...: all 128 warm lines are evicted.
set_up() {
    [ $# = 2 ] || needs_our_soname "$MISTAKES"
    audit --events PAPI_L1_DCM "${@:3}" -- "$MISTAKES" "$1"
    holds result.json '.results[-1] | .true == 0, .pollution == 128, .cause == "set-up"'
    finds "$2"
    advises warm-later
    audit --events PAPI_L1_DCM "${@:3}" -- "$MISTAKES" "$1" cured
    holds result.json '.results[-1] | .pollution <= 8, .cause != "set-up"'
}
check "set-up that evicts the data is named; warming it later cures that" set_up late_set_up 'PAPI_library_init evicted'
check "in drop-in mode too" set_up late_set_up 'PAPI_library_init evicted' --drop-in
check "the call that evicted this window's data is named, not the one that evicted most" set_up late_event 'PAPI_add_event evicted'
check "and the set-up of a first region" set_up first_region 'first region sets PAPI up'

# The system calls go. 48 false misses are the limit for two reads in drop-in mode.
large_set() {
    needs_our_soname "$MISTAKES"
    audit --drop-in -- "$MISTAKES" large_set
    holds result.json '.results[0] | .lower_bound, .advice == "drop-in"'
    holds result.json '.advice | any(.text | test("between two PAPI_read"))'
    audit --drop-in -- "$MISTAKES" large_set cured
    holds result.json '.results | map(select(.event == "PAPI_L1_DCM" and .calls == 20))[0] | .syscalls == 0, .reported >= 8, .reported <= 48'
}
check "drop-in mode alone is not advised for a set that it really stops" large_set

first_call() {
    audit -- "$MISTAKES" first_call
    holds result.json '.results[0] | .calls == 20, .wrong_calls == 1, .cause == "first-call"'
    finds '1 of its 20 calls is wrong'
    advises skip-first
    audit -- "$MISTAKES" first_call cured
    finds 'Nothing needs doing'
}
check "one wrong call is not hidden by the median; leaving it out cures it" first_call

two_copies() {
    audit -- "$MISTAKES" short_region
    [ "$(<out)" -gt 300 ]
    advises two-copies
    audit -- "$MISTAKES" short_region cured
    [ "$(<out)" = 200 ]
}
check "two-copies takes the API's own work away" two_copies

nested() {
    audit --events INSTRUCTIONS -- "$MISTAKES" inner_regions
    row outer INSTRUCTIONS '.cause == "nested", .advice == "unnest", .true < 405000, .reported > 500000'
    row inner INSTRUCTIONS '.advice == "two-copies"'
    advises unnest
    audit --events INSTRUCTIONS -- "$MISTAKES" inner_regions cured
    finds 'Nothing needs doing'
}
check "inner regions are named as the outer one's error; a run without them cures it" nested

other_threads() {
    export OMP_NUM_THREADS=2
    build cc openmp.c -fopenmp
    audit --events STORES -- ./app first_thread
    row fill STORES '.true < 52000, .total_unseen >= 50000 and .total_unseen < 51000'
    finds 'other threads made 50,[0-9]+ more that the counters never saw'
    advises each-thread
    audit --events STORES -- ./app each_thread
    row fill STORES '.total_reported >= 100000 and .total_reported < 102000, .advice == "nothing"'
}
check "other threads' work is named; counting in each thread cures it" other_threads

# PAPI's source is compiled into it and called directly, as in some extensions of Python.
extension() {
    make -s -C "$BUILD/papi/tree/src" F77= -f Makefile -f - extension <<END
extension: ; \$(CC_SHR) \$(LIBCFLAGS) -w -O1 \$(SOURCES) $PWD/workloads.o -o $PWD/extension.so \$(SHLIBDEPS) \$(LDFLAGS) -Wl,-Bsymbolic
END
}

embedded() {
    local python=(python3 -I -S -c 'import ctypes
ctypes.CDLL("./extension.so").run(2, (ctypes.c_char_p * 2)(b"", b"stencil"))')
    needs python3 make
    python[0]=$(python3 -c 'import sys; print(sys.executable)')
    cc -O2 -c -fPIC -Dmain=run -DPAPI_RDPMC_NO_COUNTER_CALLS -I"$BUILD/home/include" "$AUDIT/workloads.c"
    extension
    audit --events L1D_REPLACEMENT -- "${python[@]}"
    finds 'PAPI is linked into extension.so'
    audit --events L1D_REPLACEMENT --drop-in -- "${python[@]}"
    advises shared-papi
    mv result.json embedded.json
    cc -shared -o extension.so workloads.o -L"$BUILD/home/plain" -lpapi
    audit --events L1D_REPLACEMENT --drop-in -- "${python[@]}"
    row work L1D_REPLACEMENT '$before[0].results[0] as $old | .reported > .true, 3 * (.reported - .true) < $old.reported - $old.true' \
        --slurpfile before embedded.json
}
check "a PAPI inside an extension is named; the shared one, in drop-in mode, cures it" embedded

finish
