#!/usr/bin/env bash
# An instruction on the virtual PMU does what it does on this CPU, or stops the program and is named.
# shellcheck source=tests/tap.bash
. "$SOURCE/tests/tap.bash"
# shellcheck source=tests/vpmu/host.bash
. "$SOURCE/tests/vpmu/host.bash"
needs_virtual_pmu

guests=$BUILD/tests/vpmu seed=${RANDOM_SEED:-1}

needs_zydis() {
    "$SOURCE/tools/dependencies" missing test+ >absent
    lacks zydis absent || skip "Zydis 4 is not installed"
}

table_is_generated() {
    needs_zydis
    "$SOURCE/tools/write-forms" >forms.inc
    [ "$(head -n 1 forms.inc)" = "$(head -n 1 "$SOURCE/vpmu/decoder/forms.inc")" ] ||
        skip "the table was made with another version of Zydis"
    diff forms.inc "$SOURCE/vpmu/decoder/forms.inc"
}
check "the table of forms is what Zydis gives" table_is_generated

# write_trials FAMILY DRAWS: it fails if our decoder and Zydis disagree.
write_trials() {
    needs_zydis
    [ -x write ] || "${CC:-cc}" -O2 -o write "$SOURCE"/{tests/vpmu/random/write,vpmu/decoder/{encoding,extension,form}}.c -lZydis
    ./write "$1" "$seed" "$2" >trials
}

check "on any host, AVX-512's lengths, addresses and widths are Zydis's" write_trials avx512 4000000

# runs_alike FAMILY REGISTERS MNEMONICS: at least that many ran to their end. Where the decoder
# predicts a fault, or none, the CPU agrees.
runs_alike() {
    needs_host_flag "$([ "$2" = zmm ] && echo avx512bw || echo avx2)"
    write_trials "$1" 8000000
    [ -x run ] || "${CC:-cc}" -O2 -D_GNU_SOURCE -o run "$SOURCE/tests/vpmu/random/run.c"
    ./run "$2" <trials >native
    "$VPMU" -- ./run "$2" <trials >simulated
    diff native simulated
    lacks $'\tinside\tfaulted|\toutside\tran' native
    [ "$(awk -F '[ \t]' '/\tran\t/ && !seen[$1]++' native | wc -l)" -ge "$3" ]
}
check "random AVX-512 instructions give the native registers, memory and faults" runs_alike avx512 zmm 550
check "random SSE and AVX instructions clear or keep the upper halves of zmm" runs_alike older zmm 550
check "they obey MXCSR without AVX-512 too" runs_alike older ymm 550
check "x87's instructions give the native results, with all 80 bits" runs_alike x87 ymm 80

newer_run_alike() {
    needs_host_flag clflushopt
    runs_alike newer ymm 1
}
check "so do SHA, GFNI, VAES and the other newer extensions" newer_run_alike

# The cases that the virtual PMU passes in cases.sh ask for what a CPU does.
holds_natively() {
    local name
    "$guests/$1" | grep "^$2" >cases
    while read -r name; do
        "$guests/$1" "$name"
    done <cases
}
check "the results expected of rare instructions are this CPU's" holds_natively rare result
check "so are those expected of floating point" holds_natively floating result

state_holds_natively() {
    needs_host_flag avx512bw
    holds_natively avx512_state ''
}
check "so is the state expected of AVX-512" state_holds_natively

# stops_at ASSEMBLY [FLAG...]: on line 3 of app.c, in the function main.
stops_at() {
    needs objdump addr2line
    printf 'int main(void)\n{\n    __asm__("%s");\n    return 0;\n}\n' "$1" >app.c
    "${CC:-cc}" "${@:2}" app.c -o app
    exits 132 "$VPMU" -- sh -c 'exec ./app'
    [ "$(wc -l <err)" = 1 ]
}

named() {
    stops_at 'lsl %eax, %ecx' -g
    grep -E "^pmc-vpmu: 'lsl %e?ax,%ecx' in main at .*/app.c:3 raised SIGILL: the virtual PMU cannot run it" err
    stops_at 'lsl %eax, %ecx' -s
    grep -E "'lsl .*' at 0x[0-9a-f]+ in .*/app \(no source line" err
    exits 132 env PATH=/nowhere "$VPMU" -- ./app
    grep -F 'starts with the bytes 0f 03 c8' err
}
check "an instruction that it cannot run is named, with its source line" named

# No CPU has both of the last two.
lacked() {
    local flag=avx512f code='vpxorq %zmm0, %zmm0, %zmm0'
    ! host_has $flag || flag=avx512er code='vexp2pd %zmm0, %zmm0'
    ! host_has $flag || flag=sse4a code='extrq %xmm0, %xmm0'
    stops_at "$code" -g
    grep -E "'${code%% *} .*app.c:3 raised SIGILL: this CPU lacks $flag; build with -mno-$flag" err
}
check "one that the host lacks is said to be so, with the flag to build with" lacked

lost_state() {
    needs_host_flag avx512bw
    needs objdump
    exits 132 "$VPMU" -- "$guests/avx512_state" copy_of_an_overwritten_area
    grep -E "'xrstor .*restores a copy of an xsave area" err
}
check "an xrstor whose registers are no longer kept stops the program" lost_state

finish
