# What the component's end-to-end tests share.
# shellcheck shell=bash source-path=SCRIPTDIR source=../tap.bash
. "$SOURCE/tests/tap.bash"

export PKG_CONFIG_PATH=$BUILD/home/lib/pkgconfig
SCENARIO=$BUILD/tests/component/scenario

# scenario NAME [FAULTS [SEED]]: on the virtual PMU.
scenario() {
    "$VPMU" --nominal-cycles ${2:+--fault "$2"} --seed "${3:-1}" -- "$SCENARIO" "$1" || {
        local status=$?
        [ "$status" != 77 ] || exit 77
        return "$status"
    }
}

# with VARIABLE=VALUE COMMAND...: unlike env, it can run a function.
with() {
    local -x "$1"
    "${@:2}"
}

# build COMPILER OUTPUT ARGUMENT...: as a user would, against the private libpapi.
build() {
    local flags
    needs "$1" pkg-config
    # shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes
    read -a flags < <(pkg-config --cflags --libs papi-rdpmc)
    "$1" -O2 -o "$2" "${@:3}" "${flags[@]}"
}

# build_papi_test OUTPUT SOURCE...: with the test library in PAPI's source.
build_papi_test() {
    local tree=$BUILD/papi/tree/src
    build cc "$1" -D_GNU_SOURCE -I"$tree" -I"$tree/testlib" "${@:2}" \
        "$tree"/testlib/{test_utils,do_loops}.c
}

# Within a check: prints why the component is disabled without the virtual PMU; nothing if it is not.
# Any other reason than a machine without usable counters is a failure.
why_disabled() {
    "$BUILD/home/bin/papi_component_avail" >components
    grep -A 1 -m 1 '^Name: *rdpmc' components >rdpmc
    ! grep -q Disabled rdpmc || grep -oE "$NO_COUNTERS" rdpmc
}

needs_real_pmu() {
    why_disabled >reason
    [ ! -s reason ] || skip "$(<reason)"
}
