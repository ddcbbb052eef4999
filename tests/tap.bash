# What the end-to-end tests share. A test script sources this, calls `check` for each behaviour,
# and ends with `finish`. It runs in a scratch folder that is removed afterwards.
# shellcheck shell=bash

set -u -o pipefail
: "${BUILD:?run the tests through tests/run or make check}" "${SOURCE:?}"
export LC_ALL=C
# The user's own settings must not reach the libraries under test.
unset "${!PAPI_@}" "${!LIKWID_@}" "${!LIBPFM_@}"
# The expected counts are those of a 32K 8-way L1D, a 256K 8-way L2 and a 6M 12-way LLC.
export PMC_COMPARE_CACHES=fixed
export COMPARE=$BUILD/home/pmc-compare VPMU=$BUILD/home/pmc-vpmu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99
checks=0 skip_reason=''

# check DESCRIPTION COMMAND...: the command runs under `set -e`, so each of its lines asserts.
# Status 77 is a skip, whose reason is the last line of output.
check() {
    local description=$1 status=77
    shift
    checks=$((checks + 1))
    if [ -n "$skip_reason" ]; then
        echo "$skip_reason" >"$scratch/.output"
    else
        (
            set -eE
            trap '[ $? = 77 ] || echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
            "$@"
        ) >"$scratch/.output" 2>&1 </dev/null
        status=$?
    fi
    case $status in
    0) echo "ok $checks - $description" ;;
    77) echo "ok $checks - $description # SKIP $(tail -n 1 "$scratch/.output")" ;;
    *)
        echo "not ok $checks - $description"
        tail -n 60 "$scratch/.output" | sed 's/^/# /'
        ;;
    esac
}

# Within a check: skip REASON
skip() {
    echo "$1"
    exit 77
}

# Between checks: skips all that follow.
skip_rest() {
    skip_reason=$1
}

# Whether configure left an optional part out. One that failed to compile must fail its tests.
is_left_out() {
    [ ! -e "$BUILD/home/$1" ] && [ ! -e "$BUILD/home/$1.failure" ]
}

needs_virtual_pmu() {
    ! is_left_out pmc-vpmu || skip_rest "built without Valgrind, so there is no virtual PMU"
}

# Within a check: runs_or_skips CAUSE COMMAND...: the command succeeds, or else it exits by itself
# and names the cause, a regular expression. It leaves its output in the files out and err.
runs_or_skips() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    if [[ $status != 0 && ($status -lt 126 || $status = 255) ]] && grep -qE -- "$1" err; then
        skip "$(grep -m 1 -oE -- "$1" err)"
    fi
    cat err
    return $status
}

# What the product says of a machine on which it cannot read counters.
export NO_COUNTERS='(no PMU|no permission|rdpmc is turned off)[^;]*'

# Whether a row of tools/dependencies is there: has_dependency KEY
has_dependency() {
    "$SOURCE/tools/dependencies" parts >"$scratch/.parts" || exit 99
    grep -qx "$1" "$scratch/.parts"
}

# Within a check: needs PROGRAM...
needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# Within a check: needs_our_soname PROGRAM: one that would load our libpapi in place of its own.
needs_our_soname() {
    local soname
    needs "$1" objdump
    objdump -p "$(command -v "$1")" >"$scratch/.headers"
    soname=$(awk '$1 == "NEEDED" && $2 ~ /^libpapi/ { print $2 }' "$scratch/.headers")
    [ -n "$soname" ] || skip "$1 has PAPI linked in statically"
    [ -e "$BUILD/home/lib/libpapi.so" ]
    [ -e "$BUILD/home/lib/$soname" ] || skip "$1 needs $soname, and ours is another version of PAPI"
}

# exits STATUS COMMAND...: leaves the command's output in the files out and err.
exits() {
    local expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$expected" ] && return
    echo "exit status $status, not $expected: $*"
    cat out err
    return 1
}

# holds FILE JQ_EXPRESSION [JQ_OPTION...]: there is an answer, and none is false, null or an error.
# `jq -e` judges the last answer only, and in version 1.6 passes an empty file.
holds() {
    local answers
    command -v jq >/dev/null || skip "jq is not installed"
    answers=$(jq -c "${@:3}" "$2" "$1" 2>&1) && ! grep -qxE '(false|null|jq: error.*)?' <<<"$answers" && return
    printf '%s\n' "$1 does not satisfy: $2" "${answers:0:1000}"
    head -c 3000 "$1"
    return 1
}

# lacks PATTERN FILE: `! grep` would not trip `set -e`.
lacks() {
    [ -f "$2" ] && ! grep -E -- "$1" "$2"
}

finish() {
    echo "1..$checks"
}
