#!/usr/bin/env bash
# audit judges every window or lists it, and its verdict names figures that a call had.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

nothing_to_do() {
    audit -- "$MISTAKES" count_much
    holds result.json '.results[0].advice == "nothing", .advice == [], .not_judged == []'
    finds 'Nothing needs doing'
}
check "an error that is small beside the truth needs nothing" nothing_to_do

# unjudged PROGRAM NAME PATTERN: beside a window that is right.
unjudged() {
    audit -- "$MISTAKES" "$1"
    holds result.json '.results[0].advice == "nothing", (.not_judged | length == 1),
        (.not_judged[0] | .name == $name, .calls == 1, (.reason | test($pattern)))' --arg name "$2" --arg pattern "$3"
    finds 'In what was judged, no error .* 1 count was not judged'
    "$SANITIZED" report result.json >report.txt
    lacks 'Nothing needs doing' report.txt
    grep "^- $2, 1 time: " report.txt
}
check "a window that another thread ends is listed as not judged" unjudged stopped_elsewhere papi-start-stop 'another ended'
check "so is a read that failed" unjudged failed_read PAPI_read 'got no count'

read_after_stop() {
    needs addr2line
    audit -- "$MISTAKES" removed_event cured
    row "$(between before-late-read stop-without-array mistakes.c)" PAPI_TOT_INS \
        '.reported == $told[0], (.true | just_over(20))' --slurpfile told out
    holds result.json '.results | map(.region) | unique | length == 3'
}
check "a count that is read after the stop belongs to the window before it" read_after_stop

instant() {
    PAPI_EVENTS=PAPI_TOT_INS=instant audit -- "$REGIONS" nested
    holds result.json '.results[] | .status == "unavailable", .cause == null, (.reason | test("value at the region.s end"))'
    finds '^No event of any region could be judged'
}
check "an instant event is not taken for a difference" instant

# The L1D holds 448 lines, and a walk of 2,048 misses them all.
two_kinds() {
    audit --events L1D_LOAD_MISS -- "$MISTAKES" two_kinds
    row smooth L1D_LOAD_MISS '.calls == 40, .true_min == 0, (.true_max | just_over(2048)), .true == 0 or .true == .true_max,
        .wrong_calls >= 20, .wrong_true == 0, .advice == "drop-in"'
    row smooth L1D_LOAD_MISS '.wrong_reported as $example |
        [$papi[0].threads[].regions[] | .[keys[] | select(test("MISS|r08d1"))] | tonumber] | index($example)' \
        --slurpfile papi papi_hl_output/rank_*.json
    finds 'where the truth is 0.* runs from 0 to 2,0(4|5)'
}
check "two kinds of call are both shown, and the example is a call that happened" two_kinds

long_names() {
    audit --events LOADS -- "$MISTAKES" long_names
    holds result.json '.results | map(.region | length) == [3000, 3000], map(.region[-1:]) == ["o", "p"],
        map(.true / 100 | floor) == [1, 2]'
}
check "long names that differ only at their end stay apart" long_names

# The program prints LIKWID's calls and count for "warmed up", and then three times for "fetched".
resets() {
    build_markers resets.c
    audit --events LOADS -- ./app
    row 'warmed up' LOADS '[.calls, .total_reported] == $told[0], .calls == 2, (.true_max | just_over(100))' --slurpfile told out
    row fetched LOADS '.calls == 3, .total_reported == ($told[1:] | map(.[1]) | add)' --slurpfile told out
    holds result.json '.results | all(.region != "dropped")'
}
check "LIKWID's reset drops the calls that the program has not fetched" resets

helper_thread() {
    [ "$(nproc)" -ge 2 ] || skip "LIKWID needs a CPU for each thread"
    build_markers resets.c
    audit --events LOADS -- ./app shared
    row shared LOADS '.cause == "other-threads", .reported < 50000, .total_unseen >= 100000 and .total_unseen < 102000'
}
check "a thread without markers keeps off the CPU that LIKWID counts" helper_thread

openmp() {
    build cc openmp.c -g -fopenmp
    OMP_NUM_THREADS=2 audit "${@:2}" -- ./app "$1"
}

# Spinning would add some million instructions. A store takes at most 5, and a barrier some 100.
no_spinning() {
    local first
    for _ in 1 2 3; do
        OMP_WAIT_POLICY=active GOMP_SPINCOUNT=infinite openmp uneven --events INSTRUCTIONS,STORES
        row uneven INSTRUCTIONS '.total_true < 20 * (5 * 3000 + 500), .total_true == ($first // .total_true)' \
            --argjson first "${first:-null}"
        first=$(jq '.results[0].total_true' result.json)
    done
}
check "OpenMP's waiting is not in the truth, and runs agree" no_spinning

# They write the same lines, so their misses depend on the order of their turns.
same_turns() {
    build cc openmp.c -fopenmp
    for _ in 1 2 3 4 5; do
        OMP_NUM_THREADS=5 audit --events L1D_REPLACEMENT -- ./app uneven
        jq -c '[.results[], .by_thread[] | .total_true]' result.json
    done >runs
    holds runs '.[0] > 1000'
    [ "$(sort -u runs | tee /dev/stderr | wc -l)" = 1 ]
}
check "five threads miss the same lines in every run" same_turns

threads_apart() {
    openmp uneven --events STORES
    holds result.json '.by_thread | map([.thread, .rank, .calls, (.true / 1000 | floor)]) == [[0, null, 20, 1], [1, null, 20, 2]]'
    "$SANITIZED" report result.json | grep -E '^thread 1 +20 '
    openmp each_thread --events STORES
    holds result.json '.by_thread == []'
}
check "threads are shown apart where they differ, and only there" threads_apart

across_sections() {
    openmp across_sections
    row "$(between start stop openmp.c)" PAPI_SR_INS '.threads == 2, .calls == 2, .true_min >= 50000'
    holds result.json '.results | length == 1'
}
check "a region from one parallel section to another is the same in all threads" across_sections

ranks_apart() {
    audit --events LOADS -- sh -c 'PMI_RANK=1 "$REGIONS" nested 200; PMI_RANK=0 "$REGIONS" nested 100'
    holds result.json '.by_thread | map(select(.region == "inner") | [.rank, (.true / 100 | floor)]) == [[0, 1], [1, 2]]'
}
check "so are the ranks of a job" ranks_apart

finish
