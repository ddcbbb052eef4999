# What the tests inside the kernel rig share. They run as root, and change the guest's settings.
# shellcheck shell=bash source=tests/compare/compare.bash
. "$SOURCE/tests/compare/compare.bash"

if [ "$(</proc/sys/kernel/hostname)" != kernel-rig ]; then
    echo "This test writes MSRs and settings, so it runs only under the kernel rig." >&2
    exit 99
fi
export SCENARIO=$BUILD/tests/component/scenario KNOWN=$BUILD/tests/kernel/known-answers
chmod 777 .

is_amd() {
    grep -q AuthenticAMD /proc/cpuinfo
}

watchdog() {
    echo "$1" >/proc/sys/kernel/nmi_watchdog
}

# write_msr ADDRESS VALUE: on CPU 0.
write_msr() {
    local bytes='' shift
    for shift in 0 8 16 24 32 40 48 56; do
        printf -v bytes '%s\\x%02x' "$bytes" $(($2 >> shift & 255))
    done
    printf %b "$bytes" | dd of=/dev/cpu/0/msr bs=8 seek=$(($1)) oflag=seek_bytes iflag=fullblock conv=notrunc,nocreat status=none
}

# measure STATUS OPTION...: a short run, into result.json.
measure() {
    exits "$1" "$COMPARE" --source hardware --kernels hot-loads --reps 3 --format json "${@:2}"
    cp out result.json
}
