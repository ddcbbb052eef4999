#!/usr/bin/env bash
# exec --drop-in and --stock, and env --drop-in, on programs built against the system's PAPI.
# shellcheck source-path=SCRIPTDIR source=fastpath.bash
. "$SOURCE/tests/fastpath/fastpath.bash"

has_dependency stock-papi || skip_rest "no stock libpapi is installed"

# tile OUTPUT LINKER_OPTION...
tile() {
    cc -O2 -o "$1" "$SOURCE/tests/fastpath/tile.c" -lpapi "${@:2}"
}

run() {
    exits 0 "$COMPARE" exec --source virtual "$@"
}

# The first window too: the dynamic linker stays out of it. PAPI_L1_DCM counts stores as well.
# A read touches at least one line, which costs the 8 ways of its set.
is_fast() {
    holds out 'length == 5 and min >= 8 and max <= 48' --slurp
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
    eval "$("$COMPARE" env --drop-in)"
    exits 0 "$VPMU" -- sh -c ./tile
    is_fast
    run --stock -- ./tile
    is_stock
}

# The preloaded front then steps aside, and adds no line to a call.
our_libpapi() {
    tile tile "$@"
    needs_our_soname ./tile
    eval "$("$COMPARE" env)"
    PAPI_RDPMC_DROP_IN=1 run -- ./tile
    is_fast
    run --drop-in -- ./tile
    is_fast
    lacks . err
}

# Builds a program that prints the path of its libpapi.
which_library() {
    cc -D_GNU_SOURCE -o which -x c - -lpapi -ldl <<<'#include <dlfcn.h>
        #include <papi.h>
        #include <stdio.h>
        int main(void) { Dl_info place; return !dladdr(PAPI_strerror, &place) || puts(place.dli_fname) < 0; }'
}

stock() {
    tile tile
    eval "$("$COMPARE" env)"
    PAPI_RDPMC_DROP_IN=1 run --stock -- ./tile
    is_stock
    which_library
    run --stock -- ./which
    grep -v "$BUILD" out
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
    holds out '.[1:] | min >= 8 and max <= 48' --slurp
}

keeps_its_library() {
    which_library
    run --drop-in -- ./which
    ./which | diff - out
}

# linked_in CAUSE LINKER_OPTION...
linked_in() {
    runs_or_skips 'cannot find -l' cc -o static "$SOURCE/tests/fastpath/tile.c" -l:libpapi.a -lpfm "${@:2}"
    run --drop-in -- ${BEHIND:+$BEHIND -c} ./static
    is_stock
    [ "$(wc -l <err)" = 1 ]
    grep "drop-in mode does not reach .*static: $1" err
}

loaded_by_python() {
    needs python3
    exits 0 "$COMPARE" exec --source virtual --drop-in -- "$(python3 -c 'import sys; print(sys.executable)')" -S \
        "$SOURCE/tests/fastpath/reads.py" "$(cc -print-file-name=libpapi.so)"
    holds out '.count > 0 and .started_by_papi == false'
    lacks . err
}

# An extension module is linked with libpapi, and loaded into no global scope.
in_module() {
    cc -O2 -shared -fPIC -Dmain=tile -o module.so "$SOURCE/tests/fastpath/tile.c" -lpapi -Wl,-z,now
    cc -o host -x c - -ldl <<<'#include <dlfcn.h>
        int main(int count, char **paths) { int status = 0;
            while (--count) status |= ((int (*)(void))dlsym(dlopen(*++paths, RTLD_NOW), "tile"))();
            return status; }'
    run --drop-in -- ./host ./module.so
    is_fast
    lacks . err
}

# The other libpapi is a copy under another name.
two_libraries() {
    local soname
    in_module
    soname=$(objdump -p module.so | awk '$1 == "NEEDED" && $2 ~ /^libpapi/ { print $2 }')
    sed "s/$soname/${soname/papi/PAPI}/g" "$(cc -print-file-name=libpapi.so)" >"${soname/papi/PAPI}"
    sed "s/$soname/${soname/papi/PAPI}/g" module.so >other.so
    LD_LIBRARY_PATH=$PWD run --drop-in -- ./host ./module.so ./other.so
    holds out '(.[:5] | max <= 48) and (.[5:] | length == 5 and min > 100)' --slurp
    [ "$(wc -l <err)" = 1 ]
    grep 'a second libpapi is left as it is' err
}

preloaded_layer() {
    tile tile
    cc -D_GNU_SOURCE -shared -fPIC -o layer.so -x c - -ldl <<<'#include <dlfcn.h>
        #include <stdio.h>
        int PAPI_stop(int set, long long *values) { fputs("stop\n", stderr);
            return ((__typeof__(&PAPI_stop))dlsym(RTLD_NEXT, "PAPI_stop"))(set, values); }'
    export LD_PRELOAD=$PWD/layer.so
    run --drop-in -- ./tile
    is_fast
    [ "$(grep -c stop err)" = 6 ]
    eval "$("$COMPARE" env --drop-in)"
    exits 0 "$VPMU" -- ./tile
    is_fast
    [ "$(grep -c stop err)" = 6 ]
}

without_papi() {
    cc -o looks -x c - -ldl <<<'#include <dlfcn.h>
        #include <sys/syscall.h>
        #include <errno.h>
        #include <unistd.h>
        int main(void) { return dlsym(dlopen(0, RTLD_NOW), "PAPI_library_init") || !dlerror() ||
            !dlsym(RTLD_NEXT, "puts") || syscall(SYS_getpid) != getpid() || syscall(SYS_close, -1) != -1 || errno != EBADF; }' \
        -D_GNU_SOURCE
    eval "$("$COMPARE" env --drop-in)"
    exits 0 ./looks
    lacks . err
    exits 0 "$BUILD/home/pmc-compare-sanitized" list
    lacks . err
}

in_folder_with_space() {
    mkdir 'a b'
    cp -R "$COMPARE" "$BUILD/home/drop-in" 'a b'
    tile tile
    eval "$('a b/pmc-compare' env --drop-in)"
    exits 0 "$VPMU" -- ./tile
    is_fast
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
check "and one that a script starts; env --drop-in does the same" through_a_script
check "also from a folder with a space" in_folder_with_space
check "the program keeps its libpapi" keeps_its_library
check "our libpapi needs only the variable" our_libpapi
check "also in a program that is bound at load" our_libpapi -Wl,-z,now,-z,relro
check "a profiler's preloaded wrappers still see the calls" preloaded_layer
check "a module that dlopen loads is served" in_module
check "so is Python, through ctypes" loaded_by_python
check "a second libpapi in the process goes on working, and gets a line" two_libraries
check "a program without PAPI sees none, and runs under a sanitizer too" without_papi
check "--stock leaves a program its own libpapi, even after env" stock
check "a program with PAPI linked in runs, and gets a line, also behind a shell" with BEHIND=sh linked_in 'it is linked in'
check "so does a static one" linked_in 'it is linked statically' -static
check "--drop-in and --stock exclude each other" both
finish
