#!/usr/bin/env bash
# The command count, its gate, and the comparison of saved counts.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/compare/kernels.bash
. "$SOURCE/tests/compare/kernels.bash"

needs_virtual_pmu
naive=$SOURCE/examples/matmul_naive.c blocked=$SOURCE/examples/matmul_blocked.c

first_and_steady() {
    simulate count flushed.c --size 16K --events LOADS,STORES,L1D_LOAD_MISS "$@"
    counts '[.results[] | [.count, .steady]] == [[256, 256], [0, 0], [256, 0]] and .results[2].ci.count == [256, 256]'
    result '.command == "count" and .simulated and .options.kernels == ["flushed"]'
    simulate count sort.c --size 1K --events LOADS "$@"
    counts '.results[0] | .count == (env.SORT_FIRST | tonumber) and .steady == (env.SORT_STEADY | tonumber)'
}
check "a flushed array and a sort get their first run and their steady state" first_and_steady
check "the same under preemption and overflow" first_and_steady --fault preempt,overflow

call_is_taken_out() {
    loads none.s 0
    loads ten.s 10
    simulate count ten.s none.s --asm 'push rax; pop rbx' --kernels one-hit --events INSTRUCTIONS,BRANCHES,LOADS,STORES,r08c4 "$@"
    counts '[.results[].count] == [10, 0, 10, 0, 0] + [0, 0, 0, 0, 0] + [2, 0, 1, 1, 0] + [1, 0, 1, 0, 0]
        and all(.results[]; .steady == .count)'
    counts '[.results[] | select(.event == "INSTRUCTIONS") | .ratio] == [1, 0, 0.2, 0.1] and of("none"; "STORES").ratio == null'
}
check "the reader and the call are taken out of every event, in every pass" call_is_taken_out
check "the same with cpuid as the fence" call_is_taken_out --fence cpuid

# The misses of both products in a 32K 8-way LRU cache, after a walk over the buffer.
modelled_misses() {
    awk 'function touch(element,  line, set, way) {
            line = int(element / 8); set = line % 64 * 8
            for (way = 0; way < 7 && cache[set + way] != line + 1; way++);
            missed = cache[set + way] != line + 1
            for (; way > 0; way--) cache[set + way] = cache[set + way - 1]
            cache[set] = line + 1
            return missed }
        function warm(  i) { for (i = 0; i < 3 * 4096; i += 8) touch(i) }
        BEGIN {
            warm()
            for (i = 0; i < 64; i++) for (j = 0; j < 64; j++) {
                for (k = 0; k < 64; k++) naive += touch(64 * i + k) + touch(4096 + 64 * k + j)
                touch(8192 + 64 * i + j) }
            warm()
            for (k0 = 0; k0 < 64; k0 += 16) for (j0 = 0; j0 < 64; j0 += 16) for (i = 0; i < 64; i++)
                for (k = k0; k < k0 + 16; k++) for (j = j0; j < j0 + 16; j++)
                    blocked += touch(64 * i + k) + touch(4096 + 64 * k + j) + touch(8192 + 64 * i + j)
            print "[" naive "," blocked "]" }'
}

matrix_products() {
    simulate count "$naive" "$blocked" --size 96K --events L1D_LOAD_MISS --cflags -fno-tree-vectorize
    # The model has no stack.
    counts 'all(0, 1 | [$model[.], $rows[.].count]; (.[1] / .[0] - 1 | fabs) < 0.02)' \
        --argjson model "$(modelled_misses)" --argjson rows "$(jq .results result.json)"
    counts '.results[1] | .ratio < 0.1 and .ci.ratio[0] <= .ratio and .ratio <= .ci.ratio[1]'
    cp result.json first.json
    PATH=$PATH:/a/longer/environment/moves/the/stack/by/some/hundred/bytes/$(printf '%0900d' 0) \
        simulate count "$naive" "$blocked" --size 96K --events L1D_LOAD_MISS --cflags -fno-tree-vectorize
    result '.results == $first[0].results' --slurpfile first first.json
}
check "the matrix products differ tenfold, as a model of the cache says, and repeat exactly" matrix_products

every_format() {
    loads '=<b>.s' 1200
    loads few.s 300
    simulate count '=<b>.s' few.s --events LOADS,CYCLES
    "$SANITIZED" report result.json >out
    says 'few counts LOADS 300, against 1,200 for =<b>: a ratio of 0.25' out
    says 'LOADS, few 300 300 0.25' out
    says 'Unavailable: CYCLES of =<b> and CYCLES of few: CYCLES: the virtual PMU does not simulate cycles' out
    head -n 1 out | grep simulated
    "$SANITIZED" report result.json --format csv | grep -F ",'=<b>,LOADS,ok,,1200,1200,1,"
    "$SANITIZED" report result.json --format md | grep -E '^\| LOADS, few +\| +300 +\| +300 +\| +0.25'
    "$SANITIZED" report result.json --format json | cmp - result.json
    needs gnuplot
    for format in html svg; do
        "$SANITIZED" report result.json --format $format >page
        grep -q '<svg' page
        grep -qF '=&lt;b&gt;' page
        grep -q '>1,200<' page
        lacks '=<b>' page
    done
}
check "every format has the counts and the ratio, and names stay text" every_format

# gate STATUS ARGUMENT...: against base.json, into result.json.
gate() {
    exits "$1" "$SANITIZED" count --source virtual --baseline base.json --format json "${@:2}"
    cp out result.json
}

unoptimised_code_fails() {
    local options=("$blocked" --size 96K --events 'INSTRUCTIONS,L1D_LOAD_MISS' --reps 1)
    "$SANITIZED" count --source virtual "${options[@]}" --output base.json
    gate 0 "${options[@]}" --fail-above 0%
    result 'all(.results[]; .gate == "passed" and .ratio == 1) and (.finding | startswith("Passed"))'
    gate 3 "${options[@]}" --fail-above 5% --cflags -O0
    grep 'grew by more than 5%: INSTRUCTIONS of matmul_blocked from' err
    result '.results[0] | .gate == "grew" and .ratio > 2'
}
check "the gate passes the same code, and fails it built at -O0" unoptimised_code_fails

save_baseline() {
    loads k.s 100
    "$SANITIZED" count --source virtual k.s --events LOADS --output base.json "$@"
}

the_limit() {
    save_baseline
    loads k.s 105
    gate 0 k.s --events LOADS --fail-above 5%
    loads k.s 106
    gate 0 k.s --events LOADS
    result '.results[0] | .ratio == 1.06 and .baseline == 100 and .gate == null'
    exits 3 "$SANITIZED" count --source virtual k.s --events LOADS --baseline base.json --fail-above 5% --output new.json
    grep -F 'LOADS of k from 100 to 106 (+6%)' err
    "$SANITIZED" report new.json >out
    says 'LOADS 106 106 100 100 1.06 grew' out
    loads k.s 50
    gate 0 k.s --events LOADS --fail-above 0%
}
check "the limit is exact, a failed gate still writes its result, and fewer events pass" the_limit

# refused CAUSE ARGUMENT...: with nothing measured.
refused() {
    gate 2 k.s --fail-above 5% "${@:2}"
    grep -E -- "$1" err
    [ ! -s out ]
}

edit_baseline() {
    jq "$1" saved.json >base.json
}

unlike_baselines() {
    save_baseline
    cp base.json saved.json
    refused 'its L1D is 32K 8-way, not 48K 12-way' --events LOADS --l1d 48K,12
    refused 'its LLC is' --events LOADS --llc 8M,16
    refused 'its replacement policy is lru, not plru' --events LOADS --policy plru
    refused "its event 'LOADS' is r81d0:u, not r81d0:uk" --events LOADS --domain all
    refused 'both read and named by --output' --events LOADS --output base.json
    cmp base.json saved.json
    edit_baseline '.source = "hardware" | .simulated = false'
    refused 'its source is hardware counters, not simulated' --events LOADS
    edit_baseline '.host.core = "zen3"'
    refused 'its core is zen3' --events LOADS
    cp "$SOURCE/tests/report/format-1/run.json" base.json
    refused 'its command is run, not count' --events LOADS
    head -c 300 saved.json >base.json
    refused 'base.json: the file is cut off' --events LOADS
    edit_baseline '.host.cpu = "another" | .host.name = "another"'
    gate 0 k.s --events LOADS --fail-above 0%
}
check "a baseline of another source, core, cache, event or command is refused; another host simulates alike" unlike_baselines

incomplete_baselines() {
    save_baseline --events STORES
    loads other.s 1
    gate 2 k.s other.s --events LOADS,STORES,BRANCHES --fail-above 5%
    grep 'The baseline lacks BRANCHES of k, LOADS of other' err
    result '[.results[].gate] == ["passed", "passed"] + [range(4) | "not judged"] and (.finding | startswith("Not passed"))'
    gate 2 k.s --events LOADS --size 1K --fail-above 5%
    grep 'lacks LOADS of k at 1K' err
    gate 0 k.s other.s --events LOADS
    grep 'The baseline lacks LOADS of other' err
    gate 0 k.s --events LOADS --fail-above 5%
    grep "This run lacks the baseline's STORES of k" err
    gate 1 k.s --events LOADS,CYCLES --fail-above 5%
    grep 'Not compared with the baseline: CYCLES of k' err
    printf '.globl kernel\nkernel: ud2\n' >k.s
    gate 1 k.s --events LOADS --fail-above 5%
}
check "a kernel, event or size that either side lacks is named, and is not passed" incomplete_baselines

wrong_usage() {
    local case words
    loads k.s 1
    while IFS='|' read -r case words; do
        # shellcheck disable=SC2086 # several words
        exits 2 "$SANITIZED" count --source virtual $words
        grep -F -- "$case" err
    done <<'END'
nothing to count|
needs --baseline|k.s --fail-above 5%
write it with a per cent sign|k.s --baseline b.json --fail-above 0.05
is not a percentage|k.s --baseline b.json --fail-above -5%
is not a percentage|k.s --baseline b.json --fail-above nan%
b.json: No such file|k.s --baseline b.json
direct rdpmc only|k.s --methods papi
k.s is given twice|k.s k.s
missing.c: No such file|k.s missing.c
END
    # shellcheck disable=SC2046 # a word a file
    exits 2 "$SANITIZED" count $(seq -f 'k%g.c' 101)
    grep 'at most 100 kernels' err
}
check "wrong usage exits 2 with its cause" wrong_usage

one_name() {
    mkdir -p old new
    loads old/k.s 4
    loads new/k.s 3
    loads stream.s 2
    simulate count old/k.s new/k.s stream.s --kernels stream --size 64 --events LOADS
    counts '[.results[] | [.kernel, .count]] == [["old/k.s", 4], ["new/k.s", 3], ["stream.s", 2], ["stream", 8]]'
}
check "kernels with one name are told apart" one_name

# compared COMMAND...: 100 loads in a.s against 104 in b.s, which is too few for a survey to notice.
compared() {
    loads a.s 100
    loads b.s 104
    "$SANITIZED" "$@" a.s --source virtual --events LOADS --output a.json
    "$SANITIZED" "$@" b.s --source virtual --events LOADS --output b.json
    "$SANITIZED" report a.json b.json >out
    says 'b differs from a' out
    says 'kernel is b, not a' out
    "$SANITIZED" report a.json a.json >same
    says 'agree' same
}

saved_counts() {
    compared count
    says 'LOADS 100 104 1.04' out
    "$SANITIZED" count b.s a.s --source virtual --events LOADS --output both.json
    "$SANITIZED" report a.json both.json >out
    says 'LOADS, a 100 100 1' out
    says 'agree' out
    "$SANITIZED" count a.s --source virtual --events STORES --output other.json
    "$SANITIZED" report a.json other.json >out
    says 'no count of your kernels in common' out
}
check "report compares saved counts: kernel by kernel, or two single kernels whatever their names" saved_counts

saved_runs() {
    compared run --methods papi --kernel-file
    says 'LOADS 101 105 1.04' out
    # An earlier version saved only the second run, as the reference.
    jq 'del(.results[].steady)' a.json >old.json
    "$SANITIZED" report old.json b.json >out
    says 'LOADS (steady state) is 105, not 101' out
    compared sweep --methods rdpmc --reps 1 --kernel-file
    says 'LOADS, 32K 101 105 1.04' out
}
check "report of two runs or sweeps of different kernels shows their counts" saved_runs

finish
