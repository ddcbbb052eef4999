# What the tests of pmc-compare share.
# shellcheck shell=bash source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

SANITIZED=$BUILD/home/pmc-compare-sanitized

# The methods that this build can run, for --methods.
methods=rdpmc,papi-inline,papi-rdpmc,papi-hl-rdpmc,papi,papi-accum,papi-hl,perf-read,msr
is_left_out worker-likwid || methods+=,likwid-rdpmc,likwid
"$COMPARE" --version >versions || exit 99
if grep -q '^perf: [0-9]' versions; then
    methods+=,perf-stat,perf-stat-region
fi

# Within a check: needs_method NAME...
needs_method() {
    local method
    for method; do
        [[ ,$methods, == *,$method,* ]] || skip "this build cannot run $method"
    done
}

# Makes ./home a copy of the build's, in which a test may replace a part.
copy_home() {
    rm -rf home
    mkdir home
    ln -s "$BUILD"/home/* home
    cp --remove-destination "$COMPARE" home
}

# Runs a command on the virtual PMU, into result.json.
simulate() {
    "$SANITIZED" "$@" --source virtual --format json >result.json
}

# has_released_fields NAME: result.json has every field of tests/report/format-1/NAME.json.
has_released_fields() {
    # shellcheck disable=SC2016 # jq's variables
    result 'def fields: [paths | map(strings) | .[:2] | select(.[0] | test("^table_") | not)] | unique;
        ($old[0] | fields) - fields | if . == [] then true else error("missing: \(.)") end' \
        --slurpfile old "$SOURCE/tests/report/format-1/$1.json"
}

# result JQ_EXPRESSION [JQ_OPTION...]
result() {
    holds result.json "include \"results\"; $1" -L "$SOURCE/tests/compare" "${@:2}"
}
