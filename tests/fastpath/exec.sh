#!/usr/bin/env bash
# exec --drop-in and --stock, on programs built against the system's PAPI.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash
. "$SOURCE/tests/fastpath/fastpath.bash"

has_dependency stock-papi || skip_rest "no stock libpapi is installed"

# tile OUTPUT LINKER_OPTION...
tile() {
    cc -O2 -o "$1" "$SOURCE/tests/fastpath/tile.c" -lpapi "${@:2}"
    needs_our_soname "./$1"
}

run() {
    exits 0 "$COMPARE" exec --source virtual "$@"
}

# The first window too: the dynamic linker stays out of it. PAPI_L1_DCM counts stores as well.
is_fast() {
    holds out 'length == 5 and max <= 48' --slurp
}

is_stock() {
    holds out 'length == 5 and min > 100' --slurp
}

drop_in() {
    tile tile "$@"
    run --drop-in -- ./tile
    is_fast
    lacks . err
}

through_a_script() {
    tile tile
    run --drop-in -- sh -c 'exec ./tile'
    is_fast
    PAPI_RDPMC_DROP_IN=1 run -- ./tile
    is_fast
}

stock() {
    tile tile
    eval "$("$COMPARE" env)"
    PAPI_RDPMC_DROP_IN=1 run --stock -- ./tile
    is_stock
    run --stock -- ldd ./tile
    lacks "$BUILD" out
}

run_path() {
    drop_in -Wl,--disable-new-dtags,-rpath,"$BUILD/home/plain"
}

# The program's stub then stands for the function.
address_taken() {
    echo 'int PAPI_read(int, long long *); int (*volatile keep)(int, long long *);
        __attribute__((constructor)) static void take(void) { keep = PAPI_read; }' >take.c
    tile tile -no-pie -fno-pie take.c
    exits 0 timeout 60 "$COMPARE" exec --source virtual --drop-in -- ./tile
    holds out '.[1:] | max <= 48' --slurp
}

other_version() {
    cc -shared -fPIC -Wl,-soname,libpapi.so.5.7 -o libpapi.so.5.7 -x c - <<<'int PAPI_num_components;'
    cc -o old -x c - -x none -Wl,--no-as-needed ./libpapi.so.5.7 <<<'int main(void) { return 0; }'
    exits 2 "$COMPARE" exec --drop-in -- ./old
    grep 'needs libpapi.so.5.7, and ours is another version.*--with-papi-src' err
}

linked_in() {
    runs_or_skips 'cannot find -l' cc -o static "$SOURCE/tests/fastpath/tile.c" -l:libpapi.a -lpfm
    exits 2 "$COMPARE" exec --drop-in -- ./static
    grep 'has PAPI linked in statically' err
}

both() {
    exits 2 "$COMPARE" exec --drop-in --stock -- true
    grep 'not both' err
}

check "--drop-in gives an unchanged program the fast path" drop_in
check "also one that is bound at load" drop_in -Wl,-z,now,-z,relro
check "one that is not position-independent" drop_in -no-pie -fno-pie
check "one that takes a call's address" address_taken
check "one whose run path has another libpapi" run_path
check "and one that a script starts; the variable does the same" through_a_script
check "--stock leaves a program its own libpapi, even after env" stock
check "a program for another version of PAPI is refused" other_version
check "so is one with PAPI linked in" linked_in
check "--drop-in and --stock exclude each other" both
finish
