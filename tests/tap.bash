# What the end-to-end tests share. A test script sources this, calls `check` for each behaviour,
# and ends with `finish`. It runs in a scratch folder that is removed afterwards.
# shellcheck shell=bash

set -u -o pipefail
: "${BUILD:?run the tests through tests/run or make check}" "${SOURCE:?}"
export LC_ALL=C
export COMPARE=$BUILD/home/pmc-compare VPMU=$BUILD/home/pmc-vpmu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99
checks=0 skip_reason=''

# check DESCRIPTION COMMAND...: the command runs under `set -e`, so each of its lines asserts.
check() {
    local description=$1 status=77
    shift
    checks=$((checks + 1))
    if [ -n "$skip_reason" ]; then
        echo "$skip_reason" >"$scratch/.output"
    else
        (
            set -eE
            trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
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

needs_virtual_pmu() {
    [ -x "$VPMU" ] || skip_rest "built without Valgrind, so there is no virtual PMU"
}

# Within a check: needs PROGRAM...
needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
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

# holds FILE JQ_EXPRESSION [JQ_OPTION...]
holds() {
    command -v jq >/dev/null || skip "jq is not installed"
    jq -e "${@:3}" "$2" "$1" >/dev/null && return
    echo "$1 does not satisfy: $2"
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
