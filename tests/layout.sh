#!/usr/bin/env bash
# The harness keeps to the rules of docs/architecture.md.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

harness=$SOURCE/harness
sources() {
    grep -r --include='*.[ch]' "$@"
}

one_way() {
    local folder above=''
    # shellcheck disable=SC2016 # Markdown's backticks
    sed -n 's/^| `\([a-z]*\)\/` |.*/\1/p' "$SOURCE/docs/architecture.md" >listed
    find "$harness" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort | cmp - <(sort listed)
    while read -r folder; do
        [ -z "$above" ] || exits 1 sources -E "#include \"($above)/" "$harness/$folder"
        above+=${above:+|}$folder
    done <listed
}
check "each folder uses only those below it in the manual's table" one_way

jansson() {
    sources -lE '\bjson_|jansson' "$harness" | sed "s|^$harness/||" >users
    grep -q '^result/' users
    exits 1 grep -vE '^(result/|methods/papi_hl|events/vendor_json\.c$)' users
}
check "Jansson stays in result/ and the readers of PAPI's files and of event lists" jansson

no_glib() {
    local program
    needs objdump
    for program in "$BUILD"/home/{worker-*,perf-subject,lib/libpapi.so}; do
        [[ $program != *.failure ]] || continue
        objdump -p -T "$program" >symbols
        lacks 'libglib| g_[a-z_]+$' symbols
    done
}
check "GLib stays out of the workers and the component" no_glib

unique_names() {
    sources -hoE '^(static const )?(struct|enum) [a-z_]+ \{' "$harness" | awk '{ print $(NF - 1) }' | sort >tags
    [ -s tags ]
    [ -z "$(uniq -d tags | tee /dev/stderr)" ]
}
check "no two structs or enums have one name" unique_names

finish
