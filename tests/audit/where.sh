#!/usr/bin/env bash
# audit gives the misses by source line and by data, and writes them for callgrind's tools.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

at() {
    line_of "$1" arrays.c
}

# misses LIST REGION KEY VALUE JQ_EXPRESSION: there is one such row of L1D_LOAD_MISS. In each call,
# a line may also load its pointer from the stack.
misses() {
    holds result.json 'def just_over($n): . >= $n and . <= $n + 5;
        .[$list] | map(select(.region == $region and .event == "L1D_LOAD_MISS" and (.[$key] | tostring) == $value)) |
        length == 1, (.[0] | '"$5"')' --arg list "$1" --arg region "$2" --arg key "$3" --arg value "$4"
}

sums_agree() {
    holds result.json '. as $all | (.results[] | select(.event | test("MISS|REPLACEMENT"))) as $row | ("lines", "data") as $list |
        [$all[$list][] | select(.region == $row.region and .event == $row.event)] |
        (map(.total_true) | add // 0) == $row.total_true, (map(.total_pollution) | add // 0) == ($row.total_pollution // 0)'
}

# Each of 5 calls misses every line of the large arrays. The small one stays in the clean L1D, but
# for one set that the stack may overfill.
arithmetic() {
    build cc arrays.c -g
    audit --events L1D_LOAD_MISS,L1D_REPLACEMENT,LOADS -- ./app
    misses lines large line "$(at walk-table)" '(.total_true | just_over(5 * 1024)), .function == "main", (.file | endswith("/arrays.c"))'
    misses lines large line "$(at walk-first)" '(.total_true | just_over(5 * 2000)), .total_pollution == 0'
    misses data large name table '.total_true == 5 * 1024'
    misses data large name "allocated at arrays.c:$(at wrapper) for arrays.c:$(at first)" '.total_true == 5 * 2000'
    misses data large name "allocated at arrays.c:$(at wrapper) for arrays.c:$(at second)" '.total_true == 5 * 600'
    misses data large name "allocated at arrays.c:$(at mapped)" '.total_true == 5 * 800'
    misses data large name stack '.total_true >= 5 * 700 and .total_true <= 5 * 705'
    misses lines small line "$(at walk-small)" '.total_true <= 5 * 9, .total_pollution > 5 * 100'
    misses data small name "allocated at arrays.c:$(at small)" '.total_true <= 5 * 9, .total_pollution > 5 * 100'
    holds result.json '.lines + .data | all(.event != "LOADS")'
    sums_agree
    "$SANITIZED" report result.json >report.txt
    grep -E "^line +arrays.c:$(at walk-first) in main +10,00[0-5] +0$" report.txt
    grep -E '^ +table +5,120 +0$' report.txt
}
check "lines and data match the arithmetic, and add up to the totals" arithmetic

annotated() {
    needs callgrind_annotate
    build cc arrays.c -g
    audit --events L1D_LOAD_MISS --callgrind misses -- ./app
    exits 0 callgrind_annotate --show-percs=no --auto=yes --threshold=100 misses
    lacks . err
    tr -d , <out >shown
    awk '/PROGRAM TOTALS/ { print "[" $1 "," ($2 - $3) "]" }' shown >totals
    holds result.json '.results | [(map(.total_true) | add), (map(.total_pollution) | add)] == $totals[0]' --slurpfile totals totals
    grep -E '^ *1000[0-5] .*mark: walk-first' shown
    grep -E '^ *5120 .*main: table in large' shown
}
check "callgrind_annotate shows the same totals, lines and data" annotated

# A set is read, accumulated and stopped in windows that overlap; threads and processes add theirs.
every_window() {
    audit --events L1D_LOAD_MISS -- "$REGIONS" "$1"
    holds result.json '.lines | length > 0'
    sums_agree
}
for program in start_stop reads accum nested threads forks; do
    check "$program: the misses of each window add up" every_window $program
done

cxx() {
    needs g++ addr2line
    g++ "$1" -g -o app "$AUDIT/vectors.cpp"
    audit --events L1D_REPLACEMENT -- ./app
    holds result.json '.data | map({(.name): .total_true}) | add | .["grid::cells"] == 1000, (.[$vector] | . >= 2 * 2000 and . <= 2 * 2002)' \
        --arg vector "allocated at vectors.cpp:$(line_of vector vectors.cpp)"
    [ "$1" = -O0 ] || holds result.json '.lines | any(.line == $line and .total_true >= 2000)' --argjson line "$(line_of sum vectors.cpp)"
    sums_agree
}
check "C++: a vector is named by the program's own line" cxx -O2
check "also where nothing is inlined" cxx -O0

stripped() {
    needs strip
    build cc arrays.c -rdynamic -Dmain=__wrap_main -fvisibility=hidden -Wl,--wrap=main
    strip app
    audit --events L1D_LOAD_MISS -- ./app
    holds result.json '.lines[] | select(.region == "large" and .total_true > 1000) | .function == null, .line == null, (.object | endswith("/app"))'
    misses data large name 'unnamed data of app' '.total_true >= 5 * 1024'
}
check "a stripped function does not get its neighbour's name" stripped

finish
