#!/usr/bin/env bash
# audit as a command: the program's streams and status, failures, and the formats.
# shellcheck disable=SC2016 # for jq and for the inner shells
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

streams() {
    local script='cat; echo "$1" >&2; "$REGIONS" nested; exit 7'
    echo typed | audit_exits 7 -- sh -c "$script" - --format
    [ "$(<out)" = typed ]
    [ "$(<err)" = --format ]
    holds result.json '.exit_status == 7, .signal == null, (.warnings[0] | test("exited with status 7")), .simulated'
    echo typed | exits 7 "$SANITIZED" audit --format json sh -c "$script" - said
    holds out '.results | length == 12'
    grep -x typed err
    grep -x said err
}
check "the program keeps its input, output, arguments and status, apart from the result" streams

untouched() {
    HWLOC_KEPT=1 LIBPFM_VERBOSE=0 audit -- sh -c 'nproc; echo "$HWLOC_KEPT$LIBPFM_VERBOSE"'
    [ "$(<out)" = "$(nproc)"$'\n'10 ]
}
check "it keeps its CPUs and its environment" untouched

own_events() {
    PAPI_EVENTS=PAPI_SR_INS audit -- "$REGIONS" nested
    holds result.json '.results | map(.event) | unique == ["PAPI_SR_INS"]'
    PAPI_EVENTS=PAPI_SR_INS audit --events r81d0 -- "$REGIONS" nested
    holds result.json '.results | map(.event) | unique == ["r81d0"]'
}
check "PAPI_EVENTS stands unless --events is given" own_events

killed_by() {
    audit_exits $((128 + $1)) -- "$REGIONS" dies "$1"
    row 'done' LOADS '.calls == 1, (.true | just_over(100))'
    holds result.json '.signal == $n, (.warnings | join(" ") | test("killed by signal \($n)")),
        .not_judged == [{name: "open", calls: 1, reason: "the call never ended"}]' \
        --argjson n "$1"
}
check "a crash leaves the regions until then, and names the open one" killed_by 11
check "so does SIGKILL" killed_by 9

terminated() {
    local status=0
    mkfifo said
    "$SANITIZED" audit --output stopped.json -- "$REGIONS" waits >said &
    read -r <said
    kill -TERM $!
    wait $! || status=$?
    [ $status = 143 ]
    holds stopped.json '.signal == 15, .results[0].region == "done"'
}
check "a signal to audit goes to the program, and the report is written" terminated

# no_region STATUS PATTERN PROGRAM...
no_region() {
    echo earlier >kept.json
    exits "$1" "$SANITIZED" audit --output kept.json -- "${@:3}"
    grep "$2" err
    [ "$(<kept.json)" = earlier ]
}
check "a program that fails without a region leaves no result" no_region 1 'false exited .* had no region: no call of PAPI' false
check "nor does one that crashes first" no_region 139 'sh was killed by signal 11 .* and had no region' sh -c 'kill -SEGV $$'

# refused PATTERN ARGUMENT...
refused() {
    exits 2 "$SANITIZED" audit "${@:2}"
    grep -- "$1" err
    [ ! -e ran ]
}
check "a program that is not there is refused" refused "cannot run 'a.out'" a.out
check "so is hardware" refused 'must start the virtual PMU' --source hardware touch ran
check "an unknown event" refused '--events: .*L1D_LOAD_MIS' --events L1D_LOAD_MIS touch ran
check "an event that is not simulated" refused 'does not simulate CYCLES' --events CYCLES touch ran
check "a sum" refused 'list its terms' --events 'LOADS - L1D_LOAD_HIT' touch ran
check "a formula" refused 'list its terms' --events '2*LOADS' touch ran
check "an empty pattern" refused 'a pattern has 1 to 255 bytes' --layer '' touch ran
check "a long one" refused 'a pattern has 1 to 255 bytes' --layer "$(printf '%0256d' 0)" touch ran
check "limits without a baseline" refused 'needs --baseline' --fail-above 5% touch ran
check "one file for two outputs" refused 'name the same file' --output both --callgrind ./both touch ran

unwritable() {
    exits 1 "$SANITIZED" audit --output missing/result.json touch ran
    exits 1 "$SANITIZED" audit --callgrind missing/misses touch ran
    [ ! -e ran ]
}
check "the program does not run if its report cannot be written" unwritable

formats() {
    local format
    needs gnuplot xmllint
    audit --callgrind misses -- "$REGIONS" odd_name 512
    lacks $'\033' misses
    for format in table csv markdown html svg json; do
        "$SANITIZED" report result.json --format $format >"saved.$format"
        grep -qi simulated "saved.$format"
        lacks $'\033' "saved.$format"
        iconv -f UTF-8 -t UTF-8 "saved.$format" >/dev/null
    done
    cmp saved.json result.json
    grep 'region,api,event,status,reason,calls,reported,true,overhead,pollution,' saved.csv
    lacks '(^|,)"?=' saved.csv
    lacks '<b>"a"' saved.html
    grep -q '<svg' saved.html
    grep -q 'What the reported L1D_LOAD_MISS is made of' saved.html
    xmllint --noout saved.svg
    tr '\n' ' ' <saved.table | grep -q 'The worst region is.* at least this'
    tr -d '\n' <saved.html | grep -q '</h1><p class="finding">The worst.*What to do.*<table>.*<svg'
}
check "every format works, and a region's name stays text" formats

# Drop-in mode changes both figures.
side_by_side() {
    local figure
    needs_our_soname "$REGIONS"
    audit --events L1D_LOAD_MISS --drop-in -- "$REGIONS" nested 448
    mv result.json drop-in.json
    audit --events L1D_LOAD_MISS -- "$REGIONS" nested 448
    "$SANITIZED" report result.json drop-in.json --format json >both.json
    for figure in overhead pollution; do
        holds both.json '.[.tables[] | select(.title == "Rows that differ: \($figure), per call") | .rows] |
            map(select(.name | test(" in inner")) | .run_1) == [$stock[0].results[0][$figure]]' \
            --arg figure $figure --slurpfile stock result.json
    done
}
check "side by side, overhead and pollution each stand under their own heading" side_by_side

finish
