# Kernels with data of their own, and with calls that differ. The same checks run on the virtual PMU
# and on counters: the script defines `counted STATUS ARGUMENT...`, which leaves result.json.
# shellcheck shell=bash disable=SC2016 source=tests/compare/kernels.bash
. "$SOURCE/tests/compare/kernels.bash"

# periodic FILE PERIOD: 2 + 2,000 instructions, and 2 + 1,000,000 more in every call of that period.
periodic() {
    cat >"$1" <<END
.globl kernel
kernel: mov \$999, %eax
1: dec %eax; jnz 1b
    decl left(%rip); jz 2f
    nop
    ret
2: movl \$$2, left(%rip); mov \$500000, %eax
3: dec %eax; jnz 3b
    nop
    ret
.data
left: .long $2
END
}

# An 8K table and a 16K buffer fit any L1, though only the buffer is prepared.
cat >table.s <<'END'
.globl kernel
kernel: lea table(%rip), %rax; lea 8192(%rax), %rdx
1: mov (%rax), %ecx; add $64, %rax; cmp %rdx, %rax; jb 1b
    add %rdi, %rsi
2: mov (%rdi), %ecx; add $64, %rdi; cmp %rsi, %rdi; jb 2b
    ret
.data
.p2align 6
table: .fill 8192, 1, 1
END

# A real CPU may lose a line to a prefetch or to its sibling.
own_table() {
    local events
    for events in L1D_LOAD_MISS INSTRUCTIONS,BRANCHES,STORES,L1D_LOAD_MISS; do
        counted 0 table.s --size 16K --events $events
        counts '(if .simulated or .emulated then 0 else 16 end) as $most
            | of("table"; "L1D_LOAD_MISS") | all(.count, .steady; . >= 0 and . <= $most) and .mean >= 0 and .mean < 32'
        counts '(.simulated | not) or (of("table"; "L1D_LOAD_MISS") | .max == 0 and .varies == false)'
    done
}

# A real CPU counts an instruction for each interrupt.
rare_slow_calls() {
    local period
    periodic k.s 1000000
    counted 0 k.s --events INSTRUCTIONS
    counts '.results[0] | .count == 2002 and (.mean - 2002 | fabs) < 1 and .varies == false'
    cp result.json base.json
    for period in 2 3 4 8; do
        periodic k.s $period
        counted 3 k.s --events INSTRUCTIONS --baseline base.json --fail-above 5%
        counts '.results[0] | .gate == "grew" and .varies and (.max - 1002004 | fabs) < 50
            and (.mean - 2002 - 1000002 / $period | fabs) < 10
            and all(.count, .steady; (. - 2002 | fabs) < 50 or ($period == 2 and (. - 1002004 | fabs) < 50))' --argjson period $period
    done
    grep -F 'INSTRUCTIONS of k in the mean from 2,002 to 127,00' err
    cp result.json base.json
    counted 0 k.s --events INSTRUCTIONS --baseline base.json --fail-above 1%
}

real_kernel_checks() {
    check "a table that is not prepared stays in the cache, wherever the event stands in the list" own_table
    check "every 2nd, 3rd, 4th or 8th call is slow: the mean shows it, and trips the gate" rare_slow_calls
}
