# What the tests of pmc-compare share.
# shellcheck shell=bash source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

SANITIZED=$BUILD/home/pmc-compare-sanitized

# The methods that this build can run, for --methods.
methods=rdpmc,papi-inline,papi-rdpmc,papi,papi-accum,papi-hl,perf-read,msr
[ ! -x "$BUILD/home/worker-likwid" ] || methods+=,likwid
if "$COMPARE" --version | grep -q '^perf: [0-9]'; then
    methods+=,perf-stat,perf-stat-region
fi

# Within a check: needs_method NAME...
needs_method() {
    local method
    for method; do
        [[ ,$methods, == *,$method,* ]] || skip "this build cannot run $method"
    done
}

# Runs a command on the virtual PMU, into result.json.
simulate() {
    "$SANITIZED" "$@" --source virtual --format json >result.json
}

# result JQ_EXPRESSION [JQ_OPTION...]
result() {
    holds result.json "include \"results\"; $1" -L "$SOURCE/tests/compare" "${@:2}"
}
