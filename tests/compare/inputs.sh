#!/usr/bin/env bash
# What users type: sizes, files that must survive --output, and text that must stay text.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

quick=(--methods rdpmc --kernels empty --reps 1 --source virtual)

sizes() {
    local size
    for size in 32KiB=32768 32kB=32768 '32 k=32768' 1.5M=1572864 0.125MiB=131072 4096B=4096; do
        simulate --methods rdpmc --kernels cold-loads --events LOADS --reps 1 --size "${size%=*}"
        result '.results[0] | .size == $bytes and .two_copies == $bytes / 64' --argjson bytes "${size#*=}"
    done
    for size in 1,5M 32,768 1.024K 4.000 1.048.576; do
        exits 2 "$SANITIZED" --size "$size"
        grep -q 'decimal mark or a separator of thousands' err
    done
}
check "sizes as people type them, and none with two readings" sizes

# survives FILE ARGUMENT...
survives() {
    cp "$1" before
    ln -sf "$1" link
    exits 2 "$SANITIZED" "$2" --output link "${@:3}"
    grep -q 'both read and named by --output' err
    cmp before "$1"
}

inputs_survive() {
    cp "$SOURCE/examples/kernel_columns.c" "$SOURCE/examples/events.txt" "$(type -P true)" .
    mkdir -p lists
    cp "$SOURCE/examples/event_list.json" lists
    echo '{}' >base.json
    survives kernel_columns.c run --kernel-file kernel_columns.c
    survives kernel_columns.c count ./kernel_columns.c
    survives events.txt sweep --event-file events.txt
    survives lists/event_list.json explain LOADS --event-list lists
    survives base.json count --kernels empty --baseline base.json
    survives true audit -- ./true
    survives events.txt audit -- cat events.txt
}
check "--output replaces no file that the command reads" inputs_survive

# ESC, the C1 control CSI, and the right-to-left override.
steering=$'\e[2J\xc2\x9b\xe2\x80\xae'
is_escaped() {
    grep -qF '\xc2\x9b\xe2\x80\xae' "$1"
    LC_ALL=C lacks $'\e|\xc2\x9b|\xe2\x80\xae' "$1"
}

text_stays_text() {
    local option
    printf 'LOADS a%s\n' "${steering#*J}" >events.txt
    "$SANITIZED" "${quick[@]}" --event-file events.txt --format csv >rows
    is_escaped rows
    exits 2 "$SANITIZED" "--$steering"
    is_escaped err
    for option in event-file event-list kernel-file size methods format; do
        exits 2 "$SANITIZED" "${quick[@]}" "--$option" "$steering"
        is_escaped err
    done
    exits 127 "$SANITIZED" exec --source virtual -- "./$steering"
    is_escaped err
    printf '[{"EventName": "A", "EventCode": "1", "BriefDescription": "\\u001b\\u009b\\u202e"}]' >list.json
    "$SANITIZED" explain A --event-list list.json --cpu-model skylake >page
    is_escaped page
}
check "control characters, C1 and bidirectional ones too, are escaped in CSV and in messages" text_stays_text

finish
