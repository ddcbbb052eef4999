#!/bin/bash
# The files that version 1.0 saved open whole, with the same figures.
# shellcheck disable=SC2016 # jq has $variables too
# shellcheck source=tests/report/documents.bash
. "$SOURCE/tests/report/documents.bash"

# One for each command and study, with the host's name, Linux release and paths replaced. Commit 6afed82
# wrote audit's and count's. Never regenerate them: later versions must go on reading these very files.
released=$SOURCE/tests/report/format-1

run_summary() {
    local method
    report "$released/run.json" | tr -d ',~' >out
    for method in $(jq -r '.options.methods[]' "$released/run.json"); do
        says "$(jq -r --arg method "$method" '
            .results | map(select(.method == $method and .kernel == "hot-loads")) | INDEX(.event)
            | [$method, .INSTRUCTIONS.overhead, (.L1D_LOAD_MISS | .error_raw, .error_empty, .error_two_copies)]
            | join(" ")' "$released/run.json")" out
    done
    says 'A method that makes system calls looks cheaper here' out
}
check "a run's summary has the file's figures, and says that it has no marks" run_summary

# CSV is written from the structs, so it shows what was loaded.
has_every_value() {
    report "$1" --format csv >rows.csv
    holds "$1" '($csv | split("\n")[:-1] | map([. + "," | scan("(\"(?:[^\"]|\"\")*\"|[^,]*),")[0]
            | ltrimstr("\"") | rtrimstr("\"") | gsub("\"\""; "\"")])) as $table
        | $table[0] as $header | $table[1:] as $lines | .command as $command
        | ($lines | length) == (.results | length)
          and ($header | index("lower_bound") != null) == any(.results[]; has("lower_bound"))
          and all(.results | to_entries[]; .key as $row | all(.value | to_entries[] | select(.value | scalars != null);
              (if $command == "blame" and .key == "source" then "source_line" else .key end) as $key
              | $lines[$row][$header | index($key)] == (.value | tostring)))' --rawfile csv rows.csv
}

# Each cell of its own tables, up to the digits that a report shows.
shows_every_cell() {
    report "$1" --format md | tr -d '\\,`' >page
    jq -r '. as $file | .tables[]? | .columns[].key as $key | $file[.rows][][$key]
        | (strings | select(. != "")), (numbers | select(. == floor))' "$1" | tr -d '\\,`' | sort -u >cells
    while IFS= read -r cell; do
        grep -qF -- "| $cell" page || { echo "missing: $cell" && false; }
    done <cells
}

# --format json gives the file's own text back, so it cannot show this. Only that text keeps what
# explain repeats beside its rows, and a study's samples and intervals.
loads_every_value() {
    "$BUILD/tests/report/saved_again" "$1" >again.json
    holds "$1" '. as $file | [paths(scalars != null) as $path
        | select(($file | getpath($path)) != ($again[0] | getpath($path))) | $path
        | select($file.command != "explain" or (.[0] | IN("results", "tables", "notes", "finding")))
        | select($file.command != "study" or (.[2] | IN("ci", "raw") | not))]
        | if . == [] then true else error("lost: \(.[:5])") end' --slurpfile again again.json
}

opens_whole() {
    report "$1" --format json | cmp - "$1"
    loads_every_value "$1"
    has_every_value "$1"
    shows_every_cell "$1"
    report "$1" --format html >page
    [ "$(jq .simulated "$1")" != true ] || grep -qi 'simulated' page
    report "$1" "$1" >out
    says 'agree' out
}
for file in "$released"/*.json; do
    check "$(basename "$file" .json): every format has its figures" opens_whole "$file"
done

finish
