#!/usr/bin/env bash
# The assertion that most tests rest on fails when it should.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

# judges STATUS TEXT JQ_EXPRESSION
judges() {
    needs jq
    printf %s "$2" >values.json
    exits "$1" holds values.json "$3"
}
check "true answers pass" judges 0 '[2] [2, 2]' '.[] == 2'
check "a false answer fails, though the last is true" judges 1 '[1, 2]' '.[] == 2'
check "a missing field fails" judges 1 '{}' '.count'
check "an empty file fails" judges 1 '' 'true'
check "no answer fails" judges 1 '[]' '.[] == 2'
check "an error fails, though the last answer is true" judges 1 '"two" 2' '. - 1 == 1'

two_files() {
    needs jq
    echo true >good.json
    echo false >bad.json
    exits 1 holds {good,bad}.json .
    exits 1 holds {bad,good}.json .
}
check "of two files that a pattern matches, either can fail" two_files

finish
