#!/usr/bin/env bash
# Runs each case of the test programs on a virtual PMU of its own.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
# shellcheck source=tests/vpmu/host.bash
. "$SOURCE/tests/vpmu/host.bash"
needs_virtual_pmu

if [ -n "$skip_reason" ]; then
    check "the virtual PMU's cases" true
else
    for program in counts events tasks msrs faults avx512_counts avx512_state rare floating; do
        path=$BUILD/tests/vpmu/$program
        "$path" >cases || exit 99
        while read -r -a words; do
            name=${words[0]} options=("${words[@]:1}")
            check "$program: ${name//_/ }${options[*]:+ (${options[*]})}" \
                "$VPMU" --nominal-cycles "${options[@]}" -- "$path" "$name"
        done <cases
    done
fi
finish
