#!/usr/bin/env bash
# The optional parts: one that fails to compile is left out, and doctor says why.
# shellcheck source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"
unset MAKEFLAGS MAKELEVEL WERROR

all_compiled() {
    local failure
    for failure in "$BUILD"/home/*.failure; do
        [ ! -f "$failure" ] || { cat "$failure" && false; }
    done
}
check "every optional part that configure found has compiled" all_compiled

# left_out PROGRAM CHECK
left_out() {
    [ -x "$BUILD/home/$1" ] || skip "configured without $2"
    copy_home
    echo 'int main(void) { return renamed_upstream; }' >part.c
    printf 'home/%s: part.c\n\tcc -o $@ part.c\n' "$1" >Makefile
    rm "home/$1"
    exits 0 "$SOURCE/tools/build-optional" make "home/$1"
    grep "home/$1 failed to compile, and is left out" err
    home/pmc-compare doctor --methods likwid --format json >result.json || [ $? = 1 ]
    # shellcheck disable=SC2016 # jq's variable
    result 'any(.results[]; .check == $check and .status == "problem"
        and (.detail | test("failed to compile .part.c:1.*renamed_upstream.*/home/.*failure$")))' --arg check "$2"
    result '.methods[0] | .status == "not ready"'
    exits 1 env WERROR=-Werror "$SOURCE/tools/build-optional" make "home/$1"

    echo 'int main(void) { return 0; }' >part.c
    "$SOURCE/tools/build-optional" make "home/$1"
    [ -x "home/$1" ]
    [ ! -e "home/$1.failure" ]
}
check "a virtual PMU that fails to compile is left out, and doctor gives the error" left_out pmc-vpmu 'virtual PMU'
check "so is LIKWID's worker" left_out worker-likwid LIKWID

finish
