#!/bin/bash
# --output: the format it picks, the names it expands, and what a failed write leaves behind.
# shellcheck source=tests/report/documents.bash
. "$SOURCE/tests/report/documents.bash"

[ -n "$skip_reason" ] || invent run.json 'run("virtual")'

extension() {
    local pair
    for pair in csv:csv JSON:json md:md html:html htm:html txt:table log:table; do
        report run.json --output "out.${pair%:*}" >stdout
        [ ! -s stdout ]
        report run.json --format "${pair#*:}" | cmp - "out.${pair%:*}"
    done
    report run.json --format csv --output wins.json
    cmp wins.json out.csv
    report run.json --format csv --output - | cmp - out.csv
    exits 2 report run.json --format xml
    says "unknown format 'xml'; use one of: table csv json md html svg" err
}
check "the extension picks the format, unless --format does" extension

expansion() {
    report run.json --output '%h-%r-100%%.txt'
    [ -s "$(uname -n)-0-100%.txt" ]
    SLURM_PROCID=7 report run.json --output 'slurm-%r'
    [ -s slurm-7 ]
    SLURM_PROCID=0 OMPI_COMM_WORLD_RANK=12 report run.json --output 'both-%r'
    [ -s both-12 ]
    exits 2 report run.json --output 'a%d'
    says '%h for the host' err
    exits 2 report run.json --output 'a%'
    exits 2 report run.json --output ''
}
check "%h, %r and %% are expanded, and other sequences refused" expansion

unwritable() {
    mkdir folder
    exits 1 report run.json --output missing/out.txt
    says 'cannot write missing/out.txt: No such file or directory; create its folder' err
    exits 1 report run.json --output folder
    says 'Is a directory' err
    ln -s loop loop
    exits 1 report run.json --output loop
    exits 1 report run.json --output /dev/full
    says 'No space left on device' err
    local status=0
    report run.json >/dev/full 2>err || status=$?
    [ $status = 1 ]
    says 'cannot write standard output' err
}
check "a place that cannot be written gives exit status 1 and the cause" unwritable

read_only() {
    [ "$(id -u)" != 0 ] || skip "root can write every file"
    echo old >kept.txt
    chmod 444 kept.txt
    exits 1 report run.json --output kept.txt
    [ "$(cat kept.txt)" = old ]
}
check "a read-only file is not replaced" read_only

replacement() {
    echo old >target.txt
    chmod 660 target.txt
    ln target.txt reader
    report run.json --output target.txt
    [ "$(cat reader)" = old ]
    [ "$(stat -c %a target.txt)" = 660 ]
    umask 027
    report run.json --output new.txt
    [ "$(stat -c %a new.txt)" = 640 ]
    cmp target.txt new.txt
}
check "a file is replaced, not rewritten, and keeps its mode" replacement

links() {
    mkdir here there
    ln -s ../there/made.txt here/link.txt
    report run.json --output here/link.txt
    report run.json --output here/link.txt
    [ -L here/link.txt ]
    report run.json | cmp - there/made.txt
}
check "a symbolic link stays one, dangling or not" links

streams() {
    report run.json >expected
    mkfifo pipe
    cat pipe >received &
    report run.json --output pipe
    wait
    [ -p pipe ]
    cmp expected received

    echo first | tee log >log3
    report run.json --output /dev/stdout >>log
    report run.json --output /dev/fd/3 3>>log3
    cat <(echo first) expected | cmp - log
    cmp log log3
}
check "FIFOs and open descriptors are written in place" streams

# prepare_old FOLDER
prepare_old() {
    mkdir "$1"
    echo old >"$1/out.json"
}

is_untouched() {
    [ "$(ls -A "$1")" = out.json ]
    [ "$(cat "$1/out.json")" = old ]
}

# The limit on a file's size stops the write half way, as a full disk does.
write_within_4k() (
    ulimit -c 0 -f 4
    report run.json --output "$1/out.json"
)

failed_write() {
    prepare_old full
    trap '' XFSZ
    exits 1 write_within_4k full
    says 'File too large' err
    is_untouched full
}
check "a write that fails half way leaves the old file and no other" failed_write

fatal_signal() {
    prepare_old killed
    exits $((128 + $(kill -l XFSZ))) write_within_4k killed
    is_untouched killed
}
check "so does a fatal signal in the middle of it" fatal_signal

interrupted() {
    needs strace
    runs_or_skips 'PTRACE_.*Operation not permitted' strace -o /dev/null true
    prepare_old interrupted
    # Not SIGINT, which shells ignore in background jobs. LeakSanitizer cannot run under strace.
    exits $((128 + $(kill -l TERM))) strace -o trace -e trace=fsync -e inject=fsync:signal=TERM \
        "$COMPARE" report run.json --output interrupted/out.json
    [ "$(ls -A interrupted)" = out.json ]
    holds interrupted/out.json '.results | length == 11 * 9 * 4'
}
check "an interruption waits until the file is whole" interrupted

own_input() {
    cp run.json mine.json
    exits 2 report run.json ./mine.json --output mine.json
    says 'would replace it' err
    cmp run.json mine.json
}
check "report does not overwrite what it reads" own_input

finish
