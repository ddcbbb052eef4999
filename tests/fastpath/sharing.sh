#!/usr/bin/env bash
# A stopped set changes nobody else's counts.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash
. "$SOURCE/tests/fastpath/fastpath.bash"

attached() {
    exits 0 in_scenario "$1" attach-to-worker
}

# The group needs every general counter, so it gets none while the set keeps one. The scenario has
# 30 million branches after its stop.
inside_perf_stat() {
    needs perf
    launcher+=(perf stat -x ',' -o counts -e '{r00c4:u,r00c4:u,r00c4:u,r00c4:u}' --)
    passes "$1" work-after-stop
    awk -F , '/r00c4/ { print $1 * $5 / 100 }' counts >unscaled
    holds unscaled 'length == 4 and min >= 30000000' --slurp
}

for library in component drop-in; do
    check "$library: the program's own event counts after a stop" passes $library own-event-after
    check "$library: also beside a set that was never started" passes $library beside-unstarted-set
    check "$library: so does one that it opened before the start" passes $library own-event-before
    check "$library: so does a set that another thread attaches" attached $library
    check "$library: so does a tool that attaches after a large set's stop" passes $library tool-attaches-later
    check "$library: so does an outer perf stat" inside_perf_stat $library
done
finish
