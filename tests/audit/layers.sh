#!/usr/bin/env bash
# What audit takes for the API: PAPI's own functions, and a profiler's layer above them.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

REGION=$(between begin end layered.c)

linked_in() {
    build cc layered.c -g "$AUDIT/layer.c"
}

as_library() {
    has_dependency stock-papi || skip "no stock libpapi is installed"
    cc -O2 -g -shared -fPIC -Wl,-soname,libtool.so.1 -o libtool.so.1 "$AUDIT/layer.c" "$@" -lpapi
    build cc layered.c -g "$@" ./libtool.so.1 "-Wl,-rpath,$PWD"
}

# The region loads 448 warm lines. With the layer's 128 they overfill every set.
is_layer() {
    audit "$@" -- ./app
    row "$REGION" PAPI_L1_DCM '.true == 0, .pollution == 448, .cause == "layer", .advice == "inline-reader"'
    row "$REGION" PAPI_LD_INS '.true == 448, .overhead > 2 * 128'
    holds result.json '.warnings == [], (.finding | contains("--layer") | not)'
}

# suggests OPTIONS: and that is right.
suggests() {
    local options
    audit -- ./app
    row "$REGION" PAPI_LD_INS '.true >= 448 + 2 * 128'
    holds result.json '.finding | endswith("audit again with: " + $options)' --arg options "$1"
    read -ra options <<<"$1"
    is_layer "${options[@]}"
}

by_function() {
    linked_in
    is_layer --layer 'tool_*'
    suggests '--layer tool_open --layer tool_begin --layer tool_end'
}
check "a layer's functions are chosen by a pattern, and suggested without one" by_function

by_library() {
    as_library
    is_layer --layer 'tool_*'
    is_layer --layer libtool.so
    is_layer --layer '*/libtool*'
    suggests '--layer libtool.so.1'
}
check "so is its library" by_library

cxx() {
    build g++ layered.c -g -D_Alignas=alignas "$AUDIT/layer.c"
    is_layer --layer tool_begin --layer 'tool_e?d'
}
check "a C++ function is chosen by its plain name" cxx

# known NAME OPEN BEGIN END: functions of those names are that profiler's.
known() {
    as_library "-Dtool_open=$2" "-Dtool_begin=$3" "-Dtool_end=$4"
    is_layer
    holds result.json '.notes | any(endswith("part of the API: \($name)."))' --arg name "$1"
}
check "Caliper is known without the option" known Caliper cali_init cali_begin cali_end
check "so is TAU" known TAU Tau_init Tau_start_timer Tau_stop_timer
check "Score-P" known Score-P SCOREP_InitMeasurement SCOREP_EnterRegion SCOREP_ExitRegion
check "GPTL" known GPTL GPTLinitialize GPTLstart GPTLstop

no_cure() {
    linked_in
    needs_our_soname ./app
    is_layer --layer 'tool_*' --drop-in
}
check "drop-in mode leaves a layer's pollution, so it is not advised" no_cure

# libc has timer_create.
unmatched() {
    linked_in
    audit --layer 'tool_*' --layer 'timer_*' -- ./app
    holds result.json '.warnings | length == 1, (.[0] | startswith("No function or library matches --layer timer_*."))'
}
check "a pattern that matches nothing is named" unmatched

all_inside() {
    linked_in
    audit --layer 'libc.so*' -- ./app
    holds result.json '.not_judged[0] | .calls == 40, (.reason | test("inside one call of the layer"))'
    finds '^The program has no region'
}
check "windows that lie inside one call of a layer are not judged" all_inside

# own_names BUILD...: PAPI_kernel makes 1,000 loads, and Tau_decay 1,001.
own_names() {
    "$@"
    audit --layer 'tool_*' -- ./app own
    row "$REGION" PAPI_LD_INS '.true | just_over(2001)'
}
static_papi() {
    has_dependency stock-papi || skip "no stock libpapi is installed"
    runs_or_skips 'cannot find -l' cc -O2 -g -o app "$AUDIT/layered.c" "$AUDIT/layer.c" -l:libpapi.a -lpfm
}
check "a function of the program's is not the API's for its name" own_names linked_in
check "nor in a library of its own" own_names as_library
check "nor beside a PAPI that is linked in" own_names static_papi

# The list of names serves where PAPI is linked in.
knows_all_names() {
    local library prefixes
    needs nm
    IFS=: read -ra prefixes <<<"${OTHER_PAPIS:-}"
    sed -n '/^static const char stems/,/;/p' "$SOURCE/vpmu/tool/audit_names.c" | grep -oE '[a-z_]+' >known
    for library in "$BUILD"/home/lib/libpapi.so "${prefixes[@]/%//lib/libpapi.so}"; do
        nm -D --defined-only "$library" | sed -nE 's/.* [TW] (PAPI|PAPIF|papif)_(.*[^_])_*$/\L\2/p'
    done >defined
    [ -s defined ]
    exits 1 grep -vxFf known defined
}
check "every function that these PAPIs define is known by name" knows_all_names

finish
