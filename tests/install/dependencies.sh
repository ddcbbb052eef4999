#!/usr/bin/env bash
# How set-up finds and names its dependencies, on a system that has no dpkg and no Jansson.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"

# The PATH has only these. The compiler and pkg-config see no library of the system's.
mkdir bin empty
for program in bash env awk sed xargs echo dirname realpath uname id make perl pkg-config as ld \
    autoreconf automake; do
    ! path=$(type -P $program) || ln -s "$path" bin/
done
mkdir -p private/{include,lib/pkgconfig} hidden
echo '#error not installed' >hidden/jansson.h
printf '#!%s\nexec %q -idirafter /usr/include -isystem %q "$@"\n' "$BASH" "$(type -P cc)" "$PWD/hidden" >bin/cc
chmod +x bin/cc

# isolated [VARIABLE=VALUE...] COMMAND...
isolated() {
    env -i PATH="$PWD/bin:$PWD/manager" PKG_CONFIG_LIBDIR="$PWD/empty" "$@"
}

# names_it MANAGER [PACKAGE]
names_it() {
    rm -rf manager
    mkdir manager
    [ $# = 1 ] || printf '#!%s\n: >%q\n' "$BASH" "$PWD/was-run" >"manager/$1"
    chmod -R +x manager
    exits 1 isolated "$SOURCE/tools/install-packages" run --with-papi-src=papi.tar.gz
    sed -n '/^Missing, and needed/,/^Missing, but optional/p' err >needed
    grep -x '  - Jansson 2.13 or later' needed
    lacks 'compiler|PAPI' needed
    if [ $# = 1 ]; then
        lacks sudo err
    else
        grep -E ": sudo $1 install( .*)? $2( |$)" needed
    fi
    [ ! -e was-run ]
}
check "a missing library is named with apt's command" names_it apt-get libjansson-dev
check "and with dnf's" names_it dnf jansson-devel
check "and with zypper's" names_it zypper libjansson-devel
check "and elsewhere by its own name" names_it none

papi_source() {
    mkdir -p checkout/tools
    cp "$SOURCE"/tools/{dependencies,install-packages} checkout/tools
    exits 1 isolated checkout/tools/install-packages run
    grep -e '--with-papi-src=TARBALL' err
}
check "without apt, PAPI's source is asked for before anything is built" papi_source

# jansson_is found|missing VARIABLE=VALUE...
jansson_is() {
    isolated "${@:2}" "$SOURCE/tools/dependencies" missing run >out
    if [ "$1" = found ]; then lacks '^jansson$' out; else grep -x jansson out; fi
}

by_pkg_config() {
    local file=private/lib/pkgconfig/jansson.pc
    printf 'Name: Jansson\nDescription: JSON\nVersion: 2.14\nLibs: -ljansson\n' >$file
    jansson_is found PKG_CONFIG_PATH="$PWD/private/lib/pkgconfig"
    sed -i s/2.14/2.11/ $file
    jansson_is missing PKG_CONFIG_PATH="$PWD/private/lib/pkgconfig"
}
check "pkg-config finds a private prefix, unless its version is too old" by_pkg_config

by_compiler() {
    echo 'const char *jansson_version_str(void);' >private/include/jansson.h
    echo 'const char *jansson_version_str(void) { return "2.14"; }' |
        cc -shared -fPIC -x c - -o private/lib/libjansson.so
    jansson_is missing
    jansson_is found CPATH="$PWD/private/include" LIBRARY_PATH="$PWD/private/lib"
    jansson_is found CPPFLAGS="-I$PWD/private/include" LDFLAGS="-L$PWD/private/lib"
}
check "the compiler finds a module that has no pkg-config file" by_compiler

finish
