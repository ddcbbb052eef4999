# What the tests of the reports share: invented documents, and the program under ASan and UBSan.
# shellcheck shell=bash
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

command -v jq >/dev/null || skip_rest "jq is not installed"

SANITIZED=$BUILD/home/pmc-compare-sanitized
unset OMPI_COMM_WORLD_RANK MV2_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID

report() {
    "$SANITIZED" report "$@"
}

# invent FILE JQ_EXPRESSION [JQ_OPTION...], with the definitions of documents.jq
invent() {
    jq -cn -L "$SOURCE/tests/report" "${@:3}" "include \"documents\"; $2" >"$1"
}

# says TEXT FILE: however the lines are wrapped and the columns padded.
says() {
    tr -s ' \n' ' ' <"$2" | grep -F -- "$1" >/dev/null && return
    echo "$2 does not say: $1"
    head -n 50 "$2"
    return 1
}

fits_100_columns() {
    lacks '^.{101}' "$1"
}
