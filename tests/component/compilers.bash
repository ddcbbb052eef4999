# The compilers and flags with which a window must touch no memory.
# shellcheck shell=bash

# MORE_COMPILERS names others. CI sets NEEDS_COMPILERS, so that a missing one is a failure.
# shellcheck disable=SC2034 # for the scripts that source this
read -ra COMPILERS <<<"gcc-12 gcc-14 clang ${MORE_COMPILERS:-}"
FLAG_SETS=() levels=(-O2)
[ -z "${ALL_TESTS:-}" ] || levels+=(-O1 -O3 -Os)
for level in "${levels[@]}"; do
    FLAG_SETS+=("$level -fomit-frame-pointer -fno-stack-protector" "$level -fno-omit-frame-pointer -fstack-protector-all")
done

# Within a check: sets `compiler` to the program behind a name. A distribution's own gcc has no number.
find_compiler() {
    if command -v "$1" >/dev/null; then
        compiler=$1
    elif [ "gcc-$(gcc -dumpversion 2>/dev/null | cut -d . -f 1)" = "$1" ]; then
        compiler=gcc
    elif [ -z "${NEEDS_COMPILERS:-}" ]; then
        skip "$1 is not installed"
    else
        echo "$1 is not installed"
        return 1
    fi
}

# compile OBJECT ARGUMENT...: with `compiler`, which may print nothing. The system's cc links.
compile() {
    "$compiler" -c -o "$1" -fPIE -Wall -Wextra -Werror -I"$BUILD/home/include" "${@:2}" 2>messages ||
        { cat messages && false; }
    diff /dev/null messages
}
