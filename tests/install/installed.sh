#!/usr/bin/env bash
# What make install gives a user, in a prefix with a space: each way to build against it.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

prefix="$scratch/my prefix"
unset MAKEFLAGS MAKELEVEL DESTDIR LD_LIBRARY_PATH

installs() {
    make -C "$BUILD" -s install prefix="$prefix"
    "$prefix/bin/pmc-compare" --version >out
    grep -F "PAPI with the component: " out
    cmp "$SOURCE/LICENSE" "$prefix/share/doc/papi-rdpmc/LICENSE"
}
check "make install" installs

# with_pkg_config COMPILER EXAMPLE: it runs with no variable set, so the rpath must be right.
with_pkg_config() {
    needs "$1" pkg-config
    eval "$1 -O2 \"\$SOURCE/examples/$2\" $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs papi-rdpmc)"
    counts_its_loop
}

# The examples' loop makes 100,000 loads, and one PAPI_read a few dozen.
counts_its_loop() {
    "$prefix/lib/papi-rdpmc/pmc-vpmu" -- ./a.out | cut -d ' ' -f 1 >out
    holds out '. >= 100000 and . < 100200'
}

# with_cmake [CMAKE_OPTION...]
# shellcheck disable=SC2120 # check passes them
with_cmake() {
    needs cmake g++
    rm -rf example
    cmake -S "$SOURCE/examples/cmake" -B example -DCMAKE_CXX_COMPILER=g++ -DCMAKE_SKIP_RPATH=ON "$@"
    cmake --build example
    "$prefix/lib/papi-rdpmc/pmc-vpmu" -- example/count_group >out
    # A load from each of the array's 256 warm lines.
    printf '%s rdpmc:::%s\n' 256 LOADS 0 STORES 0 L1D_LOAD_MISS | diff - out
}

from_env() {
    eval "$("$prefix/bin/pmc-compare" env)"
    with_cmake
}

later_version() {
    needs cmake
    mkdir later
    printf 'cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nfind_package(papi-rdpmc 999 REQUIRED)\n' >later/CMakeLists.txt
    exits 1 cmake -S later -B later/build -DCMAKE_PREFIX_PATH="$prefix"
    grep 'papi-rdpmc-config.cmake, version: [0-9]' err
}

with_module() {
    needs modulecmd
    eval "$(MODULEPATH=$prefix/share/modulefiles modulecmd bash load papi-rdpmc)"
    [ "$(command -v pmc-compare)" = "$prefix/bin/pmc-compare" ]
    pkg-config --exists papi-rdpmc
    cc -O2 -Wl,-z,now "$SOURCE/examples/read_event.c" -lpapi
    counts_its_loop
    with_cmake
}

uninstalls() {
    [ -x "$prefix/bin/pmc-compare" ]
    make -C "$BUILD" -s uninstall prefix="$prefix"
    find "$prefix" ! -type d | diff /dev/null -
}

staged() {
    make -C "$BUILD" -s install prefix=/opt/p DESTDIR="$PWD/stage"
    [ "$(ls stage)" = opt ]
    grep -rl /opt/p/ stage/opt/p/{lib/pkgconfig,lib/cmake,share/modulefiles} >out
    [ "$(wc -l <out)" = 3 ]
    exits 1 grep -rIF "$PWD/stage" stage
}

check "CMake refuses it for a later version" later_version
check "DESTDIR is in no file" staged
needs_virtual_pmu
check "C, with pkg-config's flags" with_pkg_config cc read_event.c
check "Fortran, with pkg-config's flags" with_pkg_config gfortran read_event.F90
check "C++, with find_package" with_cmake -DCMAKE_PREFIX_PATH="$prefix"
check "the same after pmc-compare env" from_env
check "the modulefile serves the shell, the compiler, pkg-config and CMake" with_module
skip_rest ''
check "make uninstall leaves no file" uninstalls
finish
