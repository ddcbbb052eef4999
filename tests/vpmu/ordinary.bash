# Five ordinary programs, and how to run them under cachegrind at the virtual PMU's geometry.
# shellcheck shell=bash

# shellcheck disable=SC2034 # for the scripts that source this
ORDINARY=(gzip sort awk sha256sum sed)

# make_input LINES: repeatable text, in the file "input".
make_input() {
    awk -v lines="$1" 'BEGIN {
        for (i = x = 1; i <= lines; i++) {
            x = x * 16807 % 2147483647
            print x % 9973, "word" x % 101, x
        }
    }' >input
}

# run_ordinary NAME WRAPPER...
run_ordinary() {
    local name=$1
    shift
    # shellcheck disable=SC2016
    case $name in
    gzip) "$@" gzip -c input ;;
    sort) "$@" sort --parallel=1 -S 64M input ;;
    awk) "$@" awk '{ sum[$1] += $3 } END { for (key in sum) print key, sum[key] }' input ;;
    sha256sum) "$@" sha256sum input input input input ;;
    sed) "$@" sed 's/word\([0-9]\)/\1/' input ;;
    esac >/dev/null
}

# Writes cachegrind.out.
CACHEGRIND=("$VALGRIND" --tool=cachegrind --cache-sim=yes "--D1=32768,8,64" "--I1=32768,8,64"
    "--LL=6291456,12,64" --log-file=cachegrind.log --cachegrind-out-file=cachegrind.out)

# both_counts NAME: prints cachegrind's instructions, L1D misses and L1I misses, then ours, for the same work.
both_counts() {
    local library tool environment=(env -i PATH="$PATH" LC_ALL=C)
    tool=$(dirname "$(realpath "$VPMU")")/vpmu
    # Valgrind loads a library into cachegrind's guest, which the virtual PMU leaves out.
    library=$("${environment[@]}" "$VALGRIND" -q --tool=none printenv LD_PRELOAD)
    rm -f summary
    run_ordinary "$1" "${environment[@]}" LD_PRELOAD="$library" "$VPMU" --summary summary --
    # Misses depend on where the stack lies, so the two environments are made equally long. And
    # when Valgrind follows branches ahead, cachegrind counts instructions that did not run.
    run_ordinary "$1" "${environment[@]}" SAME_LENGTHS="$tool$tool/${library##*/}:" \
        "${CACHEGRIND[@]}" --vex-guest-chase=no
    awk '$1 == "events:" { for (i = 2; i <= NF; i++) column[$i] = i }
        $1 == "summary:" {
            printf "%.0f %.0f %.0f ", $column["Ir"], $column["D1mr"] + $column["D1mw"], $column["I1mr"]
        }' cachegrind.out
    # Cachegrind counts every round of a rep instruction.
    jq -r '"\(.instructions + .repeats) \(.l1d_load_misses + .l1d_store_misses) \(.l1i_misses)"' summary
}
