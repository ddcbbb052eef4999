#!/bin/bash
# `report FILE...`: what it refuses, and how it compares runs.
# shellcheck source=tests/report/documents.bash
. "$SOURCE/tests/report/documents.bash"

[ -n "$skip_reason" ] || invent good.json 'run("virtual") | .results |= .[:8]'

# refused FILE CAUSE: alone, and among others.
refused() {
    exits 2 report "$1"
    says "$1: " err
    says "$2" err
    [ ! -s out ]
    mv err alone
    exits 2 report good.json "$1" good.json missing.json
    cmp alone err
}

foreign() {
    refused absent.json 'No such file'
    mkdir folder
    refused folder 'FOLDER/*.json'
    : >empty.json
    refused empty.json 'empty'
    report good.json --output table.txt
    refused table.txt 'not a result'
    echo '{"name": "some package"}' >package.json
    refused package.json 'not a result'
    printf '{\n"format": 1,\n"source" "virtual"}\n' >syntax.json
    refused syntax.json 'line 3'
    cat good.json good.json >two.json
    refused two.json '%h-%r.json'
}
check "a missing, empty or foreign file is named with the cause" foreign

changed() {
    jq "$1" good.json >changed.json
    refused changed.json "$2"
}

misleading() {
    changed '.format = 2' 'format 2, and this version reads only format 1'
    changed '.command = "future"' "'future'"
    changed 'del(.source)' '"source"'
    changed '.simulated = "yes"' '"simulated"'
    changed '.simulated = null' '"simulated"'
    changed '.results[0].status = null' '"status"'
    changed '.results = {}' '"results"'
    changed '.results[2].m1 = "12"' 'row 3 of "results" has a "m1"'
    changed 'del(.results[0].method)' 'row 1 of "results" has no "method"'
    changed '.results[0].status = "failed"' '"status"'
    changed '.timing = {source: "clock", results: [{}]}' 'in "timing", row 1'
}
check "a newer or damaged file is refused, not misread" misleading

cut_off() {
    echo '{"format": 1, "x": [true, null, -12.5, "größe", "\u00e9"], "source": "virtual"}' >whole
    local length
    for length in $(seq $(($(wc -c <whole) - 2))); do
        head -c "$length" whole >cut.json
        exits 2 "$COMPARE" report cut.json
        says 'cut.json: the file is cut off' err
    done
    head -c 2000 good.json >cut.json
    refused cut.json 'cut off'
}
check "a file cut at any byte is called cut off" cut_off

resaved() {
    report good.json >expected
    report - <good.json | cmp expected
    jq -S --tab . good.json | sed 's/$/\r/' | report - | cmp expected
    cat <(printf '\xef\xbb\xbf') good.json | report - | cmp expected
    iconv -f UTF-8 -t UTF-16 good.json | report - | cmp expected
}
check "line ends, key order, a byte-order mark and UTF-16 make no difference" resaved

optional_parts() {
    local kind wrong
    for kind in 'run("hardware") | .results |= .[:8]' sweep timing blame study doctor; do
        for wrong in null 7 '"x"' '[[]]' '[{}]'; do
            invent odd.json "$kind | with_entries(if .key | IN(\"format\", \"command\", \"source\",
                \"simulated\", \"results\") then . else .value = $wrong end)"
            report odd.json --format html >out
            report odd.json odd.json >out
            says 'agree' out
        done
    done
}
check "optional parts of the wrong shape are passed over" optional_parts

# hosts COUNT SOURCE: n1.json and so on, whose errors differ by a little noise.
hosts() {
    local i
    rm -f n[0-9]*.json
    for i in $(seq "$1"); do
        invent "n$i.json" "run(\"$2\") | on_host(\"n$i\") | .results |= map(
            select(.kernel == \"hot-loads\" or .kernel == \"chase\") | .error_raw += $i % 3
            | .raw = {m0: [1, -2], m1: [3, 4], m2: [5, 6]})"
    done
}

# alter FILE JQ_CONDITION JQ_CHANGE
alter() {
    jq -c -L "$SOURCE/tests/report" "include \"documents\";
        .results |= map(if $2 then $3 else . end)" "$1" >altered
    mv altered "$1"
}

side_by_side() {
    hosts 3 virtual
    report n1.json n2.json n3.json >out
    says 'none of 3 runs stands out' out
    says 'n1 n2 n3' out
    says "papi $((162 + 1)) $((162 + 2)) 162 papi-accum" out
    fits_100_columns out

    alter n2.json '.method == "papi" and .kernel == "chase" and .event == "LOADS"' '.error_raw = 999'
    report n1.json n2.json n3.json >out
    says 'n2 stands out' out
    says 'papi, chase, LOADS 163 999 162' out
    report n1.json n2.json >out
    says 'n2 differs from n1' out
    says 'is 999, not 163' out
}
check "a few runs stand side by side, with the rows that differ" side_by_side

odd_hosts() {
    hosts 12 hardware
    alter n4.json '.method == "papi" and .event == "L1D_LOAD_MISS"' '.error_raw = 600 | with_intervals(2)'
    alter n7.json '.method == "likwid"' 'unavailable("needs root")'
    # Far off, but with an interval to match.
    alter n8.json '.method == "papi" and .event == "L1D_LOAD_MISS"' '.error_raw = 300 | with_intervals(200)'
    sed -i 's/"6.1.0"/"6.5.0"/' n9.json
    report n[0-9]*.json --format json >out
    holds out '[.results[] | select(.odd) | .host] == ["n4", "n7", "n9"] and (.results | length) == 12'
    report n[0-9]*.json >table
    says 'n4, n7 and n9 stand out' table
    says 'is 600, not 163' table
    holds out '.odd[1].difference | contains("is unavailable (needs root)")'
    says 'Linux is 6.5.0, not 6.1.0' table
    says 'papi 12 162 163 600 1' table
    fits_100_columns table
    report out | cmp - table
}
check "among many hosts the odd ones are named, and noise is not" odd_hosts

never_merged() {
    hosts 3 hardware
    invent simulated.json 'run("virtual") | on_host("vm") | .results[].error_raw = 7777'
    invent nested.json 'run("hardware") | .simulated = true | .results[].error_raw = 8888'
    report n1.json simulated.json n2.json nested.json n3.json >out
    says '(hardware): none of 3 runs stands out' out
    says '(simulated): only vm has these figures' out
    awk '/^=====/ { section++ } { print > ("section" section) }' out
    says '(hardware counters)' section1
    lacks '7,777|8,888|simulated' section1
    says 'simulated' section2
    says '7,777' section2
    says 'simulated' section3
}
check "simulated and hardware figures are never merged" never_merged

timings_of_runs() {
    local i
    for i in 1 2 3; do
        invent "t$i.json" "run(\"virtual\") | on_host(\"t$i\") | .timing = (timing
            | {source, results} | if $i == 3 then .results[3].ns = 5000 | del(.results[3].ns_ci) else . end)"
    done
    report t1.json t2.json t3.json >out
    says '(simulated): none of 3 runs stands out' out
    says '(clock): of 3 runs, t3 stands out' out
    says 'slow (Nanoseconds per call) is 5,000, not 900' out
}
check "the real timings of simulated runs are compared too" timings_of_runs

every_command() {
    local kind format
    for kind in sweep timing blame study doctor; do
        invent "$kind.json" "$kind"
        cp "$kind.json" "$kind-again"$'\xff'.json
    done
    for format in table md html json; do
        report {sweep,timing,blame,study,doctor}*.json --format $format >out
        [ "$(grep -o '2 runs: ' out | wc -l)" = 5 ]
    done
    report doctor*.json | grep -F "$(jq -r '.results[1].remedy' doctor.json)"
}
check "every command's results can be compared, whatever the files are called" every_command

joined_csv() {
    hosts 2 hardware
    invent timing.json 'timing | .host.rank = 5'
    report n1.json n2.json timing.json --format csv >out
    [ "$(wc -l <out)" = $((1 + 2 * 11 * 2 * 4 + 6)) ]
    [ "$(awk -F , '{ print NF }' out | sort -u | wc -l)" = 1 ]
    grep '^source,simulated,host,rank,file,method,.*,call,control,ns,' out
    [ "$(grep -c '^hardware,false,n2,,n2.json,papi,' out)" = 8 ]
    grep '^clock,false,node,5,timing.json,,.*,quick,false,25.25,' out
}
check "CSV joins the rows of all files under one header" joined_csv

finish
