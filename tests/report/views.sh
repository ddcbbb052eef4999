#!/bin/bash
# What the report of each command says. The figures follow from the formulas in documents.jq.
# shellcheck source=tests/report/documents.bash
. "$SOURCE/tests/report/documents.bash"

source_then_summary() {
    invent run.json 'run("virtual")'
    report run.json >out
    head -n 3 out >top
    says 'simulated' top
    says 'cannot see kernel code, prefetchers or cycles' top
    says 'Why: this machine has no PMU' top
    # papi is method 3, and likwid method 6.
    says "papi $((100 * 9 + 4)) $((3 * 54)) $((3 * 51)) 3 papi-accum" out
    says "likwid 3,604 $((6 * 54)) $((6 * 51)) 6 perf-stat" out
    says "off by 0 (rdpmc) to $((10 * 54)) (msr)" out
    says "an empty block leaves up to $((10 * 51)) (msr), and two-copies leaves up to 10 (msr)" out
    says 'Each window read 4 events together' out
    [ "$(grep -c '^Errors of ' out)" = 11 ]
    says "Errors of papi INSTRUCTIONS LOADS L1D_LOAD_MISS L1D_REPLACEMENT overhead 904 9 9 9 pollution 0 150 150 150 left by two-copies 0 3 3 3" out
    says '--detail shows the tables of all 9 kernels' out
    lacks 'hot-stores' out
    [ "$(wc -l <out)" -le 110 ]
    fits_100_columns out
    lacks ' $' out
}
check "a run names its source, then sums up each method, in about 100 lines of 100 columns" source_then_summary

in_detail() {
    invent run.json 'run("virtual")'
    report run.json --detail >out
    [ "$(grep -c '^Errors of ' out)" = 11 ]
    says "hot-loads 904 0 0 162 153 3 162 153 3 162 153 3 hot-stores" out
    fits_100_columns out
    lacks ' $' out

    needs xmllint
    report run.json --output page.html
    [ "$(xmllint --xpath 'count(//body/div/table[.//th = "Errors of papi"])' page.html)" = 1 ]
    [ "$(xmllint --xpath 'count(//td[. = "hot-stores"][not(ancestor::details)])' page.html)" = 0 ]
    [ "$(xmllint --xpath 'count(//details//td[. = "hot-stores"])' page.html)" = $((1 + 11)) ]
    report run.json --detail --output page.html
    lacks '<details' page.html
}
check "--detail gives every kernel's errors, and HTML folds them" in_detail

advice() {
    invent run.json 'run("virtual")'
    report run.json >out
    # Here rdpmc beats papi-inline, and two-copies leaves method m an error of m.
    says 'a short region, exactly rdpmc 0 take the count as it is' out
    says "code that calls PAPI_read papi-rdpmc $((2 * 54)) two-copies leaves 2" out
    invent run.json 'run("virtual") | .results |= map(
        if .method == "papi" then .error_raw = 7 | .error_empty = 0
        elif .method == "likwid" or .method == "papi-hl" then .lower_bound = true | .error_two_copies = 0
        elif .method == "msr" and .kernel == "chase" then .error_two_copies = -77 else . end)'
    report run.json >out
    says 'code that calls PAPI_read papi 7 subtract an empty block' out
    says "named regions papi-hl $((5 * 54))+ use two-copies likwid $((6 * 54))+ use two-copies" out
    says 'least exact on chase, where it leaves an error of up to 77 (msr)' out
}
check "which method to use follows from the figures, and lower bounds are not ranked" advice

by_alias() {
    invent run.json 'run("virtual") | walk(if . == "L1D_LOAD_MISS" then "r08d1" else . end)
                     | .events[2].alias = "L1D_LOAD_MISS"'
    report run.json >out
    says 'Summary: r08d1 on hot-loads' out
    says 'false L1 misses' out
}
check "the summary finds its event by what it counts, not by its spelling" by_alias

falls_back() {
    invent run.json 'run("virtual") | .results |= map(select(.event == "LOADS" and .kernel == "chase"))'
    report run.json >out
    says 'the summary shows LOADS on chase at 32K instead' out
    says 'INSTRUCTIONS was not counted' out
    lacks 'false L1 misses|instructions added' out
    # m0, m1, m2, pollution, m2 - m1 and the errors of method 3
    says "chase, LOADS 9 $((512 + 162)) 1,189 150 515 162 153 3" out
}
check "without the usual kernel and events the summary says what it shows" falls_back

no_reference() {
    invent run.json 'run("virtual") | .results |= map(select(.method == "papi" and .event == "LOADS")
        | . + {expected: null, reference: null, error_raw: null, error_empty: null,
               error_two_copies: null})'
    report run.json >out
    says "a plain read counts $((512 + 162)), and two-copies 515" out
    says 'there is no known answer' out
    says 'chase, LOADS 9 674 1,189 150 515' out
}
check "counts without a reference are still shown" no_reference

unavailable() {
    invent run.json 'run("virtual") | .results |= map(
        if .method == "likwid" or .method == "msr" then unavailable("needs root")
        elif .event == "LOADS" then unavailable("no such event") else . end)'
    report run.json --detail >out
    says 'likwid unavailable unavailable unavailable unavailable perf-stat' out
    says 'likwid and msr: needs root' out
    says 'for LOADS: no such event' out
    says 'hot-loads 904 0 0 n/a n/a n/a 162' out
    [ "$(grep -c 'needs root' out)" = 1 ]
    lacks 'Errors of (likwid|msr)' out

    invent none.json 'run("hardware") | .results |= map(unavailable("denied"))'
    report none.json >out
    says 'Nothing could be measured' out
    says 'every method: denied' out
}
check "what was not measured is unavailable, and each reason is given once" unavailable

hardware_marks() {
    invent run.json 'run("hardware") | .events[1].approximate = "dispatched loads"
        | .warnings = ["the sibling is busy"]
        | .results |= map(if .method == "msr" then .read = "locked" else . end
            | if .event == "L1D_LOAD_MISS" then . + {ideal: true, reference: 5, reference_kind: "rdpmc"}
              else . end)'
    report run.json >out
    lacks 'simulated' out
    says 'Warning: the sibling is busy' out
    says 'papi-inline 104 +-2 54 +-2 51 +-2 1 +-2~' out
    says 'msr 10,004 +-2! 540 +-2!' out
    says '5* (ideal 0)' out
    says 'LOADS^ is approximate on this CPU: dispatched loads' out
    says '~: within the noise' out
    says 'used the locked read' out
    fits_100_columns out
}
check "hardware shows intervals, noise, locked reads, ideals and approximations" hardware_marks

inside_the_virtual_pmu() {
    invent run.json 'run("hardware") | .simulated = true'
    report run.json | sed -n 1,2p >top
    says 'simulated' top
    report run.json --format csv | sed -n 2p | grep '^hardware,true,'
}
check "the hardware path is called simulated when it was" inside_the_virtual_pmu

many_events() {
    # shellcheck disable=SC2016
    invent run.json 'head("run"; "virtual") + {results: [range(3000) as $i | row(3; "chase"; "e\($i)")]}'
    report run.json >out
    [ "$(grep -c '^chase, e[0-9]* .* 162 .* 153 .* 3$' out)" = 3000 ]
    fits_100_columns out
}
check "thousands of events become rows" many_events

minimal() {
    invent run.json '{format: 1, source: "virtual", results: [row(3; "hot-loads"; "L1D_LOAD_MISS")
                      | del(.read, .ideal, .ci, .within_noise)]}'
    report run.json >out
    says 'papi 9 162 153 3' out
    says 'simulated' out
}
check "a document with only the required fields is drawn" minimal

timing_apart() {
    invent run.json 'run("virtual") + {timing: (timing | {source, host, results})}'
    report run.json | sed -n '/^=====/,$p' >out
    says 'Source: clock' out
    lacks 'simulated' out
    says 'from 25 ns (quick) to 900 ns (slow)' out
    says 'quick 25.3 +-0.3 3.1 +-0.5 slow 900.0 +-10.0 nearly all' out
    says 'noisy 50.0 +-10.0 unavailable absent unavailable unavailable' out
    says 'noisy: the host is too noisy' out
    lacks '-0\.0 ' out
}
check "real timings end a simulated run, in a section of their own" timing_apart

timing_without_lines() {
    invent run.json 'run("virtual") + {timing: (timing | {source, host, results: (.results | del(.[2]))})}'
    report run.json >out
    lacks '^=====|timings at the end' out
    report run.json --detail >out
    says 'slow 900.0 +-10.0 nearly all' out
}
check "timings that count no API's lines are only a detail" timing_without_lines

summary_order() {
    sed -n '/^Summary/,/^$/p' "$1" | awk '/^(rdpmc|papi|likwid|perf|msr)/ { printf "%s ", $1 }'
}

real_beside_simulated() {
    invent run.json 'run("virtual") | with_real_figures'
    report run.json >out
    sed '/^Which method/q' out >top
    says 'PAPI_read adds 36 with our component, and 151 with stock PAPI. In the simulation, L1D_LOAD_MISS' top
    says 'from 0 (rdpmc) to all 512 (perf-stat-region)' top
    says 'real, by the clock' top
    says 'papi 151 +-3 181 904 162 153 3 papi-hl' top
    says 'perf-stat-region all 512 542 6,404+' top
    says "a stand-in took the counter's place" top
    says 'No real figure for likwid and msr: it needs a PMU' top
    [ "$(summary_order top)" = 'rdpmc papi-inline papi-rdpmc papi papi-hl papi-accum perf-read perf-stat-region likwid perf-stat msr ' ]
    says 'papi* 181.0 +-0.5 151.0 +-2.5 papi-accum*' out
    lacks 'saturated|-0 ' out
    fits_100_columns out
}
check "the summary has the real figures beside the simulated ones, and is in their order" real_beside_simulated

bound_without_clock() {
    invent run.json 'run("virtual") | with_real_figures
        | .timing.results |= map(.false_misses = null | .reason = "too noisy")'
    report run.json >out
    # perf-read's 1+ is the least figure but for rdpmc's.
    [ "$(summary_order out)" = 'rdpmc papi-inline papi-rdpmc papi papi-accum papi-hl likwid perf-stat perf-stat-region perf-read msr ' ]
    says 'Do not rank such a figure' out
    says 'likwid and msr: too noisy' out
}
check "without real figures, a lower bound still ranks after every complete one" bound_without_clock

sweep() {
    invent sweep.json sweep
    report sweep.json >out
    says "The sweep's finding." out
    says 'rdpmc 64 64 64 papi none 64K 128' out
    says "papi $(seq -s ' ' 18 3 51)" out
    says 'papi 3 6 9 12' out
    fits_100_columns out
    needs gnuplot
    says 'A rdpmc B papi' out
    # Twelve sizes, at each of which rdpmc has no error.
    grep -E '^ *0 [|+]( +A){12}$' out
}
check "a sweep has its smallest sizes, its tables and text charts" sweep

blame() {
    invent blame.json blame
    report blame.json >out
    says 'libone.so 150 75.0% 16 libtwo.so 50 25.0% 5 total 200 100.0% 20 By function' out
    says 'outer 120 60.0% 12 libone, one.c:10' out
    report blame.json --format csv >out
    says 'source,simulated,host,object,instructions,lines,function,source_line' out
    says 'virtual,true,node,/lib/libone.so,120,12,outer,one.c:10' out
}
check "blame goes by library, then by function, with totals" blame

study() {
    invent study.json study
    report study.json >out
    says 'written 300 clock modelled 4 virtual (simulated) skipped unavailable' out
    says 'skipped: it needs a PMU' out
    report study.json --format csv >out
    says 'clock,false,node,written,300,false, virtual,true,node,modelled,4,false,' out
}
check "a study's rows keep their own sources" study

doctor() {
    invent doctor.json doctor
    report doctor.json >out
    grep -F "$(jq -r '.results[1].remedy' doctor.json)" out
    says "$(jq -r '.results[1].detail' doctor.json)" out
    grep -v 'sudo sysctl' out >prose
    fits_100_columns prose
}
check "long text wraps, and a remedy stays on one line" doctor

finish
