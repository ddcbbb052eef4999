#!/usr/bin/env bash
# PAPI's high-level regions through the fast path. A unit of work is 100,000 rounds, each with three
# loads and two stores.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash disable=SC2016 # jq has $variables too
. "$SOURCE/tests/fastpath/fastpath.bash"

export PAPI_EVENTS=PAPI_LD_INS,PAPI_LST_INS
in_units='walk(if type == "object" then with_entries(
    if .key | test("PAPI_L") then .value |= walk(if type == "string" and test("^[0-9]+$")
        then tonumber / 100000 | round else . end)
    elif .key | test("^(cycles|real_time_nsec)$") then .value |= walk(if type == "string" then tonumber > 0 else . end)
    else . end) else . end)'

# afresh STATUS LIBRARY PROGRAM ARGUMENT...: PAPI moves an earlier output aside only once that is a
# second old. Before then it takes it for another MPI rank's, and adds to it.
afresh() {
    rm -rf papi_hl_output
    exits "$1" on "${@:2}"
}

# record LIBRARY CASE [STATUS]: leaves PAPI's output in LIBRARY.json, with the counts in units.
record() {
    needs jq
    afresh "${3:-0}" "$1" "$BUILD/tests/fastpath/regions" "$2"
    cp out "$1.codes"
    find . -path './papi_hl_output/*.json' | sort | xargs -r jq "del(.papi_version) | $in_units" >"$1.json"
}

same_as_stock() {
    record stock "$1"
    record drop-in "$1"
    diff stock.codes drop-in.codes
    diff stock.json drop-in.json
}

nested() {
    same_as_stock nested
    lacks . err
    holds drop-in.json '.threads["0"].regions | map([.name, .parent_region_id, .PAPI_LD_INS]) == [
        ["outer", "-1", {region_value: 21, read_1: 3, read_2: 18}], ["reused", "0", {region_value: 15, read_1: 15}],
        ["innermost", "1", 9], ["", "0", 3], ["after a stop", "-1", 6], ["after a rate call", "-1", 12]]'
}

threads() {
    same_as_stock "$1"
    holds drop-in.json '[.threads[].regions["0"].PAPI_LST_INS] == [5, 10, 15, 20]'
}

no_output() {
    same_as_stock "$1"
    [ ! -s drop-in.json ]
    grep "write no output: $2" err
}

on_the_component() {
    PAPI_EVENTS=rdpmc:::PAPI_LD_INS,rdpmc:::PAPI_LST_INS record component pool
    holds component.json '[.threads[].regions["0"]["rdpmc:::PAPI_LST_INS"]] == [5, 10, 15, 20]
        and all(.event_definitions[]; .component == "rdpmc")'
}

many() {
    record drop-in many
    holds drop-in.json '[.threads["0"].regions[]] | length == 10002 and all(.[1:][]; .parent_region_id == "0")
        and all(.[1:-1][]; .PAPI_LD_INS == {region_value: 0, read_1: 0})
        and (last | (.name | length) == 299999 and .PAPI_LD_INS == 3)'
}

quoted() {
    record drop-in quoted
    holds drop-in.json '.threads["0"].regions["0"].name == "a \"b\" \\ c\n"'
}

# The clock's rate is known to a thousandth.
timed() {
    record drop-in timed
    holds papi_hl_output/*.json '(.threads["0"].regions["1"].real_time_nsec | tonumber) as $time
        | $time >= $bounds[0][0] * 0.999 and $time <= $bounds[0][1] * 1.001' --slurpfile bounds out
}

ranks() {
    OMPI_COMM_WORLD_RANK=7 record drop-in quoted
    [ -f papi_hl_output/rank_000007.json ]
}

forked() {
    record drop-in forked
    holds drop-in.json 'map([.threads[].regions[] | [.name, .PAPI_LD_INS]])
        == [[["before", 3], ["parent", 9]], [["before", 3], ["child", 6]]]' --slurp
}

papis_script() {
    needs python3
    record drop-in pool
    local script=$BUILD/papi/tree/src/high-level/scripts/papi_hl_output_writer.py option=--source
    if grep -qe --source_dir "$script"; then # its name in later versions
        option=--source_dir
    fi
    python3 "$script" $option papi_hl_output --type summary --notation raw >totals
    holds totals '.together.PAPI_LD_INS | (.total? // .) | tonumber / 100000 | round == 3 * (2 + 3 + 4)'
}

stays_right() {
    record drop-in repeated
    holds drop-in.json '[.threads[].regions[].PAPI_LST_INS] | length == 20 and all(. == 5)'
}

# The seed decides whether the counters go while the events are tried, at the start, or in a region.
gives_an_error() {
    local seed virtual_pmu=("${launcher[@]:0:3}")
    for seed in {1..8}; do
        launcher=("${virtual_pmu[@]}" --seed "$seed" --)
        record drop-in repeated 1
        [ ! -s drop-in.json ]
        grep -E 'is not counted|the counters are in use|counts were missed' err >>causes
    done
    grep 'counts were missed' causes
}

starved() {
    ulimit -n 256
    MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 record drop-in starved
    grep ' 1$' out
}

# dropped LIBRARY
dropped() {
    PAPI_EVENTS=$'PAPI_LD_INS=delta, PAPI_NO\033SUCH,rdpmc:::LAODS,PAPI_SR_INS,PAPI_BR_INS,PAPI_BR_CN,PAPI_L1_DCM' \
        record "$1" threads
    [ "$(wc -l <err)" = 3 ]
    grep 'PAPI_NO?SUCH of PAPI_EVENTS is not counted: PAPI has no such event' err
    grep 'rdpmc:::LAODS of PAPI_EVENTS is not counted: .*did you mean LOADS' err
    grep 'PAPI_L1_DCM of PAPI_EVENTS is not counted: it does not fit' err
}

# left_to_papi VARIABLE=VALUE REASON [LIBRARY]
left_to_papi() {
    with "$1" record "${3:-drop-in}" threads
    holds "${3:-drop-in}.json" '[.threads[].regions["0"].PAPI_LD_INS] == [3, 6, 9, 12]'
    [ "$(wc -l <err)" = 1 ]
    grep "left to stock PAPI: .*$2" err
}

# first_region LIBRARY: with a set that is left to PAPI, and an event that gets a line.
first_region() {
    local library
    for library in stock "$1"; do
        PAPI_EVENTS=PAPI_TOT_INS,perf::TASK-CLOCK,PAPI_L1_DMC afresh 0 "$library" "$BUILD/tests/fastpath/regions" first
        jq '.threads[].regions[].PAPI_TOT_INS | tonumber' papi_hl_output/*.json
    done >counts
    grep 'PAPI_L1_DMC of PAPI_EVENTS is not counted' err
    holds counts 'length == 2 and .[1] > 0 and .[1] <= .[0]' --slurp
}

# jq would hide a key that is there twice.
reused_ids() {
    record drop-in reused-ids
    holds drop-in.json '[.threads[].regions[] | [.name, .PAPI_LD_INS]] == [["first", 3], ["second", 3], ["third", 3]]'
    [ "$(grep -c '"name"' papi_hl_output/*.json)" = 3 ]
}

after_shutdown() {
    record drop-in after-shutdown
    [ "$(awk '{ print $NF }' out | xargs)" = '1 1 0' ]
    grep 'after PAPI_shutdown is not recorded' err
    holds drop-in.json '[.threads[].regions[].name] == ["before"]'
}

passing_threads() {
    ulimit -n 1024
    afresh 0 stock "$BUILD/tests/fastpath/regions" passing-threads
    mv out kilobytes
    afresh 0 drop-in "$BUILD/tests/fastpath/regions" passing-threads
    cat out >>kilobytes
    holds kilobytes '.[1] < .[0]' --slurp
}

same_layout() {
    local library
    rm -rf papi_hl_output*
    for library in stock drop-in; do
        PAPI_REPORT=1 PAPI_OUTPUT_DIRECTORY=new/folder exits 0 on $library "$BUILD/tests/fastpath/regions" nested
        cat out new/folder/papi_hl_output/rank_??????.json | sed -E 's/"[0-9]{3,}"/N/' >$library.layout
        touch -d '1 minute ago' new/folder/papi_hl_output
    done
    diff stock.layout drop-in.layout
    ls new/folder/papi_hl_output-2*/rank_*.json
}

fortran() {
    build gfortran counters "$SOURCE/tests/fastpath/counters.F90"
    PAPI_EVENTS=PAPI_TOT_INS afresh 0 linked ./counters
    holds out '.[0] <= 70 and .[1] <= 140 and min > 0' --slurp
    holds papi_hl_output/*.json '.threads["0"].regions["1"] | .name == "empty" and (.PAPI_TOT_INS | tonumber | . > 0 and . <= 200)'
}

check "nesting, PAPI_hl_read, PAPI_hl_stop and rate calls give stock PAPI's codes and file" nested
check "so do threads that have exited" threads threads
check "and threads that are still there at exit" threads pool
check "a mismatched end fails as under stock PAPI, and says so" no_output mismatched 'a region was ended'
check "so does a region that never ends" no_output unended 'one has not ended'
check "regions count the component's events without drop-in mode" on_the_component
check "a name with quotes leaves the file valid" quoted
check "a region's time lies between the times within it and around it" timed
check "the file is named for the MPI rank" ranks
check "a forked child counts its own regions" forked
check "a thread that cannot open its events gets an error" starved
check_with preempt,overflow "regions stay right" stays_right
check_with deschedule "a region that missed counts is an error" gives_an_error
for library in component linked; do
    check "$library: each dropped event is reported, with its cause" dropped $library
done
check "multiplexed regions are left to PAPI" left_to_papi PAPI_MULTIPLEX=1 multiplexed
check "so are those of two components" left_to_papi PAPI_EVENTS=PAPI_LD_INS,rdpmc:::STORES 'several components' linked
check "and those with an instant event" left_to_papi PAPI_EVENTS=PAPI_LD_INS,PAPI_SR_INS=instant instant
for library in drop-in component; do
    check "$library: no set-up lands in the first region" first_region $library
done
check "threads that get one id keep their own regions" reused_ids
check "also where PAPI knows them by their process" with PAPI_HL_THREAD_MULTIPLE=0 reused_ids
check "a region after PAPI_shutdown is an error, and the earlier ones are kept" after_shutdown
check "a thread that has exited leaves less memory behind than under stock PAPI" passing_threads
check "the file has stock PAPI's layout, and an earlier one is moved aside" same_layout
if [ -z "${ON_HARDWARE:-}" ]; then # the kernel rig is too slow for these
    check "ten thousand regions and a very long name" many
    check "PAPI's own script reads the output" papis_script
    check "Fortran's calls take the fast path" fortran
fi
finish
