#!/bin/bash
# What a report must not let pass for more than it is: lower bounds, and emulated counts.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/report/documents.bash
. "$SOURCE/tests/report/documents.bash"

# Method 1 has the least error, and stands first; it and method 6 have only lower bounds.
BOUNDED='run("virtual") | .results |= map(select(.method | test("^(papi-inline|papi|likwid|msr)$"))
    | .lower_bound = (.method | test("inline|likwid")) | .syscalls = (if .lower_bound then 2 else 0 end))'

marked_and_last() {
    invent run.json "$BOUNDED"
    report run.json --detail >out
    says "papi 904 $((3 * 54)) $((3 * 51)) 3 msr 10,004 540 510 10 papi-inline 104+ 54+ 51+ 1 likwid 3,604+" out
    says "off by $((3 * 54)) (papi) to 540 (msr)" out
    says 'System calls in a window: papi-inline 2, likwid 2.' out
    says '+: at least this' out
    says 'hot-loads 104+ 0+ 0 54+ 51+ 1' out
    fits_100_columns out
    for format in md html; do
        report run.json --format $format | sed 's/<[^>]*>//g; s/\\//g' >page
        grep -q '3,604+' page
    done
    invent only.json "$BOUNDED | .results |= map(select(.lower_bound))"
    report only.json >out
    says 'off by at least 54 (papi-inline) to at least 324 (likwid)' out
}
check "a lower bound is marked on its figure, and never goes ahead of a complete one" marked_and_last

in_charts() {
    needs gnuplot
    invent run.json "$BOUNDED"
    report run.json --format svg >chart.svg
    grep -q '>at least 54<' chart.svg
    grep -q '>162<' chart.svg
    invent sweep.json 'sweep | (.results[], .smallest[]) |= (.lower_bound = (.method == "papi"))'
    report sweep.json --format svg >chart.svg
    grep -q 'papi (at least)' chart.svg
    report sweep.json >out
    says 'rdpmc 64 64 64 papi none 64K+ 128' out
}
check "so it is in a chart, and in a sweep" in_charts

side_by_side() {
    invent a.json "$BOUNDED"
    invent b.json "$BOUNDED | on_host(\"other\")"
    report a.json b.json >out
    says 'msr 540 540 papi-inline 54+ 54+' out
    says '+: at least this' out
}
check "and where saved runs stand side by side" side_by_side

emulated() {
    local edit
    # The second is a file from before there was such a field.
    for edit in '.emulated = true' '.host.hypervisor = "TCGTCGTCGTCG"'; do
        invent run.json "run(\"hardware\") | $edit"
        report run.json >out
        head -n 1 out | grep '(emulated counters)'
        lacks "CPU's own|hardware counters" out
        report run.json --format csv | sed -n '1p; 2p' | grep -cE ',(emulated|true)$' | grep -x 2
    done
    invent timing.json 'timing | .emulated = true'
    report timing.json >out
    lacks 'real (CPU|figures)' out
    invent real.json 'run("hardware") | on_host("other")'
    report run.json real.json >out
    says 'never compared' out
}
check "what an emulator counted or timed is labelled emulated, and is not compared with hardware" emulated

finish
