#!/usr/bin/env bash
# The source keeps to the rules of docs/architecture.md.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

harness=$SOURCE/harness
sources() {
    grep -r --include='*.[ch]' "$@"
}

one_way() {
    local folder above=''
    # shellcheck disable=SC2016 # Markdown's backticks
    sed -n '/^## The harness/,$s/^| `\([a-z]*\)\/` |.*/\1/p' "$SOURCE/docs/architecture.md" >listed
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
    for program in "$BUILD"/home/{worker-*,perf-subject,lib/libpapi.so,drop-in/libpapi-rdpmc.so}; do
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

# A module is a .c file with its header. tsort fails on a circle.
no_circle() {
    local file header
    cd "$SOURCE"
    sources -H '^#include "' "$@" --exclude-dir=tests | while IFS='"' read -r file header _; do
        file=${file%%:*}
        [ ! -f "${file%/*}/$header" ] || header=$(realpath --relative-to=. "${file%/*}/$header")
        [ ! -f "$header" ] || echo "${file%.?} ${header%.?}"
    done >"$scratch/edges"
    [ "$(wc -l <"$scratch/edges")" -gt 100 ]
    tsort "$scratch/edges"
}
check "no modules of the component or the front include each other in a circle" no_circle papi_component fastpath
check "nor do those of the virtual PMU" no_circle vpmu

# lower_folders FOLDER PATTERN: it includes nothing that matches.
lower_folders() {
    sources -h '^#include' "$SOURCE/$1" >includes
    lacks "$2" includes
}
check "the component's events/ knows nothing of counters or PAPI" lower_folders papi_component/events 'papi|counters/|glib'
check "its counters/ knows nothing of PAPI" lower_folders papi_component/counters 'papi(\.h|/|_rdpmc\.h|_internal|_vector)|glib'
check "the component knows nothing of the front" lower_folders papi_component fastpath
check "the harness uses only events/, counters/ and measure/ of them" lower_folders harness 'papi_component/papi/|fastpath/([^m]|$)'

# It is preloaded into every program of a job.
only_libc() {
    needs objdump
    objdump -p "$BUILD/home/drop-in/libpapi-rdpmc.so" | grep NEEDED >needed
    exits 1 grep -vE ' (libc|libdl|libpthread|ld-linux-x86-64)\.so' needed
}
check "the preloaded front needs only libc" only_libc

finish
