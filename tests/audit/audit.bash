# What the tests of audit share.
# shellcheck shell=bash source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"
needs_virtual_pmu

export REGIONS=$BUILD/tests/audit/regions MISTAKES=$BUILD/tests/audit/mistakes AUDIT=$SOURCE/tests/audit
# Where the system has no libpapi, this folder has a plain one.
export LD_LIBRARY_PATH=$BUILD/home/plain${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# audit_exits STATUS OPTION... -- PROGRAM...: into result.json. The program's output is in out.
audit_exits() {
    rm -rf result.json papi_hl_output*
    exits "$1" "$SANITIZED" audit --output result.json "${@:2}"
}

audit() {
    audit_exits 0 "$@"
}

# build COMPILER FILE OPTION...: ./app, with the system's PAPI.
build() {
    has_dependency stock-papi || skip "no stock libpapi is installed"
    needs "$1" addr2line
    "$1" -O2 -pthread -o app "$AUDIT/$2" "${@:3}" -lpapi
}

# build_markers FILE [OPTION...]: ./app, with the system's LIKWID unless the options name another.
build_markers() {
    has_dependency likwid || skip "LIKWID is not installed"
    cc -O2 -pthread -o app "$AUDIT/$1" "${@:2}" -llikwid
}

# finds PATTERN: the verdict matches.
finds() {
    # shellcheck disable=SC2016 # jq's variable
    holds result.json '.finding | test($pattern)' --arg pattern "$1"
}

# line_of MARK [FILE]
line_of() {
    grep -n "mark: $1\b" "$SOURCE/tests/audit/${2:-regions.c}" | cut -d : -f 1
}

# between MARK MARK [FILE]: the name of that region.
between() {
    echo "${3:-regions.c}:$(line_of "$1" "${3:-}") to $(line_of "$2" "${3:-}")"
}

# row REGION EVENT JQ_EXPRESSION [JQ_OPTION...]: there is one such row, and it holds for that. A
# region also runs a few instructions of the compiler's, for which `just_over` allows.
row() {
    # shellcheck disable=SC2016 # jq's variables
    holds result.json 'def median: sort | .[(length - 1) / 2 | floor];
        def just_over($n): . >= $n and . <= $n + 8;
        [.results[] | select(.region == $region and .event == $event)] | length == 1, (.[0] | '"$3"')' \
        --arg region "$1" --arg event "$2" "${@:4}"
}

adds_up() {
    holds result.json '.results[] | select(.status == "ok") | .reported == .true + .overhead + .pollution,
        .total_reported == .total_true + .total_overhead + .total_pollution, .overhead >= 0'
}
