#!/usr/bin/env bash
# Vendors' names: the order of the tables, what explain says of them, and LIKWID's own groups.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

explain() {
    "$SANITIZED" explain "$1" --cpu-model "$2" "${@:3}" --format json >result.json
}

needs_perfs_lists() {
    needs_method perf-stat
    perf version | awk '{ split($3, v, "."); exit v[1] * 100 + v[2] < 601 }' ||
        skip "this perf is older than 6.1, and lacks some of the lists"
}

# The codes are from Intel's perfmon lists and Linux's pmu-events.
names=(
    'sapphirerapids TOPDOWN.BACKEND_BOUND_SLOTS 0x2a4 0x0'
    'emeraldrapids UOPS_RETIRED:MS 0x4c2 0x8'
    'icelake-x MEM_LOAD_MISC_RETIRED.UC 0x4d4 0x0'
    'broadwell l2_rqsts.demand_data_rd_hit 0xc124 0x0'
    'alderlake MEM_LOAD_RETIRED.L1_MISS:c=2:i 0x28008d1 0x0'
    'alderlake-atom cpu_atom/LD_HEAD.L1_BOUND_AT_RET/k 0xf405 0x0'
    'coffeelake INST_RETIRED.ANY 0xc0 0x0'
    'skylake CPU_CLK_UNHALTED.REF_TSC 0x300 0x0'
    'skylake FRONTEND_RETIRED.L1I_MISS:uk 0x1c6 0x12'
    'sapphirerapids OCR.DEMAND_DATA_RD.L3_MISS 0x12a 0x3fbfc00001'
    'skylake L1-dcache-misses:uk 0x151 0x0'
    'skylake PERF_COUNT_HW_CACHE_L1D:READ:MISS:u=1:k=1 0x151 0x0'
    'milan ls_dmnd_fills_from_sys.lcl_l2 0x143 0x0'
    'zen3 l2_request_g1.all_no_prefetch 0xf960 0x0'
    'zen3 ic_tag_hit_miss.instruction_cache_miss 0x10000188e 0x0'
)

right_codes() {
    local cpu name config config1 spelling
    needs_perfs_lists
    printf '%s\n' "${names[@]}" | while read -r cpu name config config1; do
        explain "$name" "$cpu"
        { echo "$name" && jq -r '.perf, .papi, .papi_rdpmc, .likwid, .nanobench, .name, .vendor_name,
            (select(.config1 == null) | .evtsel) | values' result.json; } | sort -u >spellings
        [ "$(wc -l <spellings)" -ge 4 ]
        while read -r spelling; do
            echo "$cpu $spelling"
            "$COMPARE" explain "$spelling" --cpu-model "$cpu" --format json >result.json
            result '.config == $a and (.config1 // "0x0") == $b' --arg a "$config" --arg b "$config1"
        done <spellings
    done
}
check "a name gets the vendor's code, and so does each spelling that explain prints for it" right_codes

order_of_tables() {
    needs_perfs_lists
    echo '[{"EventName": "L1D.REPLACEMENT", "EventCode": "0x52"}]' >mine.json
    explain L1D.REPLACEMENT skylake --event-list mine.json
    result '.config == "0x52" and .table == "mine.json" and
        (.conflict | test("0x52 in mine.json.*0x151 in perf.s list.*0x151 in libpfm4"))'
    result 'any(.notes[]; test("In a program, write rdpmc:::r0052:u"))'
    explain L1D.REPLACEMENT skylake
    result '.config == "0x151" and (.table | test("^perf.s list for GenuineIntel-6-4E")) and .conflict == null'
    result 'all(.notes[]; test("In a program") | not)'
    explain skl::L1D:REPLACEMENT skylake --event-list mine.json
    result '.config == "0x151" and .table == "libpfm4"'
    explain PAPI_L1_DCM skylake --event-list mine.json
    result '.config == "0x151"'
}
check "a user's list comes before perf's and libpfm4's, and a disagreement is told" order_of_tables

without_a_list() {
    exits 2 "$SANITIZED" explain L1D.NO_SUCH --cpu-model intel-99-1
    grep -q -- 'does not know the CPU.*--event-list' err
    PATH=/nonexistent explain L1D.REPLACEMENT skylake
    result '.config == "0x151"'
    [ "$(jq -r .table result.json)" != libpfm4 ] || result 'any(.notes[]; test("could not be checked"))'
}
check "without a list from perf, libpfm4 serves, and the message says what is missing" without_a_list

thresholds() {
    explain r018000c0 skylake
    result '(.name | test("^[A-Z_]+(:ANY_P)?:c=1:i=1$")) and (.meaning | test("the cycles that have none of"))'
    explain r0304010e haswell
    result '.threshold | test("stretches of cycles that have at least 3")'
    explain r02000324 skylake
    result '.name == null and (.meaning | test("no table lists.*at least 2"))'
    explain r0329 zen3
    result '.name | split(":") | sort == ["LD_DISPATCH", "LS_DISPATCH", "STORE_DISPATCH"]'
}
check "explain gives one name, and says what cmask, inv and edge do" thresholds

counts_by_a_list() {
    mkdir -p folder
    cp "$SOURCE/examples/event_list.json" folder
    echo '{"a group": "of metrics"}' >folder/metricgroups.json
    simulate count --kernels cold-loads --size 16K --event-list folder --events '{my.l1_misses,LOADS}:u'
    result '[.results[] | [.event, .count]] == [["my.l1_misses:u", 256], ["LOADS:u", 256]] and .warnings == []'
    simulate count --kernels cold-loads --size 16K --group 1 --events '{STORES,LOADS}'
    result 'any(.warnings[]; test("STORES,LOADS. are not all read in one window"))'
    exits 2 "$SANITIZED" explain LOADS --event-list folder/metricgroups.json
    grep -q 'no entry with an "EventName"' err
    truncate -s 17M large.json
    exits 2 "$SANITIZED" --event-list large.json
    grep -q 'limit of 16 MiB' err
}
check "count takes a folder of lists and a group in braces; a wrong or large list is refused" counts_by_a_list

nothing_is_left() {
    mkdir -p temporary
    TMPDIR=$PWD/temporary explain L1D.REPLACEMENT skylake
    TMPDIR=$PWD/temporary "$COMPARE" exec --source virtual --counter 0=L1D.REPLACEMENT -- \
        sh -c 'ls "$TMPDIR"' >listed
    lacks pmc-compare listed
    rmdir temporary
}
check "asking perf leaves no file behind" nothing_is_left

groups=$(dirname "$(command -v likwid-perfctr)")/../share/likwid/perfgroups

needs_likwid() {
    ! is_left_out worker-likwid || skip "built without LIKWID"
}

# The codes are those of LIKWID's perfmon_*_events.txt, and the masks those of its set-up functions.
likwids_own_codes() {
    local cpu name config config1
    needs_likwid
    while read -r cpu name config config1; do
        explain "$name" "$cpu"
        result '.config == $config, (.config1 // "0x0") == $config1, (.terms[0].table | startswith("LIKWID 5"))' \
            --arg config "$config" --arg config1 "$config1"
    done <<'END'
skylake L2_LINES_IN_ALL:PMC0 0x7f1 0x0
broadwell MEM_UOPS_RETIRED_LOADS_ALL:PMC1 0x81d0 0x0
broadwell cycle_activity_stalls_l2_miss:pmc0 0x50005a3 0x0
broadwell CYCLE_ACTIVITY_STALLS_L2_MISS:PMC0:THRESHOLD=2 0x20005a3 0x0
haswell-ep OFFCORE_RESPONSE_1_OPTIONS:PMC1:MATCH0=0x7081:MATCH1=0x3fffc0 0x1bb 0x3fffc00081
zen2 DATA_CACHE_REFILLS_ALL:PMC2 0x5b43 0x0
END
}
check "a name of LIKWID's has the code that LIKWID gives it" likwids_own_codes

says_whose_code() {
    needs_likwid
    explain MY_EVENT:PMC0 goldencove --event-list <(echo '[{"EventName": "MY.EVENT", "EventCode": "0x51", "UMask": "0x1"}]')
    result '.terms[0].config == "0x151", any(.notes[]; test("vendor.s code was taken from /dev/fd.* does not know goldencove"))'
    exits 2 "$SANITIZED" explain OFFCORE_RESPONSE_0_DMND_RFO_ANY:PMC0 --cpu-model broadwell
    grep -F 'does not list the value' err
}
check "where LIKWID cannot tell, it says whose code was taken" says_whose_code

# likwid-perfctr -e prints "NAME, 0xNUMBER, 0xUMASK, COUNTERS".
every_group() {
    needs likwid-perfctr
    needs_method likwid
    [ -d "$groups" ] || skip "LIKWID's groups are not installed"
    awk '/^PMC[0-9]+[ \t]/ && !seen[$2]++ { print $2 ":PMC0", $2 }' "$groups"/broadwell/*.txt >events
    "$COMPARE" exec --source virtual -- likwid-perfctr -e >listed
    simulate count --asm nop --event-file events
    jq -r '.events[] | "\(.name) \(.encoding)"' result.json | while read -r name encoding; do
        encoding=${encoding#r} code=$((0x${encoding%:u}))
        grep -qiE "^$(printf '%s, 0x%X, 0x%X, PMC' "$name" $((code & 255)) $((code >> 8 & 255)))" listed || echo "$name is $encoding"
    done >wrong
    cat wrong
    [[ ! -s wrong && $(wc -l <events) -gt 40 ]]
    result '.events | length == $count' --argjson count "$(wc -l <events)"
}
check "every event of LIKWID's groups for Broadwell has the code that likwid-perfctr lists" every_group

hybrid_folder() {
    local given lists
    mkdir -p ADL
    echo '{"Events": [{"EventName": "X.BOTH", "EventCode": "0x11"}, {"EventName": "X.BIG", "EventCode": "0x12"}]}' >ADL/alderlake_goldencove_core.json
    echo '{"Events": [{"EventName": "X.BOTH", "EventCode": "0x21"}]}' >ADL/alderlake_gracemont_core.json
    for given in ADL 'ADL/alderlake_goldencove_core.json --event-list ADL/alderlake_gracemont_core.json'; do
        read -r -a lists <<<"--event-list $given"
        explain X.BOTH alderlake "${lists[@]}"
        result '.terms[0].config == "0x11"'
        explain X.BOTH alderlake-atom "${lists[@]}"
        result '.terms[0].config == "0x21"'
        exits 2 "$SANITIZED" explain X.BIG --cpu-model alderlake-atom "${lists[@]}"
        grep -F 'belongs to cpu_core' err
    done
}
check "each kind of core of a hybrid CPU gets the events of its own file" hybrid_folder

offmodule() {
    explain cpu/event=0x2a,umask=1,offmodule_rsp=0x4000000000000001/ diamondrapids
    result '.terms[0] | .config == "0x12a", .config1 == "0x4000000000000001"'
}
check "perf's field offmodule_rsp is the extra register" offmodule

likwids_groups() {
    local core group
    [ -d "$groups" ] || skip "LIKWID's groups are not installed"
    for core in broadwell zen3; do
        for group in BRANCH L3 L2; do
            simulate count --kernels cold-loads --size 16K --event-file "$groups/$core/$group.txt"
            sed -n '/^EVENTSET/,/^METRICS/p' "$groups/$core/$group.txt" | awk 'NF == 2 { print $2 }' >events
            result '($events | split("\n")[:-1]) - [.results[].event] == [] and
                all(.results[]; if .status == "ok" then .count >= 0 else .count == null and .reason != null end) and
                all(.results[]; .event | test("bandwidth|Runtime") | not)' --rawfile events events
        done
    done
    # 256 lines of 64 bytes, and a branch for each.
    simulate count --kernels cold-loads --size 16K --event-file "$groups/broadwell/L2.txt" \
        --event-file "$groups/broadwell/BRANCH.txt"
    result 'INDEX(.results[]; .event) | (.["L2D load data volume [GBytes]"].count * 1e9 | round) == 16384 and
        .L1D_REPLACEMENT.count == 256 and .BR_INST_RETIRED_ALL_BRANCHES.count == 256'
}
check "LIKWID's own L2, L3 and BRANCH groups load, and their metrics are computed" likwids_groups

finish
